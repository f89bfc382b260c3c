"""The descriptors of networks and of sequences, and the queries about weights."""

import dataclasses
from enum import StrEnum
from typing import NamedTuple

from cocl.runtime import abi
from cocl.runtime.abi import HOST, Out
from cocl.runtime.c_values import read_array
from cocl.runtime.errors import require
from cocl.runtime.libraries.cudnn import support
from cocl.runtime.libraries.cudnn.classic.descriptors import (
    Descriptor,
    Nans,
    TensorDescriptor,
    answer,
    answer_each,
)
from cocl.runtime.libraries.cudnn.classic.dropout import DropoutDescriptor
from cocl.runtime.libraries.cudnn.engine.tensors import MAX_ELEMENTS, DataType, Layout
from cocl.runtime.libraries.cudnn.handles import Handle
from cocl.runtime.libraries.cudnn.rnn.network import Biases, Cell, Directions, Input, Network
from cocl.runtime.libraries.cudnn.rnn.passes import Clip
from cocl.runtime.libraries.cudnn.rnn.sequences import Order, Sequences

_MOST_LAYERS = 1 << 16


class ClipMode(StrEnum):
    NONE = "CUDNN_RNN_CLIP_NONE"
    MINMAX = "CUDNN_RNN_CLIP_MINMAX"


class _Hints(NamedTuple):
    """Settings that change no result."""

    algorithm: str
    precision: DataType
    math: str
    flags: int


class RNNDescriptor(Descriptor[Network]):
    hints: _Hints
    dropout: DropoutDescriptor | None = None
    clipping = ClipMode.NONE, Nans.KEPT, -float("inf"), float("inf")

    @property
    def clip(self) -> Clip:
        mode, nans, least, greatest = self.clipping
        return Clip(least, greatest, nans is Nans.DROPPED) if mode is ClipMode.MINMAX else Clip()


class RNNDataDescriptor(Descriptor[Sequences]):
    pass


def cudnnSetRNNDescriptor_v8(
    rnn: RNNDescriptor, algorithm: str, cell: Cell, biases: Biases, directions: Directions,
    input: Input, type: DataType, precision: DataType, math: str, input_size: int,
    hidden_size: int, output_size: int, layers: int, dropout: DropoutDescriptor | None, flags: int,
) -> None:  # fmt: skip
    require(algorithm not in ("", "CUDNN_RNN_ALGO_COUNT"), "algo is unknown")
    require(math, "mathType is unknown")
    abi.check_flags(flags, "CUDNN_RNN_PADDED_IO_ENABLED")
    require(min(input_size, hidden_size, output_size, layers) > 0, "a size is not positive")
    support(layers <= _MOST_LAYERS, f"there are more than {_MOST_LAYERS} layers")
    support(output_size <= hidden_size, "projSize exceeds hiddenSize")
    require(input is Input.LINEAR or input_size == hidden_size, "inputSize is not hiddenSize")
    support(type.is_real, f"dataType is {type}")
    network = Network(
        cell, biases, directions, input, type, input_size, hidden_size, output_size, layers
    )
    support(cell is Cell.LSTM or not network.is_projected, "projSize is for an LSTM alone")
    support(network.weight_count <= MAX_ELEMENTS, "there are 2^31 weights or more")
    support(precision in (type, network.real), f"mathPrec does not suit {type}")
    rnn.held, rnn.dropout, rnn.hints = network, dropout, _Hints(algorithm, precision, math, flags)


def cudnnGetRNNDescriptor_v8(
    rnn: RNNDescriptor, algorithm: Out | None, cell: Out | None, biases: Out | None,
    directions: Out | None, input: Out | None, type: Out | None, precision: Out | None,
    math: Out | None, input_size: Out | None, hidden_size: Out | None, output_size: Out | None,
    layers: Out | None, dropout: Out | None, flags: Out | None,
) -> None:  # fmt: skip
    outs = cell, biases, directions, input, type, input_size, hidden_size, output_size, layers
    answer_each(outs, dataclasses.astuple(rnn.value))
    answer_each((algorithm, precision, math, flags), rnn.hints)
    answer((dropout, rnn.dropout.handle if rnn.dropout else 0))


