"""What the driver API and NVRTC do in cocl alone. The rest is in kernels/driver."""

import json
import sys
from pathlib import Path

import pytest

from cocl.cli.conformance import execution
from cocl.runtime import abi, interfaces

CLIENT = Path(__file__).with_name("driver_client.py")
STORE = """
#include <assert.h>
extern "C" __global__ void store(int *out, int value) { assert(value > 0); *out = 7 * value; }
"""

pytestmark = pytest.mark.xdist_group("driver_api")


@pytest.fixture
def client(run_program):
    def client(*arguments, **env):
        done = run_program(sys.executable, CLIENT, *arguments, env=env)
        return json.loads(done.stdout), done.stderr

    return client


@pytest.fixture(scope="module")
def module_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "store.cu").write_text(STORE)
    command = [*execution.compiler_command(), "-ptx", "store.cu"]
    execution.execute(command, execution.BUILD_SECONDS, cwd=folder)
    return folder / "store.ptx"


def test_modules_survive_as_text_and_foreign_ones_are_refused(client, module_file):
    seen, log = client("images", module_file)
    assert seen.pop("truncated")[0] == "CUDA_ERROR_INVALID_IMAGE"
    assert seen == {
        "missing": "CUDA_ERROR_FILE_NOT_FOUND",
        "joined lines": 42,
        "crlf": 42,
        "empty": ["CUDA_ERROR_INVALID_IMAGE", "this is not device code from "],
        "ptx": ["CUDA_ERROR_NO_BINARY_FOR_GPU", "the module is NVIDIA's PTX, w"],
        "cubin": ["CUDA_ERROR_NO_BINARY_FOR_GPU", "the module is NVIDIA's cubin,"],
        "fatbin": ["CUDA_ERROR_NO_BINARY_FOR_GPU", "the module is NVIDIA's fatbin"],
    }
    assert "Compile its CUDA source with cocl-compile" in log


def test_a_damaged_module_is_refused_by_name(client, module_file, tmp_path):
    seen, log = client("damaged", module_file, tmp_path)
    assert seen == ["CUDA_ERROR_INVALID_IMAGE"]
    faults = {"header": "is truncated", "cut": "is truncated", "flipped": "is corrupt"}
    for name, fault in {**faults, "newer": "has format version 99"}.items():
        assert f"{tmp_path / name}: the device code {fault}" in log


def test_stale_handles_are_caught_and_a_new_context_starts_clean(client, module_file):
    assert client("lifetimes", module_file)[0] == [
        "CUDA_ERROR_INVALID_HANDLE",
        *["CUDA_ERROR_ASSERT"] * 2,
        "CUDA_ERROR_INVALID_CONTEXT",
        "CUDA_ERROR_INVALID_HANDLE",
        *("CUDA_SUCCESS", 14),
    ]


def test_managed_variables_are_found_by_their_own_names(client):
    source = """
        __managed__ int sum;
        namespace v2 { __managed__ int products[2]; }
        extern "C" __global__ void store(int *, int n) { sum += n; v2::products[0] *= n; }"""
    seen, _ = client("managed", source, "sum", "_ZN2v28productsE", COCL_MEMORY="host")
    assert seen == [[4, 11], [8, 30]]
    seen, log = client("managed", source, "sum", COCL_MEMORY="heap")
    assert seen == "CUDA_ERROR_NOT_SUPPORTED" and "__managed__ variables do not work" in log


def test_the_log_names_the_program_and_needs_no_device(client):
    source = '#include "../up/seven.h"\nstatic_assert(SEVEN * SIX == 42, "");\nint a = culprit;'
    (result, log), _ = client("compilation", source, "-D", "SIX=6", COCL_DEVICE="abacus")
    assert result == "NVRTC_ERROR_COMPILATION"
    assert log.startswith("mine.cu:3:9: error:") and "culprit" in log


def test_a_source_needs_no_c_library(client):
    source = """
        typedef long long int64_t;
        typedef unsigned long long uint64_t;
        __global__ void add(uint64_t *sum, int64_t n) { assert(n); atomicAdd(sum, uint64_t(n)); }"""
    assert client("compilation", source)[0] == ["NVRTC_SUCCESS", ""]


