"""A planned transform, and how it runs.

Data that is not a packed array of float or double, in a place that suits the library, is gathered
into scratch memory, transformed there, and scattered.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cocl.runtime import transfers
from cocl.runtime.backend import Backend
from cocl.runtime.capabilities import Kind
from cocl.runtime.errors import require
from cocl.runtime.libraries.cufft import Status, pocketfft, stockham, vkfft
from cocl.runtime.libraries.cufft.problems import Problem
from cocl.runtime.libraries.scratch import scratch
from cocl.runtime.libraries.strided import Element, Layout, rearrange
from cocl.runtime.streams import Scheduler, Stream

_MOST_ELEMENTS = 2**31 - 1

_Application = stockham.Application | vkfft.Application


class Embedding(NamedTuple):
    """One side of cuFFT's advanced layout."""

    storage: tuple[int, ...]
    stride: int
    distance: int


class Transform:
    def __init__(
        self,
        batch: int,
        lengths: tuple[int, ...],
        elements: tuple[Element, Element],
        embeddings: Sequence[Embedding | None] = (None, None),
    ) -> None:
        """`elements` and `embeddings` are the input's and the output's."""
        require(min(batch, *lengths) > 0, "a size is not positive", Status.INVALID_SIZE)
        count = batch * math.prod(lengths)
        require(count <= _MOST_ELEMENTS, "there are 2^31 elements or more", Status.NOT_SUPPORTED)
        self.elements = elements
        self.is_real = not all(each.is_complex for each in elements)
        self._batch, self._lengths = batch, lengths
        self._applications: dict[tuple[Scheduler, Problem], _Application] = {}

        scalar = "double" if elements[0].scalar == "double" else "float"
        computed = [replace(each, scalar=scalar) for each in elements]
        if lengths[-1] == 1:  # a real array is its own spectrum along such an axis
            computed = [Element(scalar, is_complex=True)] * 2
        axes = tuple(each for each in lengths if each > 1)
        is_real = self.is_real and lengths[-1] > 1

        # These lists are indexed by whether the transform is in place.
        self._problems = [
            Problem(batch, axes, is_real, scalar == "double", p) for p in (False, True)
        ]
        self._suits_stockham = stockham.suits(self._problems[0])
        packed = [[self._basic(each, padded) for each in computed] for padded in (False, True)]
        self._given = [
            [
                self._advanced(element, embedding) if embedding else self._basic(element, padded)
                for element, embedding in zip(elements, embeddings, strict=True)
            ]
            for padded in (False, True)
        ]
        self._is_packed = [bool(axes) and a == b for a, b in zip(self._given, packed, strict=True)]
        self._staged = packed[True]

    def _shape(self, element: Element) -> tuple[int, ...]:
        *outer, last = self._lengths
        return self._batch, *outer, last // 2 + 1 if self.is_real and element.is_complex else last

    def _basic(self, element: Element, is_padded: bool) -> Layout:
        shape = self._shape(element)
        row = shape[-1] // 2 * 2 + 2 if is_padded and not element.is_complex else shape[-1]
        return Layout.embedded(element, shape, (*shape[1:-1], row))

    def _advanced(self, element: Element, embedding: Embedding) -> Layout:
        shape, (storage, stride, distance) = self._shape(element), embedding
        fits = all(room >= length for room, length in zip(storage[1:], shape[2:], strict=True))
        require(fits, "an embedding is smaller than the transform", Status.INVALID_SIZE)
        require(stride > 0 and (distance >= 0 or shape[0] == 1), "a stride or distance is invalid")
        return Layout.embedded(element, shape, storage, stride, distance)

    def check_device(self, backend: Backend) -> None:
        has_type = backend.capabilities.fp64 or self.elements[0].scalar != "double"
        require(has_type, f"{backend.capabilities} lacks double precision", Status.NOT_SUPPORTED)
        if self._uses_vkfft(backend):
            vkfft.package()

    def _uses_vkfft(self, backend: Backend) -> bool:
        return backend.capabilities.kind is not Kind.CPU and not self._suits_stockham

    def _is_aligned(self, stream: Stream, address: int) -> bool:
        if self._uses_vkfft(stream.scheduler.backend):
            return vkfft.misalignment(stream, address) == 0
        return all(address % each.size == 0 for each in self.elements)

    def run(self, stream: Stream, source: int, target: int, *, is_inverse: bool) -> None:
        is_in_place, backend = source == target, stream.scheduler.backend
        given = self._given[is_in_place]
        _check(stream, source, given[0])
        _check(stream, target, given[1])
        is_aligned = self._is_aligned(stream, source) and self._is_aligned(stream, target)
        if self._is_packed[is_in_place] and is_aligned:
            self._solve(stream, source, target, is_inverse)
            return
        gathered, transformed = self._staged
        size = max(gathered.span, transformed.span) + backend.capabilities.buffer_alignment
        with scratch(stream, size) as start:
            staged = start + (vkfft.misalignment(stream, start) or 0)
            rearrange(stream, staged, gathered, source, given[0])
            self._solve(stream, staged, staged, is_inverse)
            rearrange(stream, target, given[1], staged, transformed)

    def _solve(self, stream: Stream, source: int, target: int, is_inverse: bool) -> None:
        key = scheduler, problem = stream.scheduler, self._problems[source == target]
        if not problem.lengths:  # every length is 1, and so the data was staged
            return
        if scheduler.backend.capabilities.kind is Kind.CPU:
            pocketfft.run(problem, stream, source, target, is_inverse)
            return
        if key not in self._applications:
            self._applications[key] = (
                stockham.Application(problem)
                if self._suits_stockham
                else vkfft.Application.of(scheduler.backend, problem)
            )
        self._applications[key].run(stream, source, target, is_inverse)


def _check(stream: Stream, address: int, layout: Layout) -> None:
    rows = transfers.rows(stream.scheduler.memory, address, layout.span)
    require(rows.allocation, "the data is not in device memory")
    require(address % layout.element.size == 0, "the data is not aligned to its elements")
