"""Tells which of CUDA's features a name or a header belongs to, whether or not we have it."""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Feature:
    """Each pattern matches from the start. A header's name is without its suffix."""

    title: str
    names: str
    headers: str = "(?!)"
    limits: str = ""  # what can fail in a program that has compiled


def _library(title: str, stem: str, more_headers: str = "") -> Feature:
    names = rf"{stem}[A-Z]|{stem.upper()}_[A-Z0-9]"
    return Feature(title, names, rf"({stem}{more_headers})([A-Z]\w*|_v\d|_api)?$")


_INTRINSICS = (
    r"__(u?(mul24|mulhi|mul64hi|sad|r?hadd)|brev(ll)?|clz(ll)?|ffs(ll)?|popc(ll)?|fns|byte_perm)$",
    r"__(funnelshift_|dp[24]a|v(abs|add|avg|cmp|hadd|max|min|neg|sad|set|sub|iadd|ib?m[ai]))",
    r"__([fd](add|sub|mul|div|rcp|r?sqrt)_r|fmaf?_|fdividef$)",
    r"__(float|double|u?int|u?ll|longlong)(2\w+_r[dnuz]$|2(hi|lo)int$|_as_)",
    r"__(exp|exp10|log|log2|log10|sin|cos|sincos|tan|tanh|pow|saturate)f$",
    r"__(ld(g|ca|cg|cs|cv|lu)|st(cg|cs|wb|wt)|hiloint2double|nanosleep|trap|brkpt)$",
    r"__(is(Global|Shared|Constant|Local)$|cvta_|pipeline_|mbarrier_)",
)

INLINE_PTX = Feature("Inline PTX", "asm ")

# The first that matches counts.
FEATURES = (
    INLINE_PTX,
    Feature(
        "Qualifiers and built-in variables",
        r"__(host|device|global|shared|constant|managed|launch_bounds|grid_constant|cluster_dims)__$"
        r"|(thread|block)Idx$|(block|grid)Dim$|warpSize$",
    ),
    Feature(
        "Half, bfloat16 and smaller floats",
        r"__half|_*nv_(bfloat|fp\d|cvt_)|__\w+(2|_as_)(half|bfloat)|__(bfloat|halves|(low|high)s?2)"
        r"|__h(add[2_]|(sub|mul|div|fma|neg|abs|max|min|eq|ne|[lg][te])u?2?(_\w+)?$)",
        r"cuda_(fp\d+|bf16)$",
    ),
    Feature("Vector types", r"(make_)?(u?(char|short|int|long|longlong)|float|double)[1-4]$|dim3$"),
    Feature("Barriers and fences", r"__(syncthreads|threadfence)"),
    Feature(
        "Warp operations",
        r"__(shfl|ballot|syncwarp|activemask|(match|reduce)_|(any|all|uni)(_sync)?$)",
    ),
    Feature(
        "Atomics",
        r"atomic(Add|Sub|Exch|Min|Max|Inc|Dec|CAS|And|Or|Xor)(_block|_system)?$"
        r"|__nv_atomic_|__NV_(ATOMIC|THREAD_SCOPE)_",
    ),
    Feature("Intrinsics", "|".join(_INTRINSICS)),
    Feature("Cooperative groups", r"cooperative_groups::", r"cooperative_groups($|/)"),
    Feature("Tensor cores", r"(nvcuda|wmma)::", "mma$"),
    Feature("Thrust", "thrust::", "thrust/"),
    Feature("CUB", "cub::", "cub/"),
    Feature("libcu++", "cuda::", "cuda/"),
    Feature(
        "Complex numbers",
        r"(make_)?cu(Float|Double)?Complex$|cuC(real|imag|add|sub|mul|div|abs|onj|fma)f?$",
        "cuComplex$",
    ),
    _library("cuBLAS", "cublas"),
    _library("cuDNN", "cudnn"),
    _library("cuFFT", "cufft"),
    Feature("cuRAND", r"curand([A-Z_]|$)|CURAND_[A-Z]", r"curand\w*$"),
    _library("cuSOLVER", "cusolver"),
    _library("cuSPARSE", "cusparse"),
    _library("NCCL", "nccl"),
    Feature("NPP", r"npp[is]?[A-Z]|NPP_[A-Z]", r"npp\w*$"),
    _library("nvJPEG", "nvjpeg"),
    _library("NVML", "nvml"),
    _library("NVTX", "nvtx", "|(nvtx3/)?nvToolsExt|nvtx3/nvtx"),
    _library("NVRTC", "nvrtc"),
    _library("nvJitLink", "nvJitLink"),
    Feature(
        "Graphics", r"cu(da)?(Graphics|GL|EGL|Egl[A-Z]|D3D|VDPAU)", r"cuda(_\w+_interop|GL|EGL)$"
    ),
    Feature(
        "External memory and semaphores",
        r"cu(da)?\w*External(Mem|Sem)",
        limits="Memory must be a plain file or lavapipe's, and the device a CPU. A semaphore must"
        " be an eventfd. What a GPU's Vulkan driver exports is refused at run time.",
    ),
    Feature(
        "Driver API",
        r"cu(Init$|Array|Ctx|Device[A-Z]|Driver|Event[A-Z]|Func[A-Z]|Get[EP]|Graph[A-Z]|Ipc"
        r"|Kernel[GS]|Launch|Library[A-Z]|Link[A-Z]|Mem(cpy|set|[A-Z])|Mipmapped|Module[A-Z]"
        r"|Occupancy|Param[A-Z]|Pointer[GS]|Profiler|Stream[A-Z]|(Tex|Surf)(Object|Ref)|TensorMap)"
        r"|CU(array|computemode|context|ctx|dev|event|func|graph|ipc|jit|kernel|library|limit|link"
        r"|mem|module|occupancy|result|stream|(tex|surf)(Object|ref)|uuid)"
        r"|CU_(AD_FORMAT|COMPUTEMODE|CTX|DEVICE|EVENT|FUNC|JIT|LAUNCH|LIMIT|MEM\w*|OCCUPANCY|POINTER"
        r"|RESOURCE|STREAM|TRS?F?)_|CUDA_(SUCCESS$|ERROR_|MEMCPY\dD|\w+_DESC(RIPTOR)?$)",
        "cuda$",
    ),
    Feature(
        "Textures, surfaces and arrays",
        r"cuda(?!Error|DevAttr)\w*(Texture|Surface|Array|Channel|Resource(Desc|Type|View))"
        r"|cuda(Address|Filter|Read|Boundary)Mode"
        r"|(tex|surf)(1D|2D|3D|Cubemap)(Layered)?(fetch|gather|Lod|Grad|read|write)?$",
        r"(texture|surface)_(types|\w*functions)$|channel_descriptor$",
    ),
    Feature("Graphs", r"cuda(?!Error)\w*(Graph|Capture|Capturing|Node)"),
    Feature(
        "Runtime API",
        r"(make_)?cuda[A-Z]",
        r"cuda_(runtime|runtime_api|device_runtime_api|profiler_api|occupancy|pipeline)$"
        r"|(builtin|device|driver|library|vector|math)_(types|functions|constants)$"
        r"|device_launch_parameters$",
    ),
)


@cache
def of_name(name: str) -> Feature | None:
    return next((each for each in FEATURES if re.match(each.names, name)), None)


def of_header(header: str) -> Feature | None:
    stem = re.sub(r"\.(h|hpp|cuh)$", "", header)
    return next((each for each in FEATURES if re.match(each.headers, stem)), None)
