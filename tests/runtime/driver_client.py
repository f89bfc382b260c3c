"""Binds the driver API and NVRTC from ctypes, as another language would.

    python driver_client.py SCENARIO [ARGUMENT...]

prints what the scenario saw, as JSON.
"""

import ctypes
import json
import mmap
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path

from cocl.runtime import installation, module_format
from cocl.runtime.abi import CONSTANTS, ENUMS

library = ctypes.CDLL(str(installation.library_dir() / "libcocl.so.1"))
library.nvrtcGetErrorString.restype = c_char_p

LOG_OPTIONS = (c_int * 2)(
    CONSTANTS["CU_JIT_ERROR_LOG_BUFFER"], CONSTANTS["CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES"]
)


def status(function, *arguments):
    code, name = library[function](*arguments), c_char_p()
    if function.startswith("nvrtc"):
        return library.nvrtcGetErrorString(code).decode()
    library.cuGetErrorName(code, byref(name))
    return name.value.decode()


def call(function, *arguments):
    result = status(function, *arguments)
    assert result.endswith("_SUCCESS"), f"{function}: {result}"


def create(function, *arguments):
    handle = c_void_p()
    call(function, byref(handle), *arguments)
    return handle


def array(kind, *values):
    return (kind * len(values))(*values)


def fetch(function, program):
    size = c_size_t()
    call(f"{function}Size", program, byref(size))
    text = ctypes.create_string_buffer(size.value)
    call(function, program, text)
    return text.value


def launch(module, value):
    """The status of the kernel `store`, and what it stored."""
    kernel, out = create("cuModuleGetFunction", module, b"store"), create("cuMemAlloc", c_size_t(4))
    number, stored = c_int(value), c_int()
    arguments = array(c_void_p, ctypes.addressof(out), ctypes.addressof(number))
    call("cuLaunchKernel", kernel, *[1] * 6, 0, None, arguments, None)
    return status("cuMemcpyDtoH", byref(stored), out, c_size_t(4)), stored.value


def compilation(source, *options):
    """The program has one header, whose name leads out of any folder."""
    header = array(c_char_p, b"#define SEVEN 7"), array(c_char_p, b"../up/seven.h")
    program = create("nvrtcCreateProgram", source.encode(), b"folder/mine.cu", 1, *header)
    words = array(c_char_p, *map(str.encode, options))
    result = status("nvrtcCompileProgram", program, len(options), words)
    return result, fetch("nvrtcGetProgramLog", program).decode()


