"""Calls every entry point with one bad argument at a time, and prints what goes amiss, as JSON.

    python sweep.py [PATTERN]

The other arguments are valid, as far as their types and names tell. No library's kernel is built
or run: a call that gets so far has accepted its arguments. The last line on stderr names a call
that crashes.
"""

import ctypes
import functools
import inspect
import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace, UnionType

import client

from cocl.runtime import abi, installation, interfaces, records
from cocl.runtime.abi import CONSTANTS, HOST
from cocl.runtime.libraries import foreign, kernels
from cocl.runtime.module_format import Segment, Variable
from cocl.runtime.shim import generate
from cocl.runtime.shortcuts.repeats import Repeats


def nothing(*arguments, **options):
    pass


kernels.Source.kernel = lambda *_, **__: SimpleNamespace(launch=nothing, describe=nothing)
foreign.run = Repeats.learn = nothing

ROOM = 1 << 16
C_TYPES = {"f": ctypes.c_float, "d": ctypes.c_double}
EXTREMES = {"i": (0, -1, 2**31 - 1), "I": (0, 2**32 - 1), "q": (0, -1, 2**63 - 1)}
EXTREMES |= {"Q": (0, 2**40, 2**64 - 1), "B": (), "H": ()}
EXTREMES |= dict.fromkeys("fd", (0, -1, float("inf"), float("nan")))

# The driver API's name for each type of handle that both APIs have.
SYNONYMS = {
    "CUarray": "cudaArray_t",
    "CUevent": "cudaEvent_t",
    "CUgraph": "cudaGraph_t",
    "CUgraphExec": "cudaGraphExec_t",
    "CUgraphNode": "cudaGraphNode_t",
    "CUmipmappedArray": "cudaMipmappedArray_t",
    "CUstream": "cudaStream_t",
    "CUsurfObject": "cudaSurfaceObject_t",
    "CUtexObject": "cudaTextureObject_t",
    "cudaArray_const_t": "cudaArray_t",
    "cudaMipmappedArray_const_t": "cudaMipmappedArray_t",
    "CUDA_KERNEL_NODE_PARAMS": "cudaKernelNodeParams",
    "CUlaunchConfig": "cudaLaunchConfig_t",
}

# For each type of handle: the functions that make it, set it up, and destroy it.
LIVES = {
    "cudaArray_t": "cudaMallocArray cudaFreeArray",
    "cudaEvent_t": "cudaEventCreate cudaEventRecord cudaEventDestroy",
    "cudaGraph_t": "cudaGraphCreate cudaGraphDestroy",
    "cudaGraphExec_t": "cudaGraphInstantiate cudaGraphExecDestroy",
    "cudaGraphNode_t": "cudaGraphAddKernelNode cudaGraphDestroyNode",
    "cudaMemPool_t": "cudaMemPoolCreate cudaMemPoolDestroy",
    "cudaMipmappedArray_t": "cudaMallocMipmappedArray cudaFreeMipmappedArray",
    "cudaStream_t": "cudaStreamCreate cudaStreamDestroy",
    "cudaSurfaceObject_t": "cudaCreateSurfaceObject cudaDestroySurfaceObject",
    "cudaTextureObject_t": "cudaCreateTextureObject cudaDestroyTextureObject",
    "CUcontext": "cuCtxCreate cuCtxDestroy",
    "CUfunction": "cuModuleGetFunction -",
    "CUkernel": "cuLibraryGetKernel -",
    "CUlibrary": "cuLibraryLoadData cuLibraryUnload",
    "CUlinkState": "cuLinkCreate cuLinkDestroy",
    "CUmodule": "cuModuleLoadData cuModuleUnload",
    "nvrtcProgram": "nvrtcCreateProgram -",
    "cublasHandle_t": "cublasCreate_v2 cublasDestroy_v2",
    "cufftHandle": "cufftPlan1d cufftDestroy",
    "curandGenerator_t": "curandCreateGenerator curandDestroyGenerator",
    "curandDiscreteDistribution_t": "curandCreatePoissonDistribution curandDestroyDistribution",
    "cudnnHandle_t": "cudnnCreate cudnnDestroy",
    "cudnnBackendDescriptor_t": "cudnnBackendCreateDescriptor cudnnBackendDestroyDescriptor",
}
for kind in ("Lt", "Xt"):
    LIVES[f"cublas{kind}Handle_t"] = f"cublas{kind}Create cublas{kind}Destroy"
for kind in ("LtMatrixLayout", "LtMatmulDesc", "LtMatmulPreference"):
    LIVES[f"cublas{kind}_t"] = f"cublas{kind}Create cublas{kind}Destroy"
