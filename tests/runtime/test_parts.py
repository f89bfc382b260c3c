"""The parts of the runtime that need no device."""

import inspect
import struct
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cocl.runtime import abi, discovery, interfaces, printing, variants
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.memory import SLAB_SIZE, Pool
from cocl.runtime.module_format import Feature, Kernel
from cocl.runtime.regions import Region, Source


def test_headers_and_python_agree():
    for name, parameters in abi.FUNCTIONS.items():
        function = interfaces.entry_point(interfaces.implementation(name))
        assert len(inspect.signature(function).parameters) == len(parameters), name
    assert set(Status) <= {name for enum in abi.ENUMS.values() for name in enum}
    codes = [abi.CONSTANTS[name] for name in abi.ENUMS["cudaError"]]
    assert len(set(codes)) == len(codes)
    assert max(codes) == abi.CONSTANTS["cudaErrorApiFailureBase"]


def test_every_attribute_names_a_property():
    fields = abi.RECORDS["cudaDeviceProp"]["fields"]
    for attribute in abi.ENUMS["cudaDeviceAttr"]:
        assert abi.COMMENTS[attribute].partition("[")[0] in fields, attribute


class AdjacentRegions(Source):
    next_address = 1 << 20

    def _create(self, size):
        address, self.next_address = self.next_address, self.next_address + size
        return Region(address, size, None, address, lambda: None)


@given(st.lists(st.integers(-50, 3 * SLAB_SIZE) | st.integers(-50, 3000), max_size=80))
def test_pool_blocks_are_aligned_disjoint_and_all_returned(steps):
    source = AdjacentRegions(None, 1 << 40)
    pool, live = Pool(source, threshold=0), []
    for step in steps:
        if step > 0:
            address, region = pool.take(step)
            assert address % 256 == 0
            assert region.address <= address <= region.address + region.size - step
            assert all(address + step <= start or start + size <= address for start, size in live)
            live.append((address, step))
        elif live:
            pool.give(*live.pop(step % len(live)))
    for block in live:
        pool.give(*block)
    assert source.used == pool.used == pool.reserved == 0


def record(kind, *items):
    body = b""
    for item in items:
        if isinstance(item, str):
            body += item.encode().ljust((len(item) + 8) // 8 * 8, b"\0")
        else:
            body += struct.pack("<d" if isinstance(item, float) else "<Q", item)
    return struct.pack("<II", 8 + len(body), kind) + body


@pytest.mark.parametrize(
    ("items", "text"),
    [
        (("%d %u %hhd %lld", 2**32 - 5, 2**32 - 5, 200, 2**64 - 1), "-5 4294967291 -56 -1"),
        (("%*.*f|%-4s|%c", 8, 2, 3.14159, "ab", 65), "    3.14|ab  |A"),
        (("%s%s %#x %p", "12345678", "", 255, 0), "12345678 0xff (nil)"),
        (("100%% %Lg %lf %ls %n %y", 0.5, 1.5, "a"), "100% 0.5 1.500000 a %n %y"),
        (("%*d|", 2**32 - 3, 1), "1  |"),
    ],
)
def test_printf_formats_as_c_does(items, text):
    assert printing.render(record(1, *items)) == (text.encode(), b"")


def test_assertions_go_to_stderr_and_a_gap_ends_the_records():
    data = record(2, "n > 0", "a.cu", "void f(int)", 7, 1, 2, 3, 4, 5, 6) + record(1, "kept")
    assert printing.render(data + bytes(8) + record(1, "lost")) == (
        b"kept",
        b"a.cu:7: void f(int): block: [1,2,3], thread: [4,5,6] Assertion `n > 0` failed.\n",
    )


DEVICES = [
    SimpleNamespace(platform="NVIDIA CUDA", name="NVIDIA H100", kind="GPU"),
    SimpleNamespace(platform="Portable Computing Language", name="cpu-Intel(R) Xeon", kind="CPU"),
    SimpleNamespace(platform="Intel(R) OpenCL", name="Intel(R) Xeon", kind="CPU"),
]


@pytest.mark.parametrize(
    ("wanted", "index"),
    [("", 0), ("2", 2), ("PoCL", 1), ("intel", 2), ("nvidia", 0), ("xeon", 1), ("100", 0)],
)
def test_choice_of_device(wanted, index):
    assert discovery.choose(DEVICES, wanted) is DEVICES[index]


@pytest.mark.parametrize(
    ("devices", "wanted", "words"),
    [(DEVICES, "10", "matches none"), ([], "", r"pip install 'cocl\[standalone\]'")],
)
def test_no_device_says_what_to_do(devices, wanted, words):
    with pytest.raises(PlatformError, match=words) as caught:
        discovery.choose(devices, wanted)
    assert caught.value.status is Status.NO_DEVICE


def kernel(**facts):
    return Kernel("k", "k(double*)", "k", (), (), {}, **facts)


def test_double_on_a_device_without_it_says_what_to_do():
    device = SimpleNamespace(fp64=False, atomics64=True)
    variants.check_features(kernel(features={Feature.ATOMICS64}), device)
    with pytest.raises(PlatformError, match=r"k\(double\*\) uses double precision.*COCL_DEVICE"):
        variants.check_features(kernel(features={Feature.FP64}), device)


@pytest.mark.parametrize(
    ("bounds", "threads", "registers"),
    [((None, None), 1024, 64), ((None, None), 640, 96), ((128, None), 32, 255), ((256, 4), 32, 64)],
)
def test_register_limit(bounds, threads, registers):
    bounded = kernel(max_threads=bounds[0], min_blocks=bounds[1])
    assert variants.register_limit(bounded, threads) == registers