@pytest.mark.skipif(not Path("/etc/OpenCL/vendors/pocl.icd").exists(), reason="PoCL is missing")
def test_the_current_context_selects_the_device(client):
    seen, _ = client("two_devices", COCL_DEVICE="Portable", POCL_DEVICES="pthread pthread")
    assert seen == [1, 0, "CUDA_SUCCESS", "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED", "CUDA_SUCCESS"]


@pytest.mark.parametrize("option", ["-dlto", "--std=c++99", "--fmad=maybe", "-I"])
def test_a_bad_option_is_named(client, option):
    (result, log), _ = client("compilation", "", option)
    assert result == "NVRTC_ERROR_INVALID_OPTION"
    assert option.rpartition("=")[2] in log


def test_a_missing_clang_is_named(client):
    (result, log), stderr = client("compilation", "", COCL_CLANG="/nonexistent")
    assert result == "NVRTC_ERROR_COMPILATION"
    assert "not a working clang" in log and "not a working clang" in stderr


def test_twins_take_the_same_parameters_and_values():
    for function, parameters in abi.FUNCTIONS.items():
        assert len(parameters) == len(abi.FUNCTIONS[interfaces.implementation(function)])
    twins = {
        "CU_LIMIT_": "cudaLimit",
        "CU_FUNC_CACHE_": "cudaFuncCache",
        "CU_MEMHOSTALLOC_": "cudaHostAlloc",
        "CU_MEMHOSTREGISTER_": "cudaHostRegister",
        "CU_MEM_A": "cudaMemA",
        "CU_STREAM_": "cudaStream",
        "CU_EVENT_": "cudaEvent",
        "CU_OCCUPANCY_": "cudaOccupancy",
        "CU_COMPUTEMODE_": "cudaComputeMode",
        "CU_LAUNCH_ATTRIBUTE_": "cudaLaunchAttribute",
        "CU_RESOURCE_TYPE_": "cudaResourceType",
        "CU_TR_": "cuda",
        "CUDA_ARRAY3D_": "cudaArray",
    }
    values = {name.lower(): value for name, value in abi.CONSTANTS.items()}
    for name, value in abi.CONSTANTS.items():
        for prefix in filter(name.startswith, twins):
            rest = name.removeprefix(prefix).replace("DEVICEMAP", "MAPPED").replace("_", "")
            twin = twins[prefix] + rest.replace("LDST", "LOADSTORE")
            assert values[twin.lower()] == value, name


@pytest.mark.parametrize(
    ("record", "twin"),
    [
        ("CUDA_KERNEL_NODE_PARAMS", "cudaKernelNodeParams"),
        ("CUlaunchAttribute", "cudaLaunchAttribute"),
        ("CUlaunchConfig", "cudaLaunchConfig_st"),
    ],
)
def test_twin_structs_have_one_layout(record, twin):
    own, other = ({at for at, _ in abi.RECORDS[each]["fields"].values()} for each in (record, twin))
    assert own >= other and abi.RECORDS[record]["size"] == abi.RECORDS[twin]["size"]


def test_every_attribute_of_both_apis_has_a_value(client):
    assert client("attributes")[0] == ["CUDA_SUCCESS"]


def test_objects_libraries_and_modules_are_linked(client, module_file, tmp_path):
    (tmp_path / "caller.cu").write_text(
        STORE.replace("7 *", "factor() *").replace("extern", "__device__ int factor();\nextern")
    )
    (tmp_path / "callee.cu").write_text("__device__ int factor() { return 5; }")
    for words in (["-rdc=true", "-ptx", "caller.cu"], ["-rdc=true", "-lib", "callee.cu"]):
        execution.execute(
            [*execution.compiler_command(), *words], execution.BUILD_SECONDS, cwd=tmp_path
        )
    caller, callee, nvidia = (tmp_path / name for name in ("caller.ptx", "a.a", "nvidia.ptx"))
    nvidia.write_text(".version 8.0\n")
    links = [caller, callee], [module_file], [caller], [module_file, caller, callee], [nvidia]
    seen, _ = client("links", *(",".join(map(str, files)) for files in links))
    assert seen[:2] == [30, 42]
    reasons = "factor", "more than one input defines store", "NVIDIA's PTX"
    assert all(reason in log for reason, log in zip(reasons, seen[2:], strict=True)), seen
