"""Texture references, and what textures refuse. tests/kernels/textures has the rest."""

from pathlib import Path

import pytest

SOURCE = Path(__file__).with_name("textures.cu").read_text()


@pytest.mark.parametrize("memory", ["host", "heap"])
def test_references_and_refusals(compile_cuda, run_program, memory):
    done = run_program(compile_cuda(SOURCE), env={"COCL_MEMORY": memory})
    assert "no sRGB textures" in done.stderr


@pytest.mark.parametrize(
    "source",
    [
        "unsigned texture = 7; int main() { return texture - 7; }",
        "class texture; class texture { public: int x; }; int main() { return texture().x; }",
        "namespace a { int texture; } using namespace a; int main() { return texture; }",
    ],
)
def test_a_program_may_have_its_own_texture(compile_cuda, run_program, source):
    run_program(compile_cuda(source))
