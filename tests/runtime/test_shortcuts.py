"""The calls that libcocl repeats without Python."""

from pathlib import Path

SOURCE = Path(__file__).with_name("shortcuts.cu").read_text()


def test_repeated_calls(compile_cuda, run_program, device):
    settings = {"COCL_MEMORY": "buffers", "COCL_SPECIALIZE": "off"}
    for _ in range(2):  # the second run starts with the kernels loaded
        run_program(compile_cuda(SOURCE), device=device, env=settings, timeout=60)
