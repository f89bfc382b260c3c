"""Transforms on a CPU, by NumPy's pocketfft.

VkFFT's kernels are full of barriers, which CPU drivers get wrong: Intel's turns the same source
into right code, wrong code, or a hang, from one build to the next.
"""

import math

import numpy as np

from cocl.runtime import profiling
from cocl.runtime.libraries import host
from cocl.runtime.libraries.cufft.problems import Problem
from cocl.runtime.streams import Stream


def run(problem: Problem, stream: Stream, source: int, target: int, is_inverse: bool) -> None:
    """The calling thread waits for the stream, and does the work."""
    sides = problem.signal, problem.spectrum
    (shape, dtype), result_side = reversed(sides) if is_inverse else sides
    lengths, axes = problem.lengths, range(1, len(shape))
    forward = np.fft.rfftn if problem.is_real else np.fft.fftn
    inverse = np.fft.irfftn if problem.is_real else np.fft.ifftn

    def transform(on: Stream) -> None:
        data = host.read(on, source, math.prod(shape) * np.dtype(dtype).itemsize)
        values, result = np.frombuffer(data, dtype).reshape(shape), np.zeros(*result_side)
        with np.errstate(all="ignore"), on.work("kernel", profiling.in_call("pocketfft")):
            if is_inverse:
                result[..., : lengths[-1]] = inverse(values, lengths, axes, norm="forward")
            else:
                result[...] = forward(values, lengths, axes)
        host.write(on, target, result.tobytes())

    host.now_or_replayed(stream, transform)
