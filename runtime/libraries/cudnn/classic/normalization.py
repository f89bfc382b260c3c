"""Batch normalisation and local response normalisation."""

from dataclasses import astuple
from enum import StrEnum

from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.errors import CudaError, require
from cocl.runtime.libraries.cudnn import Status, support
from cocl.runtime.libraries.cudnn.classic.activation import Activation, ActivationDescriptor, Mode
from cocl.runtime.libraries.cudnn.classic.calls import (
    Operator,
    Pointer,
    Workspace,
    present,
    require_reals,
)
from cocl.runtime.libraries.cudnn.classic.descriptors import (
    Descriptor,
    TensorDescriptor,
    answer_each,
)
from cocl.runtime.libraries.cudnn.engine.expressions import Expression, Place, Scalar, axes
from cocl.runtime.libraries.cudnn.engine.program import Program
from cocl.runtime.libraries.cudnn.engine.tensors import DataType, Layout, Output, Tensor
from cocl.runtime.libraries.cudnn.handles import Handle
from cocl.runtime.libraries.cudnn.operators.normalization import (
    LocalResponse,
    Running,
    Statistics,
    inverse_deviation,
    measure,
)


class Scope(StrEnum):
    PER_ACTIVATION = "CUDNN_BATCHNORM_PER_ACTIVATION"
    SPATIAL = "CUDNN_BATCHNORM_SPATIAL"
    SPATIAL_PERSISTENT = "CUDNN_BATCHNORM_SPATIAL_PERSISTENT"

    def derive(self, x: Layout) -> Layout:
        """The layout of the scale, the bias and the statistics."""
        require(len(x.shape) >= 2, "x has no channels")
        _, channels, *space = x.shape
        shape = [1, channels, *(size if self is Scope.PER_ACTIVATION else 1 for size in space)]
        return Layout.packed(DataType.holding(x.type.kind), shape)

    def check(self, x: Tensor, parameters: TensorDescriptor) -> Layout:
        given, due = parameters.value, self.derive(x.layout)
        require(given[:2] == due[:2], f"bnDesc must have the type {due.type} and shape {due.shape}")
        return given


class Fusion(StrEnum):
    NONE = "CUDNN_BATCHNORM_OPS_BN"
    ACTIVATION = "CUDNN_BATCHNORM_OPS_BN_ACTIVATION"
    ADD_ACTIVATION = "CUDNN_BATCHNORM_OPS_BN_ADD_ACTIVATION"

    def activation(self, descriptor: ActivationDescriptor | None) -> Activation:
        if self is Fusion.NONE:
            return Activation(Mode.IDENTITY)
        activation = present(descriptor, "activationDesc").value
        support(activation.mode is Mode.RELU, f"{activation.mode} cannot be fused")
        return activation


def cudnnDeriveBNTensorDescriptor(
    parameters: TensorDescriptor, x: TensorDescriptor, scope: Scope
) -> None:
    parameters.held = scope.derive(x.value)


@Operator
def cudnnBatchNormalizationForwardInference(
    program: Program, scope: Scope, alpha: Scalar, beta: Scalar, x: Tensor, y: Tensor,
    parameters: TensorDescriptor, scale: Pointer, bias: Pointer, mean: Pointer, variance: Pointer,
    epsilon: float,
) -> None:  # fmt: skip
    require_reals(x, y)
    _check_epsilon(epsilon)
    layout = scope.check(x, parameters)

    def inverse(place: Place) -> Expression:
        return inverse_deviation(variance.to(layout)(place), epsilon)

    statistics = Statistics(x, layout.shape, mean.to(layout), inverse)
    statistics.normalize(program, scale.to(layout), bias.to(layout), Output.blended(y, alpha, beta))


