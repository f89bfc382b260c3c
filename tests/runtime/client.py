"""Drives libcocl from ctypes with hand-written modules, whose kernels tell how they were built.

    python client.py SCENARIO [ARGUMENT...]

prints what the scenario saw, as JSON. Each needs a process, as settings are read only once.
"""

import ctypes
import json
import sys
import time
from ctypes import byref, c_float, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

from cocl.runtime import installation, module_format
from cocl.runtime.module_format import Argument, Feature, Form, Kernel, Module, Parameter, Role

library = ctypes.CDLL(str(installation.library_dir() / "libcocl.so.1"))
library.cudaGetErrorName.restype = ctypes.c_char_p
COPY_DEFAULT = 0
EMPTY = module_format.Segment()
registered = []  # the library keeps pointers into these


class Dim3(ctypes.Structure):
    _fields_ = (("x", c_uint), ("y", c_uint), ("z", c_uint))


class Wrapper(ctypes.Structure):
    _fields_ = (("magic", c_int * 2), ("image", ctypes.c_char_p), ("unused", c_void_p))


def status(name, *arguments):
    return library.cudaGetErrorName(library[name](*arguments)).decode()


def call(name, *arguments):
    result = status(name, *arguments)
    assert result == "cudaSuccess", f"{name}: {result}"


def create(name, *arguments):
    handle = c_void_p()
    call(name, byref(handle), *arguments)
    return handle


class Program:
    """A module of one kernel, which takes `int *out`. `bodies` holds its code in each form."""

    def __init__(self, bodies, roles=(), damage=lambda image: image, segment=EMPTY, **facts):
        declarations = {Role.GRID: "ulong grid", Role.SHARED: "local int *shared"}
        extra = "".join(f", {declarations[role]}" for role in roles)
        head = f"kernel void probe(global char *base, ulong offset{extra})"
        start = "volatile global int *out = (global int *)((ulong)base + offset);"
        sources = {form: f"{head} {{ {start}\n{body}\n}}" for form, body in bodies.items()}
        arguments = (Argument("base", Role.BASE, 0), Argument("offset", Role.OFFSET, 0))
        arguments += tuple(Argument(role, role) for role in roles)
        parameters = (Parameter("out", 8, 8, "pointer"),)
        kernel = Kernel("probe", "probe(int*)", "probe", parameters, arguments, sources, **facts)
        self.image = damage(module_format.encode(Module((kernel,), segment)))
        self.wrapper = Wrapper(image=self.image)
        self.name = ctypes.create_string_buffer(b"probe")  # its address stands for the host stub

    def register(self):
        register = library["__cudaRegisterFatBinary"]
        register.restype = c_void_p
        self.handle = c_void_p(register(byref(self.wrapper)))
        library["__cudaRegisterFunction"](self.handle, self.name, self.name, self.name)
        registered.append(self)
        return self

    def unregister(self):
        library["__cudaUnregisterFatBinary"](self.handle)

    def launch(self, out, threads=1, blocks=1, shared=0, stream=None, how="cudaLaunchKernel"):
        arguments = (c_void_p * 1)(ctypes.addressof(out))
        shape = Dim3(blocks, 1, 1), Dim3(threads, 1, 1)
        return status(how, self.name, *shape, arguments, c_size_t(shared), stream)

    def run(self, count, **shape):
        """The first `count` results of a launch, or its status if it fails."""
        out, values = create("cudaMalloc", c_size_t(4 * count)), (c_int * count)()
        call("cudaMemset", out, 0, c_size_t(4 * count))
        if (result := self.launch(out, **shape)) != "cudaSuccess":
            return result
        call("cudaMemcpy", values, out, c_size_t(4 * count), COPY_DEFAULT)
        return list(values)


def uniform(body, *arguments, **options):
    return Program({Form.UNIFORM: body}, *arguments, **options).register()


def variant(threads, *forms, work="((global int *)out)[4 + get_local_id(0)] = 1;"):
    """Which of `forms` runs, and with which macros. Intel's compiler vectorises this `work`."""
    macros = ("COCL_SUBGROUPS", "COCL_HEAP", "COCL_PTX")
    report = "".join(f"\n#ifdef {name}\nout[{i}] = 1;\n#endif" for i, name in enumerate(macros, 1))
    bodies = {Form(form): f"{work} out[0] = {index};{report}" for index, form in enumerate(forms)}
    program = Program(bodies, features=frozenset({Feature.WARPS})).register()
    form, *defined = program.run(4 + int(threads), threads=int(threads))[:4]
    return [forms[form], *(name for name, is_set in zip(macros, defined, strict=True) if is_set)]


def scalar_variant(threads, *forms):
    """Intel's compiler does not vectorise a kernel whose threads all do the same."""
    return variant(threads, *forms, work="")


def answer():
    return uniform("out[0] = 42;").run(1)


def device_count():
    count = c_int(-1)
    return status("cudaGetDeviceCount", byref(count)), count.value


def refusals():
    """Launches that cannot work, and then one that can."""
    programs = {
        "source": uniform("this is no OpenCL C"),
        "image": uniform("", damage=lambda image: image[:-1] + bytes([image[-1] ^ 1])),
        "foreign": uniform("", damage=lambda image: b"\x50\xed\x55\xba" + bytes(60)),
        "grid": uniform("", (Role.GRID,)),
        "shared": uniform("", shared_size=1 << 30),
    }
    return {name: each.run(1) for name, each in programs.items()} | {"then": answer()}


def rejection():
    program = uniform("this is no OpenCL C")
    return [program.run(1) for _ in range(2)]


def registration():
    """A module that is registered twice stays until it is unregistered twice."""
    program = uniform("out[0] = 7;")
    first = program.handle.value
    seen = [program.register().handle.value == first]
    for _ in range(3):
        seen.append(program.run(1))
        program.unregister()
    return seen


def asynchrony():
    """The kernel runs until the host tells it to stop, so only a launch that returns can end."""
    program = uniform("out[1] = 1; while (!out[0]) {}")
    flags = create("cudaMallocHost", c_size_t(8))
    words = (c_int * 2).from_address(flags.value)
    words[:] = 0, 0
    start, end, stream = (create(f"cuda{kind}Create") for kind in ("Event", "Event", "Stream"))
    began, elapsed = time.monotonic(), c_float()
    call("cudaEventRecord", start, stream)
    program.launch(flags, stream=stream)
    call("cudaEventRecord", end, stream)
    while not words[1]:
        time.sleep(0.01)
    time.sleep(0.2)
    during = [
        status("cudaStreamQuery", stream),
        status("cudaEventQuery", end),
        status("cudaEventElapsedTime", byref(elapsed), start, end),
    ]
    words[0] = 1
    call("cudaEventSynchronize", end)
    call("cudaEventElapsedTime", byref(elapsed), start, end)
    return during, elapsed.value / 1000, time.monotonic() - began


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096


def memory_use():
    """The process's resident size, and the device's free memory: before, during and after."""

    def measure():
        free = c_size_t()
        call("cudaMemGetInfo", byref(free), None)
        return resident_bytes(), free.value

    sizes = [c_size_t(size) for size in [64 << 20] + [64 << 10] * 1024]
    before = measure()
    blocks = [create("cudaMalloc", size) for size in sizes]
    for block, size in zip(blocks, sizes, strict=True):
        call("cudaMemset", block, 1, size)
    call("cudaDeviceSynchronize")
    during = measure()
    for block in blocks:
        call("cudaFree", block)
    return before, during, measure()


def pinned_argument():
    return uniform("out[0] = 1;").launch(create("cudaMallocHost", c_size_t(4)))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
