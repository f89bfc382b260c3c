"""Compile CUDA source, and launch its kernels on NumPy and pyopencl arrays. See docs/python.md."""

# The runtime would load these with settings that suit a C program, such as one thread for BLAS.
import pyopencl  # noqa: F401

from cocl.python.module import Kernel, Module, Variable
from cocl.runtime.errors import CudaError
from cocl.transpiler.errors import CompileError

__all__ = ["CompileError", "CudaError", "Kernel", "Module", "Variable"]
