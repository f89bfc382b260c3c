"""What build systems expect of a CUDA toolkit: a folder of a certain shape, and nvcc's answers."""

import hashlib
import os
import shlex
import sys
import tempfile
from pathlib import Path

from cocl.cli.driver import host
from cocl.cli.driver.options import Options
from cocl.runtime.installation import include_dir, library_dir
from cocl.transpiler.frontend.flags import ARCHITECTURE, CUDA_VERSION

_VERSION = "{}.{}.{}".format(*CUDA_VERSION)
_RELEASE = "{}.{}".format(*CUDA_VERSION)


def answer(query: str) -> str:
    """The reply to --version, --list-gpu-arch or --list-gpu-code."""
    if query != "version":
        return f"{query}_{ARCHITECTURE}"
    # CMake knows the compiler by the end of the first line, and its version by the second.
    return (
        "cocl-compile, an independent stand-in for nvcc: NVIDIA (R) Cuda compiler driver\n"
        f"Cuda compilation tools, release {_RELEASE}, V{_VERSION}"
    )


def settings(options: Options) -> str:
    """The head of the output of -v, from which CMake learns where things are and how to link."""
    root = install()
    libraries = f'"-L{root}/lib64"'
    # CMake keeps the text after each -l for its own link commands, and drops any other option.
    # Its programs find libcocl by this one.
    runpath = f'"-l-Wl,-rpath,{library_dir()}"'
    runtime = {"shared": "-lcudart", "static": "-lcudart_static", "none": ""}[options.runtime]
    lines = [
        f"TOP={root}",
        f"NVVMIR_LIBRARY_DIR={root}/nvvm/libdevice",
        f"PATH={os.environ.get('PATH', '')}",
        f'INCLUDES="-I{root}/include"',
        f"LIBRARIES={libraries}",
        f"ARCHITECTURE=-arch compute_{ARCHITECTURE}",
        f"{shlex.quote(host.compiler(options))} {libraries} {runtime} {runpath}",
    ]
    return "".join(["cocl-compile's settings:\n", *(f"#$ {line}\n" for line in lines)])


def install() -> Path:
    """This installation's toolkit folder, which is made or mended if need be.

    It holds only links and short scripts, so it follows an upgrade of the package.
    """
    places = os.fsencode(f"{sys.executable}\0{include_dir()}\0{library_dir()}")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    root = cache / "cocl" / f"toolkit-{hashlib.sha256(places).hexdigest()[:8]}"
    for name, content in _contents().items():
        _place(root / name, content)
    (root / "nvvm" / "libdevice").mkdir(parents=True, exist_ok=True)
    return root


def _contents() -> dict[str, Path | str]:
    """Each entry of the folder: the target of a link, or the text of a file."""
    library = library_dir() / "libcocl.so.1"
    static = [*(f"{name}_static" for name in host.NVIDIA_LIBRARIES), "cudadevrt", "culibos"]
    libraries: dict[str, Path | str] = {
        **{f"lib{name}.so": library for name in [*host.NVIDIA_LIBRARIES, "cocl"]},
        **{f"lib{name}.a": f'INPUT("{library}")\n' for name in static},  # a linker script
    }
    packages = ("cocl", "cuda", "cudart", f"cuda-{_RELEASE}", f"cudart-{_RELEASE}")
    return {
        "bin/nvcc": f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m cocl.cli.compile "$@"\n',
        "include": include_dir(),
        "lib": Path("lib64"),
        "lib64/libcocl.so.1": library,
        **{f"lib64/{name}": content for name, content in libraries.items()},
        **{f"lib64/stubs/{name}": content for name, content in libraries.items()},
        **{f"lib64/pkgconfig/{name}.pc": _package_description() for name in packages},
        "nvvm/lib64/libnvvm.so": library,
        "version.txt": f"CUDA Version {_VERSION}\n",
    }


def _package_description() -> str:
    return (
        "Name: cocl\n"
        "Description: The CUDA runtime and driver APIs on OpenCL\n"
        f"Version: {_VERSION}\n"
        f'Cflags: "-I{include_dir()}"\n'
        f'Libs: "-L{library_dir()}" "-Wl,-rpath,{library_dir()}" -lcocl\n'
    )


def _place(file: Path, content: Path | str) -> None:
    """Leave a right entry untouched, and replace any other at one stroke: builds may be running."""
    if isinstance(content, Path):
        if file.is_symlink() and file.readlink() == content:
            return
    elif file.is_file() and file.read_bytes() == os.fsencode(content):
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=file.parent) as beside:
        draft = Path(beside, file.name)
        if isinstance(content, Path):
            draft.symlink_to(content)
        else:
            draft.write_bytes(os.fsencode(content))
            draft.chmod(0o755 if content.startswith("#!") else 0o644)
        draft.replace(file)
