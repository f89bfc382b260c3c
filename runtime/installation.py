"""Where the headers and the shared library are, in an installed package or a source checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def include_dir() -> Path:
    """The folder of the CUDA headers."""
    return _PACKAGE / "include"


def library_dir() -> Path:
    """The folder of libcocl.so.1, libcocl.so and abi.json.

    An editable install spreads the package over two folders, and a bare checkout has what
    `cmake -B build` made.
    """
    from cocl import runtime

    installed = [Path(folder).resolve() / "lib" for folder in runtime.__path__]
    for folder in (*installed, _PACKAGE.parent / "build"):
        if (folder / "libcocl.so.1").exists():
            return folder
    return _PACKAGE / "lib"
