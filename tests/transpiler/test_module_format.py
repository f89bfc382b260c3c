import tracemalloc

import pytest
from fuzz.targets import MANIFEST
from sources import bitcode

from cocl.runtime import module_format
from cocl.runtime.module_format import Content, FormatError
from cocl.transpiler.pipeline import translate

SOURCE = """
__constant__ double scale = 2;
__device__ int table[3] = {1, 2, 3}, *last = table + 2;
__global__ void __launch_bounds__(64, 2) k(int2 pair, char *out) {
    *out = __shfl_sync(~0u, *last * scale, pair.y);
}
"""
EMPTY = module_format.encode(module_format.Module())


def altered(old, new):
    return module_format.pack(Content.MODULE, MANIFEST.replace(old, new))


def test_a_module_survives_its_encoding(tmp_path):
    module = translate(bitcode(tmp_path, SOURCE))
    assert module.segment.relocations and module.kernels[0].features
    assert module_format.decode(module_format.encode(module) + b"what follows") == module


def test_version_1_is_still_read():
    manifest = b"""{"segment": {"size": 0, "constant_size": 0, "image": "", "relocations": [],
        "variables": []}, "kernels": [{"name": "_Z1kv", "display_name": "k", "entry": "k_kernel",
        "parameters": [], "arguments": [{"name": "cocl_heap", "role": "heap", "parameter": null}],
        "sources": {"uniform": "text"}, "features": ["fp64"], "shared_size": 0, "private_size": 0,
        "max_threads": null, "min_blocks": null, "fast_math": false}]}"""
    container = module_format.pack(Content.MODULE, manifest)
    (kernel,) = module_format.decode(container[:8] + b"\x01" + container[9:]).kernels
    assert (kernel.name, kernel.sources, kernel.address) == ("_Z1kv", {"uniform": "text"}, 0)


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"\x7fELF" + bytes(60), "not device code from cocl"),
        (EMPTY[:12], "truncated"),
        (EMPTY[:-1], "truncated"),
        (EMPTY[:-1] + bytes([EMPTY[-1] ^ 1]), "checksum"),
        (EMPTY[:8] + b"\x63" + EMPTY[9:], "format version 99"),
        (module_format.pack(Content.RELOCATABLE, b"{}"), "not of the kind 'module'"),
        (module_format.pack(Content.MODULE, b'{"kernels": 1}'), "malformed"),
        (EMPTY[:8] + b"\x00" + EMPTY[9:], "header is not valid"),
        (EMPTY[:10] + b"\x07" + EMPTY[11:], "header is not valid"),
        (EMPTY[:23] + b"\x01" + EMPTY[24:], "header is not valid"),
        (module_format.to_text(EMPTY)[:-9], "truncated"),
        (module_format.pack(Content.MODULE, b"[" * 100_000), "malformed"),
        (altered(b'"size": 16', b'"size": "16"'), "'16' is no valid int"),
        (altered(b'"size": 16', b'"size": -16'), "-16 is no valid int"),
        (altered(b"[8]", b"[9]"), "outside"),
        (altered(b'"offset": 0', b'"offset": 13'), "outside"),
        (altered(b'"alignment": 4', b'"alignment": 0'), "lacks a source or an alignment"),
        (altered(b'"parameter": 0', b'"parameter": 1'), "names a wrong parameter"),
        (altered(b'"entry"', b'"exit"'), "a Kernel has the fields"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_damage_is_named(data, fault):
    with pytest.raises(FormatError, match=fault):
        module_format.decode(data)


def test_a_payload_is_not_inflated_beyond_the_limit(monkeypatch):
    bomb = module_format.pack(Content.MODULE, bytes(2**24))
    monkeypatch.setattr(module_format, "MOST_BYTES", 2**16)
    tracemalloc.start()
    with pytest.raises(FormatError, match="exceeds the limit"):
        module_format.decode(bomb)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2**20
    with pytest.raises(FormatError, match="exceeds the limit"):
        module_format.pack(Content.MODULE, bytes(2**17))
