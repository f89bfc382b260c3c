"""From CUDA source to LLVM IR, with clang.

clang reads a source twice: the device pass yields the bitcode that the pipeline translates, and the
host pass yields the code that registers and launches the kernels.
"""

from cocl.transpiler.frontend.flags import Flags
from cocl.transpiler.frontend.unit import TranslationUnit, device_bitcode

__all__ = ["Flags", "TranslationUnit", "device_bitcode"]