@Operator
def cudnnBatchNormalizationForwardTrainingEx(
    program: Program, scope: Scope, fusion: Fusion, alpha: Scalar, beta: Scalar,
    x: Tensor, z: Tensor | None, y: Tensor, parameters: TensorDescriptor,
    scale: Pointer, bias: Pointer, factor: Scalar,
    running_mean: Pointer | None, running_variance: Pointer | None, epsilon: float,
    saved_mean: Pointer | None, saved_inverse: Pointer | None,
    descriptor: ActivationDescriptor | None, workspace: Workspace, reserve: Workspace,
) -> None:  # fmt: skip
    z = present(z, "z") if fusion is Fusion.ADD_ACTIVATION else None
    require_reals(x, y, z)
    (z or x).require_shape(x.shape)
    _check_epsilon(epsilon)
    layout, activation = scope.check(x, parameters), fusion.activation(descriptor)
    running = [Running(x, x, factor) for x in _pair(running_mean, running_variance, layout)]
    saved = _pair(saved_mean, saved_inverse, layout)
    statistics = measure(program, x, layout.shape, epsilon, *saved, running=running)
    output = Output.blended(y, alpha, beta).after(
        lambda place, value: activation.forward(value + z(place) if z else value)
    )
    statistics.normalize(program, scale.to(layout), bias.to(layout), output)


@Operator
def cudnnBatchNormalizationForwardTraining(
    program: Program, scope: Scope, alpha: Scalar, beta: Scalar, x: Tensor, y: Tensor,
    parameters: TensorDescriptor, scale: Pointer, bias: Pointer, factor: Scalar,
    running_mean: Pointer | None, running_variance: Pointer | None, epsilon: float,
    saved_mean: Pointer | None, saved_inverse: Pointer | None,
) -> None:  # fmt: skip
    cudnnBatchNormalizationForwardTrainingEx.plan(
        program, scope, Fusion.NONE, alpha, beta, x, None, y, parameters, scale, bias, factor,
        running_mean, running_variance, epsilon, saved_mean, saved_inverse, None, None, None,
    )  # fmt: skip


@Operator
def cudnnBatchNormalizationBackwardEx(
    program: Program, scope: Scope, fusion: Fusion, alpha: Scalar, beta: Scalar,
    parameter_alpha: Scalar, parameter_beta: Scalar,
    x: Tensor, y: Tensor | None, dy: Tensor, dz: Tensor | None, dx: Tensor,
    parameters: TensorDescriptor, scale: Pointer, bias: Pointer | None,
    dscale: Pointer, dbias: Pointer, epsilon: float,
    saved_mean: Pointer | None, saved_inverse: Pointer | None,
    descriptor: ActivationDescriptor | None, workspace: Workspace, reserve: Workspace,
) -> None:  # fmt: skip
    result = x if fusion is Fusion.NONE else present(y, "y")
    dz = present(dz, "dz") if fusion is Fusion.ADD_ACTIVATION else None
    require_reals(x, result, dy, dz, dx)
    for each in result, dy, dz or x:
        each.require_shape(x.shape)
    _check_epsilon(epsilon)
    layout, activation = scope.check(x, parameters), fusion.activation(descriptor)
    if saved := _pair(saved_mean, saved_inverse, layout):
        statistics = Statistics(x, layout.shape, *saved)
    else:
        statistics = measure(program, x, layout.shape, epsilon)

    def slope(place: Place) -> Expression:
        return activation.backward(result(place), result(place), dy(place))

    if dz:
        place = axes(x.shape)
        program.assign(Output.blended(dz, alpha, beta)(place, slope(place)))
    sums = (Output.blended(x.to(layout), parameter_alpha, parameter_beta) for x in (dscale, dbias))
    statistics.backward(program, slope, scale.to(layout), Output.blended(dx, alpha, beta), *sums)


