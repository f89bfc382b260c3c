"""The parts of an installation. Each check yields what is wrong, and what to do about it."""

import os
import sys
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

from cocl.cli.devices import trials
from cocl.runtime import drivers as added_drivers
from cocl.runtime import settings
from cocl.runtime.cache import Cache
from cocl.runtime.installation import library_dir

_PROBE = "cocl-runtime-probe"
_PROGRAM = "__global__ void kernel(int *x) { *x = 1; }\nint main() {}\n"
_LONGEST_DIAGNOSTICS = 12  # lines


def runtime() -> Iterator[str]:
    folder = library_dir()
    missing = [
        name for name in ("libcocl.so.1", "abi.json", _PROBE) if not (folder / name).exists()
    ]
    if missing:
        yield f"{folder} lacks {', '.join(missing)}. Install cocl again with pip, which builds them"
    elif (trial := trials.run(folder / _PROBE)).status != 0:
        failure = trial.failure.replace("\ncocl: ", "\n")
        yield f"programs cannot start the runtime: a trial {failure}"


def drivers() -> Iterator[str]:
    files: dict[str, Path | None] = dict.fromkeys(added_drivers.named())  # by library
    for file in _icd_files():
        try:
            library = os.fsdecode(file.read_bytes()).partition("\n")[0].strip(" \r\0")
        except OSError as error:
            yield f"cannot read {file}: {error.strerror}. Install its driver again"
            continue
        if library.isprintable() and library:
            files[library] = file
        else:
            yield f"{file} names no library. Install its driver again, or remove that file"
    for library, naming_file in files.items():
        yield from _driver(library, naming_file)


def _icd_files() -> list[Path]:
    """Those that the ICD loader reads."""
    usual = Path("/etc/OpenCL/vendors")
    place = os.environ.get("OCL_ICD_VENDORS") or usual
    if str(place).endswith(".icd"):
        return [usual / place if (usual / place).exists() else Path(place)]
    return sorted(Path(place).glob("*.icd"))


def _driver(library: str, file: Path | None) -> Iterator[str]:
    title = f"the driver that {file} names" if file else f"the driver {library}"
    removal = "remove that file" if file else "uninstall it"
    trial = trials.run_module("driver_probe", library)
    if trial.status == trials.REFUSED:
        if file or library != added_drivers.NVIDIA:
            yield f"{title} cannot be loaded: {trial.errors}\nInstall it again, or {removal}"
    elif trial.status != 0:
        yield f"{title} {trial.failure}\nEvery program loads it. Update it, or {removal}"
    elif trial.output.endswith("devices: 0\n"):
        yield (
            f"{title} finds no device. A GPU needs its kernel module, and often that you are in "
            "the groups render and video. PoCL needs a cache folder that it can write to"
        )


def cache() -> Iterator[str]:
    """The cache itself says why it does not work."""
    store, key, value = Cache(settings.cache_dir()), ("cocl devices",), uuid.uuid4().bytes
    store.put(key, value)
    if store.get(key) != value:
        yield (
            "without a cache, each run builds its kernels again. Set XDG_CACHE_HOME to a folder "
            "that you alone can write to"
        )


def compilers() -> Iterator[str]:
    """Only a real build shows that clang, g++ and the C++ library suit each other."""
    try:
        with tempfile.TemporaryDirectory(prefix="cocl-") as folder:
            source, program = Path(folder, "trial.cu"), Path(folder, "trial")
            source.write_text(_PROGRAM)
            command = (sys.executable, "-P", "-m", "cocl.cli.compile")
            trial = trials.run(*command, source, "-o", program)
    except OSError as error:
        yield f"cannot use a temporary folder: {error}. Set TMPDIR to one that you can write to"
        return
    if trial.status != 0:
        lines = (trial.errors or trial.failure).splitlines()
        if "Traceback (most recent call last):" in lines:
            lines = [lines[-1], "Install cocl again with pip"]
        yield "\n".join(
            [
                "cocl-compile does not work, though programs built elsewhere need no compiler. "
                "It takes clang, g++, and the C++ library's headers for the newest gcc installed:",
                *lines[:_LONGEST_DIAGNOSTICS],
            ]
        )
