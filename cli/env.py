"""`cocl env`: prints the shell commands after which build systems take cocl for a CUDA toolkit."""

import os
import shlex
import sys
from pathlib import Path

from cocl.cli.driver import toolkit
from cocl.runtime.installation import library_dir

# Makefiles and CMake's modules have no one name for the toolkit's folder.
_ROOT_VARIABLES = (
    "CUDA_HOME",
    "CUDA_PATH",
    "CUDA_ROOT",
    "CUDA_DIR",
    "CUDA_INSTALL_PATH",
    "CUDA_BIN_PATH",
    "CUDAToolkit_ROOT",
)


def run() -> int:
    """Print the commands, for `eval` in a POSIX shell."""
    try:
        root = toolkit.install()
    except OSError as error:
        print(f"cocl env: {error}; set XDG_CACHE_HOME to a writable folder", file=sys.stderr)
        return 1
    folders = {
        "PATH": root / "bin",
        "LIBRARY_PATH": root / "lib64" / "stubs",  # CMake would give lib64 itself no run path
        "LD_RUN_PATH": library_dir(),  # the run path of a link that names none
        "LD_LIBRARY_PATH": library_dir(),
        "PKG_CONFIG_PATH": root / "lib64" / "pkgconfig",
    }
    values = {
        **dict.fromkeys(_ROOT_VARIABLES, str(root)),
        "CUDACXX": str(root / "bin" / "nvcc"),
        **{name: _put_first(folder, name) for name, folder in folders.items()},
    }
    commands = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in values.items())
    sys.stdout.buffer.write(os.fsencode(commands))
    return 0


def _put_first(folder: Path, variable: str) -> str:
    present = os.environ[variable].split(os.pathsep) if os.environ.get(variable) else []
    return os.pathsep.join(dict.fromkeys([str(folder), *present]))
