"""Lists the OpenCL devices and picks those that COCL_DEVICE and CUDA_VISIBLE_DEVICES mean."""

import functools
from collections.abc import Sequence

from cocl.runtime import cache, drivers, process, settings
from cocl.runtime.capabilities import CPU_THREAD_STACK, Capabilities, examine, started_by_another
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.log import logger
from cocl.runtime.opencl import cl

_NO_DEVICE = (
    "no OpenCL device was found. Install your GPU's OpenCL driver, or one for the CPU: "
    "`pip install 'cocl[standalone]'`, or PoCL (Debian's pocl-opencl-icd)"
)

# Other names for platforms.
_ALIASES = {"pocl": "portable computing language"}


def _devices_of(platform: cl.Platform) -> list[Capabilities]:
    try:
        recent = [each for each in platform.get_devices() if each.version >= "OpenCL 1.2"]
        usable = [each for each in recent if each.available]
        return [examine(each) for each in usable if each.compiler_available]
    except cl.Error as error:
        logger.info("skipping the platform %s: %s", platform.name, error)
        return []


@functools.cache
def list_devices() -> tuple[Capabilities, ...]:
    """Every device, the best first."""
    is_late = drivers.is_started()
    with (
        process.state_kept(),
        process.thread_stacks(CPU_THREAD_STACK),
        process.environment(OCL_ICD_FILENAMES=":".join(drivers.named()), POCL_SIGFPE_HANDLER="0"),
        process.environment(**cache.pocl_environment()),
    ):
        try:
            platforms = cl.get_platforms()
        except cl.Error as error:
            logger.info("no OpenCL platform: %s", error)
            return ()
        distinct = {(each.name, each.version): each for each in platforms}
        found = [device for platform in distinct.values() for device in _devices_of(platform)]
    found = list(map(started_by_another, found)) if is_late else found
    return tuple(sorted(found, key=lambda device: (device.rank, device.platform)))


def choose(devices: Sequence[Capabilities], wanted: str) -> Capabilities:
    """The device with the index `wanted`, or the best with it in its platform's or own name."""
    if not devices:
        raise PlatformError(Status.NO_DEVICE, _NO_DEVICE)
    if wanted.isdecimal() and int(wanted) < len(devices):
        return devices[int(wanted)]
    # A short number is a wrong index, not a piece of a model's name.
    if not wanted.isdecimal() or len(wanted) > 2:
        text = _ALIASES.get(wanted.lower(), wanted.lower())
        # Platforms come first, as PoCL names its device after the processor: "...Intel(R)...".
        matches = [each for each in devices if text in each.platform.lower()]
        matches += [each for each in devices if text in each.name.lower()]
        matches += [each for each in devices if text == each.kind.lower()]
        if matches:
            return matches[0]
    listing = "".join(f"\n  {index}: {each}" for index, each in enumerate(devices))
    reason = f"COCL_DEVICE={wanted} matches none of:{listing}\nGive an index, or a part of a name"
    raise PlatformError(Status.NO_DEVICE, reason)


def family(devices: Sequence[Capabilities], wanted: str) -> list[Capabilities]:
    """The chosen device and, unless it was chosen by index, those like it that match too."""
    first = choose(devices, wanted)
    if wanted.isdecimal() and int(wanted) < len(devices):
        return [first]
    alike = [each for each in devices if (each.platform, each.kind) == (first.platform, first.kind)]
    text = wanted.lower()
    by_name = [each for each in alike if text in each.name.lower()]
    return alike if text in first.platform.lower() or not by_name else by_name


def select(devices: Sequence[Capabilities], indices: str) -> list[Capabilities]:
    """Apply a value of CUDA_VISIBLE_DEVICES, which ends at its first entry that is no device."""
    chosen: dict[int, Capabilities] = {}
    for entry in map(str.strip, indices.split(",")):
        if not entry.isdecimal() or int(entry) >= len(devices) or int(entry) in chosen:
            break
        chosen[int(entry)] = devices[int(entry)]
    if not chosen:
        reason = f"CUDA_VISIBLE_DEVICES={indices} starts with no index below {len(devices)}"
        raise PlatformError(Status.NO_DEVICE, reason)
    return list(chosen.values())


def visible_devices() -> list[Capabilities]:
    """The devices that a program gets, by ordinal."""
    devices, indices = family(list_devices(), settings.device()), settings.visible_devices()
    if indices is None or devices[0].obeys_visible_devices:
        return devices
    return select(devices, indices)
