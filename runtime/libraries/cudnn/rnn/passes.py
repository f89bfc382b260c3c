"""The three passes through a network. They queue work on arguments that have been checked."""

import functools
import struct
from collections.abc import Callable
from typing import NamedTuple

from cocl.runtime.capabilities import Capabilities
from cocl.runtime.libraries import strided
from cocl.runtime.libraries.cudnn.classic.dropout import Dropout
from cocl.runtime.libraries.cudnn.engine.program import Program
from cocl.runtime.libraries.cudnn.engine.tensors import DataType, Layout, Tensor
from cocl.runtime.libraries.cudnn.operators import dropout
from cocl.runtime.libraries.cudnn.rnn import steps
from cocl.runtime.libraries.cudnn.rnn.network import Cell, Network, Weight
from cocl.runtime.libraries.cudnn.rnn.sequences import Sequences
from cocl.runtime.libraries.cudnn.rnn.spaces import Spaces
from cocl.runtime.libraries.cudnn.rnn.steps import Stage
from cocl.runtime.libraries.gemm.product import multiply
from cocl.runtime.libraries.host import upload
from cocl.runtime.libraries.matrices import Matrix
from cocl.runtime.libraries.numbers import Scalar, Type
from cocl.runtime.streams import Stream


class Clip(NamedTuple):
    least: float = -float("inf")
    greatest: float = float("inf")
    drops_nans: bool = False


class States(NamedTuple):
    """The caller's arrays of [layer][direction][sequence][unit]. Either may be null."""

    hidden: int
    cells: int


class _Array(NamedTuple):
    address: int
    type: DataType
    strides: tuple[int, ...]


