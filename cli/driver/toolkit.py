"""What build systems expect of a CUDA toolkit: a folder of a certain shape, and nvcc's answers."""

from cocl.transpiler.frontend.flags import ARCHITECTURE, CUDA_VERSION


def answer(query: str) -> str:
    """The reply to --version, --list-gpu-arch or --list-gpu-code."""
    if query != "version":
        return f"{query}_{ARCHITECTURE}"
    major, minor, patch = CUDA_VERSION
    return f"Cuda compilation tools, release {major}.{minor}, V{major}.{minor}.{patch}"


def settings(options: object) -> str:
    return ""
