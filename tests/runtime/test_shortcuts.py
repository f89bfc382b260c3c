"""The calls that libcocl repeats without Python."""

from pathlib import Path

SOURCE = Path(__file__).with_name("shortcuts.cu").read_text()


def test_repeated_calls(compile_cuda, run_program, device):
    run_program(compile_cuda(SOURCE), device=device, env={"COCL_MEMORY": "buffers"}, timeout=60)
