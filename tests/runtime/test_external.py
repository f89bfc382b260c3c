"""External memory and semaphores."""

from pathlib import Path

import pytest

DRIVERS = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
HAS_VULKAN = DRIVERS and Path("/usr/include/vulkan/vulkan.h").exists()


@pytest.mark.skipif(not HAS_VULKAN, reason="Mesa's Vulkan or its headers are missing")
@pytest.mark.xdist_group("external")
@pytest.mark.parametrize(
    ("mode", "reason"),
    [("host", "is neither a file of 4096 bytes"), ("buffers", "cannot use external memory")],
)
def test_memory_and_semaphores_are_shared(compile_cuda, run_program, device, mode, reason):
    program = compile_cuda(Path(__file__).with_name("external.cu").read_text(), "-lvulkan")
    env = {"COCL_MEMORY": mode, "VK_ICD_FILENAMES": ":".join(map(str, DRIVERS))}
    for specialise in ("off", "eager"):
        done = run_program(program, device=device, env=env | {"COCL_SPECIALIZE": specialise})
        assert reason in done.stderr and "is no eventfd" in done.stderr