@Operator
def cudnnBatchNormalizationBackward(
    program: Program, scope: Scope, alpha: Scalar, beta: Scalar,
    parameter_alpha: Scalar, parameter_beta: Scalar, x: Tensor, dy: Tensor, dx: Tensor,
    parameters: TensorDescriptor, scale: Pointer, dscale: Pointer, dbias: Pointer, epsilon: float,
    saved_mean: Pointer | None, saved_inverse: Pointer | None,
) -> None:  # fmt: skip
    cudnnBatchNormalizationBackwardEx.plan(
        program, scope, Fusion.NONE, alpha, beta, parameter_alpha, parameter_beta,
        x, None, dy, None, dx, parameters, scale, None, dscale, dbias, epsilon,
        saved_mean, saved_inverse, None, None, None,
    )  # fmt: skip


def _check_epsilon(epsilon: float) -> None:
    require(epsilon >= 0, f"epsilon is {epsilon}")


def _pair(first: Pointer | None, second: Pointer | None, layout: Layout) -> list[Tensor]:
    given = [each for each in (first, second) if each]
    if len(given) == 1:
        raise CudaError(Status.BAD_PARAM, f"{given[0].name} comes without its partner")
    return [each.to(layout) for each in given]


_Unused = TensorDescriptor | None


def cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
    handle: Handle, scope: Scope, fusion: Fusion, x: TensorDescriptor, z: _Unused, y: _Unused,
    parameters: _Unused, activation: ActivationDescriptor | None, size: Out,
) -> None:  # fmt: skip
    cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, scope, fusion, activation, x, size)


def cudnnGetBatchNormalizationBackwardExWorkspaceSize(
    handle: Handle, scope: Scope, fusion: Fusion, x: TensorDescriptor, y: _Unused, dy: _Unused,
    dz: _Unused, dx: _Unused, parameters: _Unused, activation: ActivationDescriptor | None,
    size: Out,
) -> None:  # fmt: skip
    cudnnGetBatchNormalizationTrainingExReserveSpaceSize(handle, scope, fusion, activation, x, size)


def cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
    handle: Handle, scope: Scope, fusion: Fusion, activation: ActivationDescriptor | None,
    x: TensorDescriptor, size: Out,
) -> None:  # fmt: skip
    require_reals(Tensor("x", x.value))
    fusion.activation(activation)
    size.set(0)


class Neighbours(StrEnum):
    CHANNELS = "CUDNN_LRN_CROSS_CHANNEL_DIM1"


class LRNDescriptor(Descriptor[LocalResponse]):
    held = LocalResponse(5, 1e-4, 0.75, 2.0)


def cudnnSetLRNDescriptor(
    descriptor: LRNDescriptor, size: int, alpha: float, beta: float, k: float
) -> None:
    require(1 <= size <= CONSTANTS["CUDNN_LRN_MAX_N"], f"n is {size}")
    require(k >= 1e-5, f"k is {k}, below CUDNN_LRN_MIN_K")
    require(beta >= 0.01, f"beta is {beta}, below CUDNN_LRN_MIN_BETA")
    descriptor.held = LocalResponse(size, alpha, beta, k)


def cudnnGetLRNDescriptor(
    descriptor: LRNDescriptor, size: Out | None, alpha: Out | None, beta: Out | None, k: Out | None
) -> None:
    answer_each((size, alpha, beta, k), astuple(descriptor.value))


@Operator
def cudnnLRNCrossChannelForward(
    program: Program, descriptor: LRNDescriptor, mode: Neighbours, alpha: Scalar, x: Tensor,
    beta: Scalar, y: Tensor,
) -> None:  # fmt: skip
    require_reals(x, y)
    descriptor.value.forward(program, x, Output.blended(y, alpha, beta))


@Operator
def cudnnLRNCrossChannelBackward(
    program: Program, descriptor: LRNDescriptor, mode: Neighbours, alpha: Scalar, y: Tensor,
    dy: Tensor, x: Tensor, beta: Scalar, dx: Tensor,
) -> None:  # fmt: skip
    require_reals(y, dy, x, dx)
    descriptor.value.backward(program, x, y, dy, Output.blended(dx, alpha, beta))


ENTRY_POINTS = LRNDescriptor.entry_points()