def images(file):
    """How each way of handling, or mishandling, the module in `file` turns out."""
    call("cuInit", 0)
    create("cuCtxCreate", 0, 0)
    text = Path(file).read_bytes()
    variants = {
        "joined lines": text.replace(b"\n", b""),
        "crlf": text.replace(b"\n", b"\r\n"),
        "truncated": text[: len(text) // 2],
        "empty": b"",
        "ptx": b"//\n// Generated\n//\n\n.version 8.0\n.target sm_80\n",
        "cubin": b"\x7fELF\x02\x01\x01" + bytes(57),
        "fatbin": b"\x50\xed\x55\xba\x01\x00\x10\x00" + bytes(8),
    }
    seen = {"missing": status("cuModuleLoad", byref(c_void_p()), b"missing.ptx")}
    for name, image in variants.items():
        module, log = c_void_p(), ctypes.create_string_buffer(30)
        values = array(c_void_p, ctypes.addressof(log), len(log))
        result = status("cuModuleLoadDataEx", byref(module), image, 2, LOG_OPTIONS, values)
        seen[name] = launch(module, 6)[1] if module else [result, log.value.decode()]
    return seen


def damaged(file, folder):
    """The statuses from each way of loading the module in `file`, after each kind of damage."""
    call("cuInit", 0)
    create("cuCtxCreate", 0, 0)
    whole = module_format.from_text(Path(file).read_bytes())
    variants = {
        "header": whole[:12],
        "cut": whole[:-9],
        "flipped": whole[:-1] + bytes([whole[-1] ^ 1]),
        "newer": whole[:8] + b"\x63" + whole[9:],
    }
    # Each image ends where a page starts that cannot be read.
    memory, end = mmap.mmap(-1, 2**21), 2**20
    fence = ctypes.addressof(ctypes.c_char.from_buffer(memory, end))
    assert ctypes.CDLL(None).mprotect(c_void_p(fence), c_size_t(end), 0) == 0
    seen, out, no_options = set(), byref(c_void_p()), (None, None, 0) * 2
    for name, image in variants.items():
        Path(folder, name).write_bytes(image)
        memory[end - len(image) : end] = image
        path, address = f"{folder}/{name}".encode(), c_void_p(fence - len(image))
        seen |= {
            status("cuModuleLoad", out, path),
            status("cuModuleLoadData", out, address),
            status("cuModuleLoadFatBinary", out, address),
            status("cuLibraryLoadFromFile", out, path, *no_options),
            status("cuLibraryLoadData", out, address, *no_options),
        }
    return sorted(seen)


def links(*lists):
    """For each list of files, what the linked kernel stores, or else the linker's log."""
    call("cuInit", 0)
    create("cuCtxCreate", 0, 0)
    seen = []
    for files in lists:
        link, image, log = c_void_p(), c_void_p(), ctypes.create_string_buffer(500)
        values = array(c_void_p, ctypes.addressof(log), len(log))
        call("cuLinkCreate", 2, LOG_OPTIONS, values, byref(link))
        for file in files.split(","):
            kind = CONSTANTS["CU_JIT_INPUT_LIBRARY" if file.endswith(".a") else "CU_JIT_INPUT_PTX"]
            status("cuLinkAddFile", link, kind, file.encode(), 0, None, None)
        if not log.value:
            status("cuLinkComplete", link, byref(image), None)
        seen.append(
            launch(create("cuModuleLoadData", image), 6)[1] if image else log.value.decode()
        )
        call("cuLinkDestroy", link)
    return seen


def attributes():
    """The statuses that come of asking for every attribute of the device."""
    call("cuInit", 0)
    enums = {
        "cuDeviceGetAttribute": "CUdevice_attribute",
        "cudaDeviceGetAttribute": "cudaDeviceAttr",
    }
    queries = [(function, CONSTANTS[name]) for function in enums for name in ENUMS[enums[function]]]
    return list({status(function, byref(c_int()), number, 0) for function, number in queries})


def lifetimes(file):
    """What is left after a module is unloaded, and after a kernel has failed."""
    call("cuInit", 0)
    context = create("cuCtxCreate", 0, 0)
    module = create("cuModuleLoad", file.encode())
    kernel = create("cuModuleGetFunction", module, b"store")
    call("cuModuleUnload", module)
    seen = [status("cuLaunchKernel", kernel, *[1] * 6, 0, None, None, None)]
    module = create("cuModuleLoad", file.encode())
    seen += [launch(module, -1)[0], status("cuCtxSynchronize")]
    call("cuCtxDestroy", context)
    seen += [status("cuCtxSetCurrent", context), status("cuModuleUnload", module)]
    create("cuCtxCreate", 0, 0)
    return [*seen, *launch(create("cuModuleLoad", file.encode()), 2)]


def managed(source, *names):
    """The size and value of each variable, which the host sets to 5 before the kernel runs."""
    call("cuInit", 0)
    create("cuCtxCreate", 0, 0)
    program = create("nvrtcCreateProgram", source.encode(), None, 0, None, None)
    call("nvrtcCompileProgram", program, 0, None)
    module = create("cuModuleLoadData", fetch("nvrtcGetPTX", program))
    variables = []
    for name in names:
        address, size = c_void_p(), c_size_t()
        result = status("cuModuleGetGlobal", byref(address), byref(size), module, name.encode())
        if not address:
            return result
        variables.append((size, c_int.from_address(address.value)))
        variables[-1][1].value = 5
    launch(module, 6)
    seen = [[each.value for each in variable] for variable in variables]
    call("cuModuleUnload", module)
    return seen


def two_devices():
    """The runtime's device after a push and a pop, and then the use of a peer."""

    def device():
        ordinal = c_int()
        call("cudaGetDevice", byref(ordinal))
        return ordinal.value

    call("cuInit", 0)
    _, second = create("cuCtxCreate", 0, 0), create("cuCtxCreate", 0, 1)
    seen = [device()]
    call("cuCtxPopCurrent", None)
    seen += [device(), *(status("cuCtxEnablePeerAccess", second, 0) for _ in range(2))]
    return [*seen, status("cuCtxDisablePeerAccess", second)]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
