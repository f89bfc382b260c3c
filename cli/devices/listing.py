"""Prints the devices from an index on, and marks the one that programs get."""

import sys

from cocl.cli.devices.trials import REFUSED
from cocl.runtime import log, settings
from cocl.runtime.errors import CudaError


def _print_devices(first: int) -> None:
    from cocl.cli.devices.facts import facts  # these two need pyopencl
    from cocl.runtime import discovery

    log.configure()
    settings.form(), settings.memory_mode(), settings.tuning()  # no fault of a device, if wrong
    devices = discovery.list_devices()
    chosen = discovery.choose(devices, settings.device())
    for index, device in enumerate(devices[first:], first):
        print(f"{'*' if device is chosen else ' '} {index}: {device}", flush=True)
        for label, text in facts(device):
            print(f"       {label:15} {text}", flush=True)
    print("\n* is the device that programs use. Set COCL_DEVICE to an index or a part of a name.")


def _explain(error: Exception) -> str:
    if isinstance(error, CudaError):
        return str(error)
    if isinstance(error, ImportError) and "libOpenCL" in str(error):
        return (
            f"there is no OpenCL ICD loader: {error}\nInstall one (Debian's ocl-icd-libopencl1), "
            "or pyopencl's wheel, which has its own"
        )
    return (
        f"the runtime does not load: {type(error).__name__}: {error}\n"
        f"Install its packages again: {sys.executable} -m pip install --force-reinstall pyopencl"
    )


if __name__ == "__main__":
    try:
        _print_devices(int(sys.argv[1]))
    except Exception as error:
        print(_explain(error), file=sys.stderr)
        sys.exit(REFUSED)
