from pathlib import Path


def test_odd_widths_match_the_host(compile_cuda, run_program, device):
    source = Path(__file__).with_name("odd_widths.cu").read_text()
    assert run_program(compile_cuda(source, "-std=c++17"), device=device).stderr == ""