for name in abi.FUNCTIONS:
    if kind := re.fullmatch(r"cudnnCreate(\w+)Descriptor", name):
        setters = (
            re.fullmatch(rf"cudnnSet{kind[1]}(\dd)?Descriptor(_v8)?", f) for f in abi.FUNCTIONS
        )
        steps = name, next(filter(None, setters))[0], name.replace("Create", "Destroy")
        LIVES[f"cudnn{kind[1]}Descriptor_t"] = " ".join(steps)


def declared_types():
    """The C type of each parameter of each function, without qualifiers."""
    folder = installation.include_dir()
    command = ["cc", "-E", "-P", f"-I{folder}", f"-I{Path(generate.__file__).parent}", "-"]
    text = subprocess.check_output(command, input=generate.includes(folder), text=True)
    text = re.sub(r"\b(const|struct|enum)\b", "", re.sub(r"(\w+)\[\w*\]", r"*\1", text))
    return {
        name: [re.sub(r"\w+\s*$|\s", "", each) for each in parameters.split(",")]
        for name, parameters in re.findall(r"(\w+)\s*\(([^()]*)\)\s*;", text)
    }


TYPES = declared_types()


def parameters(function):
    for parameter, type in zip(abi.FUNCTIONS[function], TYPES[function], strict=False):
        base = type.rstrip("*")
        type = type.replace(base, SYNONYMS.get(base, base))
        yield SimpleNamespace(
            **{"enum": "", "pointee": "", **parameter}, type=type, function=function
        )