class Pass:
    """Keep the object until its work has ended."""

    def __init__(
        self, stream: Stream, network: Network, x: Sequences, y: Sequences, spaces: Spaces,
        clip: Clip, dropout: Dropout | None,
    ) -> None:  # fmt: skip
        self._stream, self._network, self._x, self._y, self._spaces = stream, network, x, y, spaces
        self._clip, self._dropout = clip, dropout
        self._type = Type.DOUBLE if network.real is DataType.DOUBLE else Type.FLOAT
        self._vectors = x.steps * x.batch
        self._constants = upload(stream, struct.pack(self._type.code, 1) + x.table)
        self._one = self._constants.address
        self._table = self._one + self._type.size

    def forward(self, x: int, y: int, first: States, last: States, weights: int) -> None:
        network, spaces = self._network, self._spaces
        weights = self._widened(weights)
        self._x.gather(self._stream, self._table, spaces.layers[0].inputs, x)
        outputs = [each.inputs for each in spaces.layers[1:]] + [spaces.sequence]
        for index, (layer, parts) in enumerate(zip(spaces.layers, network.weights, strict=True)):
            self._drop(index, layer.inputs, draws=True)
            inputs, width = layer.inputs, network.width(index)
            if parts.input.size:
                matrix = self._weight(weights, parts.input).transposed()
                gates = self._rows(layer.gates, network.gates_size)
                shared = self._rows(inputs, width)._replace(batch_step=0)
                self._multiply(self._vectors, network.gates_size, width, shared, matrix, gates)
            else:
                shape = network.directions, self._vectors, network.gates, width
                self._copy(
                    shape, self._packed(layer.gates, shape), self._real(inputs, 0, width, 0, 1)
                )

            self._move_states(index, first, (layer.hidden, layer.cells), "first", inward=True)
            stages = [(Stage.FORWARD, parts.recurrent), (Stage.PROJECT, parts.projection)]
            launchers = [
                self._launcher(index, stage, self._weight(weights, part), outputs[index], weights)
                for stage, part in stages
                if part.size
            ]
            for step in range(self._x.steps):
                for launch in launchers:
                    launch(step)
            self._move_states(index, last, (layer.hidden, layer.cells), "last", inward=False)
        self._y.scatter(self._stream, self._table, spaces.sequence, y)

    def backward_data(self, dy: int, dx: int, last: States, first: States, weights: int) -> None:
        """The states are gradients too."""
        network, spaces = self._network, self._spaces
        weights, carried = self._widened(weights), (spaces.carried_hidden, spaces.carried_cells)
        self._y.gather(self._stream, self._table, spaces.sequence, dy)
        for index in reversed(range(network.layers)):
            parts = network.weights[index]
            self._move_states(index, last, carried, "only", inward=True)
            stages = [
                (Stage.BACKWARD, parts.recurrent, spaces.transposed_recurrent),
                (Stage.UNPROJECT, parts.projection, spaces.transposed_projection),
            ]
            launchers = [
                self._launcher(
                    index, stage, self._transpose(weights, part, room), spaces.sequence, weights
                )
                for stage, part, room in stages
                if part.size
            ]
            for step in reversed(range(self._x.steps)):
                for launch in launchers:
                    launch(step)
            launchers[0](-1)
            self._move_states(index, first, carried, "only", inward=False)
            self._differentiate_inputs(index, weights)
            self._drop(index, spaces.sequence, draws=False)
        self._x.scatter(self._stream, self._table, spaces.sequence, dx)

    def _differentiate_inputs(self, index: int, weights: int) -> None:
        """Add up what the gates of both directions give."""
        network, target = self._network, self._spaces.sequence
        part, width = network.weights[index].input, network.width(index)
        for direction in range(network.directions):
            start = direction * self._vectors * network.gates_size
            gates = self._at(self._spaces.layers[index].gate_gradients, start)
            if part.size:
                matrix = self._weight(self._at(weights, direction * part.step), part)
                operands = self._rows(gates, part.rows), matrix, self._rows(target, width)
                self._multiply(
                    self._vectors, width, part.rows, *operands, adds=direction > 0, batches=1
                )
                continue
            shape = self._vectors, width
            for gate in range(network.gates):
                source = self._real(self._at(gates, gate * width), network.gates_size, 1)
                self._copy(shape, self._packed(target, shape), source, adds=direction + gate > 0)

    def backward_weights(self, gradients: int) -> None:
        """Add to the gradients."""
        network, spaces, batch = self._network, self._spaces, self._x.batch
        shape, is_narrow = (network.weight_count,), network.type is not network.real
        sums = spaces.weights if is_narrow else gradients
        if is_narrow:
            self._copy(shape, self._real(sums, 1), _Array(gradients, network.type, (1,)))
        ones = Matrix(self._type, self._one, 0, is_row_major=True)
        for index, (layer, parts) in enumerate(zip(spaces.layers, network.weights, strict=True)):
            inputs = self._rows(layer.inputs, network.width(index))._replace(batch_step=0)
            earlier = self._rows(layer.hidden, network.output_size, self._vectors + 2 * batch)
            unprojected = self._rows(layer.unprojected, network.hidden_size)
            for part, outputs, factors in (
                (parts.input, layer.gate_gradients, inputs),
                (parts.recurrent, layer.recurrent_gradients, earlier),
                (parts.projection, layer.projected_gradients, unprojected),
                (parts.input_bias, layer.gate_gradients, ones),
                (parts.recurrent_bias, layer.recurrent_gradients, ones),
            ):
                left, target = self._rows(outputs, part.rows).transposed(), self._weight(sums, part)
                self._multiply(
                    part.rows, part.columns, self._vectors, left, factors, target, adds=True
                )
        if is_narrow:
            self._copy(shape, _Array(gradients, network.type, (1,)), self._real(sums, 1))

    # Steps

    def _launcher(
        self, index: int, stage: Stage, matrix: Matrix, sequence: int, weights: int
    ) -> Callable[[int], None]:
        network, spaces, x = self._network, self._spaces, self._x
        _, _, *arrays = spaces.layers[index]
        *_, first_bias, second_bias = network.weights[index]
        biases = (
            self._at(weights, each.start) * each.columns for each in (first_bias, second_bias)
        )
        job = struct.pack(
            f"14Q8i2{self._type.code}",
            *(*arrays, spaces.carried_hidden, spaces.carried_cells, sequence, self._table),
            *(matrix.address, *biases, matrix.batch_step, first_bias.step, x.steps, x.batch),
            *(network.hidden_size, network.output_size, network.directions, self._clip.drops_nans),
            *self._clip[:2],
        )
        steps_in_bytes = (matrix.pitch | matrix.batch_step) * self._type.size
        is_aligned = (matrix.address | spaces.layers[index].hidden | steps_in_bytes) % 16 == 0
        return steps.launcher(self._stream, network, x.batch, stage, job, is_aligned=is_aligned)

    def _move_states(
        self, index: int, theirs: States, ours: tuple[int, int], slot: str, *, inward: bool
    ) -> None:
        """Copy a layer's states in or out. Our arrays have "only" one, or a "first" and "last"."""
        network, count = self._network, self._x.steps
        start, step = {"only": (0, 1), "first": (0, 2 * count + 1), "last": (count, 1)}[slot]
        widths = [network.output_size] + [network.hidden_size] * (network.cell is Cell.LSTM)
        for width, outside, inside in zip(widths, theirs, ours, strict=False):
            size = self._x.batch * width
            offset = index * network.directions * size * network.type.size
            outer = _Array(outside and outside + offset, network.type, (size, 1))
            inner = self._real(self._at(inside, start * size), step * size, 1)
            if inward:
                self._copy((network.directions, size), inner, outer)
            elif outside:
                self._copy((network.directions, size), outer, inner)

    def _drop(self, index: int, address: int, *, draws: bool) -> None:
        """In runs of a power of two of steps, as kernels are built for each size."""
        if not (index and self._dropout):
            return
        device, steps = self._stream.scheduler.backend.capabilities, self._x.steps
        size, mask = (
            self._x.batch * self._network.width(index),
            self._spaces.layers[index].dropout_mask,
        )
        for run in (1 << bit for bit in range(steps.bit_length()) if steps >> bit & 1):
            layout, start = Layout.packed(self._network.real, [run * size]), steps % run * size
            places = {"values": self._at(address, start), "mask": mask + start}
            _dropping(device, self._dropout, layout, draws).run(self._stream, places)

    # Weights

    def _widened(self, weights: int) -> int:
        network, room = self._network, self._spaces.weights
        if network.type is network.real:
            return weights
        self._copy(
            (network.weight_count,), self._real(room, 1), _Array(weights, network.type, (1,))
        )
        return room

    def _weight(self, weights: int, part: Weight) -> Matrix:
        address = self._at(weights, part.start)
        return Matrix(self._type, address, part.columns, part.step, is_row_major=True)

    def _transpose(self, weights: int, part: Weight, room: int) -> Matrix:
        shape = self._network.directions, part.columns, part.rows
        source = self._real(self._at(weights, part.start), part.step, 1, part.columns)
        self._copy(shape, self._packed(room, shape), source)
        return self._rows(room, part.rows, part.columns)

    # Arrays

    def _at(self, address: int, index: int) -> int:
        return address + index * self._type.size

    def _real(self, address: int, *strides: int) -> _Array:
        return _Array(address, self._network.real, strides)

    def _packed(self, address: int, shape: tuple[int, ...]) -> _Array:
        return self._real(address, *Layout.packed(self._network.real, shape).strides)

    def _copy(self, shape: tuple[int, ...], to: _Array, of: _Array, *, adds: bool = False) -> None:
        target, source = (
            strided.Layout(strided.Element(each.type.storage), shape, each.strides)
            for each in (to, of)
        )
        strided.rearrange(self._stream, to.address, target, of.address, source, adds=adds)

    def _rows(self, address: int, width: int, count: int = 0) -> Matrix:
        """A matrix for each direction, `count` rows apart: by default, a row for each vector."""
        step = (count or self._vectors) * width
        return Matrix(self._type, address, width, step, is_row_major=True)

    def _multiply(
        self, m: int, n: int, k: int, a: Matrix, b: Matrix, c: Matrix,
        *, adds: bool = False, batches: int = 0,
    ) -> None:  # fmt: skip
        """By default, for each direction."""
        one, beta = Scalar.of(self._type, 1), Scalar.of(self._type, adds)
        multiply(self._stream, m, n, k, batches or self._network.directions, one, a, b, beta, c, c)


@functools.lru_cache(maxsize=256)
def _dropping(device: Capabilities, settings: Dropout, layout: Layout, draws: bool) -> Program:
    program = Program(device)
    values, mask = Tensor("values", layout), Tensor("mask", dropout.mask_layout(layout))
    if draws:
        settings.draw(program, mask)
    dropout.apply(program, settings.probability, mask, values, values)
    return program
