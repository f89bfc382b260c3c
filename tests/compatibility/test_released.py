"""What programs that were built with an earlier release rely on. Never regenerate these files."""

import gzip
from pathlib import Path

import interface
import numpy as np
import pyopencl as cl
import pytest

from cocl.python import Module
from cocl.runtime import discovery, installation, module_format

HERE = Path(__file__).parent


def test_no_constant_layout_or_function_has_changed_or_gone():
    released = gzip.decompress((HERE / "released.txt.gz").read_bytes()).decode().splitlines()
    library = installation.library_dir() / "libcocl.so.1"
    current = interface.facts(installation.include_dir(), library)
    assert len(released) > 4000
    assert [fact for fact in released if fact not in current] == []


@pytest.mark.parametrize("version", range(1, module_format.VERSION + 1))
def test_a_stored_module_of_each_format_runs(version, device, capfd):
    file = HERE / f"format{version}.ptx"
    assert (
        module_format.HEADER.unpack_from(module_format.from_text(file.read_bytes()))[1] == version
    )
    context = cl.Context([discovery.choose(discovery.list_devices(), device).device])
    module = Module.from_file(file, queue=cl.CommandQueue(context))

    given, out = np.arange(64, dtype=np.int32), np.zeros(64)
    step = np.array((-2, 0.5), np.dtype("i1,f8", align=True))
    module.get_function("mix")(given, out, step, grid=1, block=64, shared=given.nbytes)

    held = (given * np.tile([3, 5], 32))[::-1]
    assert out.tolist() == (held[given ^ 1] * -2 + 0.5).tolist()
    totals = np.frombuffer(module.get_global("totals").get(), np.int32)
    assert totals.tolist() == [55 if version > 1 else 0, 64]
    assert capfd.readouterr().out == f"format {version}\n"
