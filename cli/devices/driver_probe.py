"""Loads one OpenCL driver as the ICD loader does, which keeps its reasons for skipping one."""

import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, byref, c_int, c_uint, c_uint64, c_void_p, cast

from cocl.cli.devices.trials import REFUSED

_ALL_DEVICE_TYPES = 0xFFFFFFFF
_GET_DEVICE_IDS = 2  # its place in the table that each of a driver's objects starts with
_GetPlatforms = CFUNCTYPE(c_int, c_uint, c_void_p, c_void_p)
_GetDevices = CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint, c_void_p, c_void_p)


def _count_devices(library: str) -> int:
    find = CDLL(library).clGetExtensionFunctionAddress
    find.restype = c_void_p
    if not (address := find(b"clIcdGetPlatformIDsKHR")):
        raise OSError(f"{library} is no installable client driver")
    platforms, total = (c_void_p * 16)(), 0
    _GetPlatforms(address)(len(platforms), platforms, byref(c_uint()))
    for platform in filter(None, platforms):
        table, count = cast(platform, POINTER(POINTER(c_void_p)))[0], c_uint()
        _GetDevices(table[_GET_DEVICE_IDS])(platform, _ALL_DEVICE_TYPES, 0, None, byref(count))
        total += count.value
    return total


if __name__ == "__main__":
    try:
        print(f"devices: {_count_devices(sys.argv[1])}")
    except (OSError, AttributeError) as error:
        print(error, file=sys.stderr)
        sys.exit(REFUSED)
