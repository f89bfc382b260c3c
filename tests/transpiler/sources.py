"""From CUDA text to bitcode, without the command or the host pass."""

from cocl.transpiler.frontend import Flags, device_bitcode


def bitcode(folder, source):
    (folder / "source.cu").write_text(source)
    return [device_bitcode(folder / "source.cu", Flags())]