def cudnnRNNSetClip_v8(
    rnn: RNNDescriptor, mode: ClipMode, nans: Nans, least: float, greatest: float
) -> None:
    require(least <= greatest, "lclip is not at most rclip")
    rnn.clipping = mode, nans, least, greatest


def cudnnRNNSetClip_v9(rnn: RNNDescriptor, mode: ClipMode, least: float, greatest: float) -> None:
    cudnnRNNSetClip_v8(rnn, mode, Nans.KEPT, least, greatest)


def cudnnRNNGetClip_v8(
    rnn: RNNDescriptor, mode: Out | None, nans: Out | None, least: Out | None, greatest: Out | None
) -> None:
    answer_each((mode, nans, least, greatest), rnn.clipping)


def cudnnRNNGetClip_v9(
    rnn: RNNDescriptor, mode: Out | None, least: Out | None, greatest: Out | None
) -> None:
    cudnnRNNGetClip_v8(rnn, mode, None, least, greatest)


def cudnnBuildRNNDynamic(handle: Handle, rnn: RNNDescriptor, batch: int) -> None:
    """Kernels are built when they first run, and serve every batch."""
    require(rnn.value and batch > 0, "miniBatch is not positive")


def cudnnSetRNNDataDescriptor(
    data: RNNDataDescriptor, type: DataType, order: Order, capacity: int, batch: int, width: int,
    lengths: int, fill: int,
) -> None:  # fmt: skip
    require(min(capacity, batch, width) > 0, "a size is not positive")
    support(type.is_real, f"dataType is {type}")
    support(capacity * batch * width <= MAX_ELEMENTS, "there are 2^31 elements or more")
    each = read_array("i", lengths, batch)
    require(0 <= min(each) <= max(each) <= capacity, "seqLengthArray is not within maxSeqLength")
    is_sorted = list(each) == sorted(each, reverse=True)
    require(order is not Order.PACKED or is_sorted, "seqLengthArray is not in descending order")
    element = bytes(HOST[fill : fill + type.size] if fill else type.size)
    data.held = Sequences(type, order, capacity, each, width, element)


def cudnnGetRNNDataDescriptor(
    data: RNNDataDescriptor, type: Out | None, order: Out | None, capacity: Out | None,
    batch: Out | None, width: Out | None, room: int, lengths: Out | None, fill: Out | None,
) -> None:  # fmt: skip
    held = data.value
    require(room >= held.batch if lengths else room == 0, "arrayLengthRequested is wrong")
    values = held.type, held.order, held.capacity, held.batch, held.width
    answer_each((type, order, capacity, batch, width), values)
    answer((lengths, held.lengths), capacity=room)
    if fill:
        fill.write(held.fill)


def cudnnGetRNNWeightSpaceSize(handle: Handle, rnn: RNNDescriptor, size: Out) -> None:
    size.set(rnn.value.weight_bytes)


def cudnnGetRNNWeightParams(
    handle: Handle, rnn: RNNDescriptor, pseudo_layer: int, size: int, space: int, number: int,
    matrix: TensorDescriptor | None, matrix_address: Out | None,
    bias: TensorDescriptor | None, bias_address: Out | None,
) -> None:  # fmt: skip
    """A parameter that does not exist has the address 0 and no dimensions."""
    network = rnn.value
    layer, direction = divmod(pseudo_layer, network.directions)
    side, gate = divmod(number, network.gates)
    require(0 <= layer < network.layers, f"pseudoLayer is {pseudo_layer}")
    require(
        0 <= number < 2 * network.gates + (network.cell is Cell.LSTM), f"linLayerID is {number}"
    )
    require(size >= network.weight_bytes, f"weightSpaceSize is less than {network.weight_bytes}")
    weights = network.weights[layer]
    rows = network.hidden_size if side < 2 else network.output_size
    parts = weights[side], (weights.input_bias, weights.recurrent_bias, None)[side]
    for part, descriptor, address in zip(
        parts, (matrix, bias), (matrix_address, bias_address), strict=True
    ):
        layout, place = Layout(network.type, (), ()), 0
        if part and part.size:
            layout = Layout.packed(network.type, (1, rows, part.columns))
            start = part.start + direction * part.step + gate * layout.elements
            place = space + start * network.type.size
        answer((address, place))
        if descriptor:
            descriptor.held = layout


ENTRY_POINTS = RNNDescriptor.entry_points() | RNNDataDescriptor.entry_points()