def invoke(function, arguments):
    """The name of the status, or "" for success."""
    values = []
    for each, value in zip(abi.FUNCTIONS[function], arguments, strict=True):
        if isinstance(value, bytes):  # a struct, by value
            fields = [("words", ctypes.c_uint * (len(value) // 4))]
            layout = type("Struct", (ctypes.Structure,), {"_fields_": fields})
            value = layout.from_buffer_copy(value)
        else:
            value = C_TYPES.get(each["code"], ctypes.c_uint64)(value)
        values.append(value)
    code = getattr(client.library, function)(*values)
    names = abi.ENUMS.get(abi.RESULTS[function], ()) if code else ()
    return next((name for name in names if CONSTANTS[name] == code), "")


def allocate(function, size, *flags):
    return client.create(function, ctypes.c_size_t(size), *flags).value


SEGMENT = Segment(size=16, variables=(Variable("variable", 0, 16),))
PROGRAM = client.uniform("", segment=SEGMENT)
VARIABLE = ctypes.create_string_buffer(b"variable")
client.library["__cudaRegisterVar"](PROGRAM.handle, VARIABLE, VARIABLE)
NOTHING = ctypes.CFUNCTYPE(ctypes.c_size_t)(lambda: 0)


class Arguments:
    """Makes valid arguments for a function, and keeps what they point to."""

    def __init__(self, function=""):
        self._function, self._handles, self._buffers = function, {}, []

    @functools.cached_property
    def memory(self):
        if "HostRegister" in self._function:
            return self.hold(b"")
        if re.search("Host(Get|$)", self._function):
            return allocate("cudaMallocHost", ROOM)
        if "FreeAsync" in self._function:
            return allocate("cudaMalloc", ROOM)
        address = allocate("cudaMallocManaged", ROOM, CONSTANTS["cudaMemAttachGlobal"])
        HOST[address : address + 64] = struct.pack("32e", *[1] * 32)  # no kind of zero
        return address

    def hold(self, data):
        self._buffers.append(ctypes.create_string_buffer(data, max(len(data) + 1, 4096)))
        return ctypes.addressof(self._buffers[-1])

    def handle(self, type):
        if type not in self._handles:
            maker, *setters, _ = LIVES[type].split()
            kind = re.search(r"Graph(Exec)?+(?!MemFree)(\w+Node)[GS]et", self._function)
            if type == "cudaGraphNode_t" and kind:
                maker = f"cudaGraphAdd{kind[2]}"
            if type == "cudaGraphExec_t":
                self.handle("cudaGraphNode_t")
            arguments = self.of(maker, making=type)
            assert not invoke(maker, arguments), maker
            result = arguments[[each.type for each in parameters(maker)].index(f"{type}*")]
            self._handles[type] = ctypes.c_uint64.from_address(result).value
            for setter in setters:
                assert not invoke(setter, self.of(setter)), setter
            if type == "CUcontext":
                client.call("cudaSetDevice", 0)
        return self._handles[type]

    def of(self, function, making=""):
        return [
            self.hold(b"") if each.type == f"{making}*" else self._valid(function, each)
            for each in parameters(function)
        ]

    def _valid(self, function, parameter):
        type, name, base = parameter.type, parameter.name, parameter.type.rstrip("*")
        if type in LIVES:
            return Arguments().handle(type) if name == "child" else self.handle(type)
        if parameter.enum:
            names = abi.ENUMS[parameter.enum]
            return CONSTANTS[next(filter(USUAL.search, names), names[0])]
        if type.endswith(("Fn", "Fn_t", "Callback", "Callback_t", "B2DSize")):
            return ctypes.cast(NOTHING, ctypes.c_void_p).value
        if (data := self.record(base)) is not None:
            return data if type == base else self.hold(data)
        if is_pointer(parameter):
            return self._pointer(function, parameter)
        for pattern, value in NUMBERS.items():
            if re.search(pattern, f"{function}.{name}", re.IGNORECASE):
                return value
        return 0 if type == "CUdevice" else 1

    def _pointer(self, function, parameter):
        type, name = parameter.type, parameter.name
        if name in ("function", "kernel", "symbol") and type == "void*":
            is_variable = name == "symbol" and "Func" not in function
            return ctypes.addressof(VARIABLE if is_variable else PROGRAM.name)
        if name in ("image", "data"):
            return self.hold(PROGRAM.image)
        if name in ("extra", "edgeData", "view"):
            return 0
        if type == "char*":
            return self.hold(os.devnull.encode() if re.search("path|file", name) else b"probe")
        if re.fullmatch(r"(void|float|double|__half|\w+(Complex|Real))\*|CUdeviceptr", type):
            return self.memory
        if type.endswith("**"):
            return self.hold(struct.pack("Q", self.hold(struct.pack("Q", self.memory))) * 8)
        if type[:-1] in LIVES and re.search("Destroy|Dependencies", function):
            return self.hold(struct.pack("Q", self.handle(type[:-1])))
        code = parameter.pointee
        return self.hold(struct.pack(f"8{code}", *[1] * 8) if code and code in "iIqQ" else b"")

    def record(self, type):
        pack = records.pack
        shape, extent = struct.pack("3I", 1, 1, 1), struct.pack("3Q", 4, 4, 1)
        pitched = pack("cudaPitchedPtr", {"ptr": self.memory, "pitch": 16, "ysize": 4})
        location = struct.pack("2i", CONSTANTS["cudaMemLocationTypeDevice"], 0)
        pool = {"allocType": CONSTANTS["cudaMemAllocationTypePinned"], "location": location}
        texel = {
            "Width": 4,
            "Height": 4,
            "Format": CONSTANTS["CU_AD_FORMAT_FLOAT"],
            "NumChannels": 1,
        }
        match type:
            case "dim3":
                return shape
            case "cudaExtent":
                return extent
            case "cudaPitchedPtr":
                return pitched
            case "cudaMemLocation":
                return location
            case "cudaMemPoolProps":
                return pack(type, pool)
            case "cudaMemAllocNodeParams":
                return pack(type, {"poolProps": pack("cudaMemPoolProps", pool), "bytesize": 4})
            case "cudaChannelFormatDesc":
                return pack(type, {"x": 32, "f": CONSTANTS["cudaChannelFormatKindFloat"]})
            case "cudaResourceDesc":
                array = struct.pack("Q", self.handle("cudaArray_t"))
                return pack(type, {"resType": CONSTANTS["cudaResourceTypeArray"], "res": array})
            case "cudaLaunchConfig_t":
                return pack("cudaLaunchConfig_st", {"gridDim": shape, "blockDim": shape})
            case "cudaKernelNodeParams":
                values = self.hold(struct.pack("Q", self.hold(b"")))
                kernel = {"func": ctypes.addressof(PROGRAM.name), "kernelParams": values}
                return pack(type, {"gridDim": shape, "blockDim": shape, **kernel})
            case "cudaMemcpy3DParms":
                return pack(type, {"srcPtr": pitched, "dstPtr": pitched, "extent": extent})
            case "cudaMemsetParams":
                sizes = {"pitch": 16, "value": 1, "elementSize": 4, "width": 4, "height": 4}
                return pack(type, {"dst": self.memory, **sizes})
            case "cudaHostNodeParams":
                return pack(type, {"fn": ctypes.cast(NOTHING, ctypes.c_void_p).value})
            case "CUDA_ARRAY_DESCRIPTOR" | "CUDA_ARRAY3D_DESCRIPTOR":
                return pack(next(each for each in abi.RECORDS if each.startswith(type)), texel)
        return None


# The enumerators and numbers that make a call valid, where the first and 1 would not.
USUAL = re.compile(r"MemcpyDefault|R_32F|COMPUTE_32F$|DATA_FLOAT$|PSEUDO_DEFAULT|_C2C|_RELU")
NUMBERS = {
    r"cudaMallocArray\.flags": CONSTANTS["cudaArraySurfaceLoadStore"],
    r"(Managed|AttachMemAsync)\.flags": CONSTANTS["cudaMemAttachGlobal"],
    r"(flags|device|ordinal|peer|offset|pad)$|\.(level|dropout|k[lu]|pseudoLayer|linLayerID)$": 0,
    r"Memcpy.*\.(source|target)?[xy]$|(Node|Load|Link|nvrtc).*count$": 0,
    r"(pitch|elementSize|\.ld.?)$|^cuda.*\.width|cudnn.*\.rank": 4,
    r"curand.*\.(count|n)$": 2,
    r"cudnn.*(spaceSize|Bytes)$": ROOM,
}


def is_pointer(parameter):
    return parameter.type.endswith("*") or parameter.type == "CUdeviceptr"


def stale(type):
    handle, destroyer = Arguments().handle(type), LIVES[type].split()[-1]
    if destroyer == "-":
        return handle + (1 << 32)
    assert not invoke(destroyer, [handle]), destroyer
    return handle


def damaged(data):
    """Copies of a struct in which one pointer is null, or one number extreme."""
    for at in range(0, len(data), 4):
        if at % 8 == 0 and int.from_bytes(data[at : at + 8], "little") >> 40:
            yield data[:at] + bytes(8) + data[at + 8 :]
        elif any(data[at : at + 4]) and not int.from_bytes(data[at & ~7 :][:8], "little") >> 40:
            for bad in (bytes(4), b"\xff" * 4):
                yield data[:at] + bad + data[at + 4 :]


def faults(parameter, maker):
    """Bad values: what each is called, the value, and whether it must be refused."""
    type = parameter.type
    if type in LIVES:
        other = "cudaGraph_t" if type == "cudaEvent_t" else "cudaEvent_t"
        yield "null", 0, type != "cudaStream_t"
        if parameter.function.endswith("Init"):  # a struct of the caller's, which may hold anything
            return
        yield "stale", functools.partial(stale, type), True
        yield "of another kind", maker.handle(other), True
    elif parameter.enum:
        yield "unknown", -77, True
    elif (data := maker.record(type.rstrip("*"))) is not None:
        for index, each in enumerate(damaged(data)):
            yield f"damaged {index}", maker.hold(each) if is_pointer(parameter) else each, False
        if is_pointer(parameter):
            yield "null", 0, True
    elif is_pointer(parameter) or not re.match("[a-z0-9]+(_t)?$|CUdevice", type):
        yield "null", 0, True
        is_address = type == "void*" and re.match("target|source|pointer", parameter.name)
        if is_address or type == "CUdeviceptr":
            yield "stray", lambda: allocate("cudaMalloc", 1) + 64, True
    else:
        yield from ((str(each), each, False) for each in EXTREMES[parameter.code])


def sweep(function, found):
    changes = re.search(
        "Destroy|Free|Unload|Set|Reset|Register|Ctx|Capture|Complete|MakePlan", function
    )
    maker, listed = Arguments(function), list(parameters(function))
    signature = inspect.signature(interfaces.entry_point(interfaces.implementation(function)))
    annotations = [each.annotation for each in signature.parameters.values()]

    def attempt(label, index=None, value=None):
        print(label, file=sys.stderr)
        arguments = (fresh := Arguments(function) if changes else maker).of(function)
        if index is not None:
            arguments[index] = value() if callable(value) else value
        status = invoke(function, arguments)
        if re.search("Unknown|UNKNOWN|INTERNAL", status):
            found["internal"].append(label)
        if "BeginCapture" in function:
            invoke("cudaStreamEndCapture", [arguments[0], fresh.hold(b"")])
        if "Ctx" in function:
            client.call("cudaSetDevice", 0)
        return status

    if attempt(function):
        found["never valid"].append(function)
    for index, parameter in enumerate(listed):
        for kind, value, is_refused in faults(parameter, maker):
            label = f"{function}: {parameter.name} {kind}"
            is_optional = kind == "null" and isinstance(annotations[index], UnionType)
            if not attempt(label, index, value) and is_refused and not is_optional:
                found["accepted"].append(label)


def main(pattern=""):
    found = {"internal": [], "accepted": [], "never valid": []}
    for function in abi.FUNCTIONS:
        if re.search(pattern, function) and abi.FUNCTIONS[function]:
            sweep(function, found)
    print(json.dumps(found, indent=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
