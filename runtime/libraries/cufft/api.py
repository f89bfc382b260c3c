"""The entry points of cufft.h and cufftXt.h."""

import inspect
import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, Self

from cocl.runtime.abi import CONSTANTS, Out
from cocl.runtime.c_values import read_array
from cocl.runtime.errors import CudaError, require
from cocl.runtime.libraries.cufft import Status
from cocl.runtime.libraries.cufft.transforms import Embedding, Transform
from cocl.runtime.libraries.objects import Context
from cocl.runtime.libraries.scratch import collect
from cocl.runtime.libraries.strided import Element
from cocl.runtime.libraries.versions import Property
from cocl.runtime.state import runtime

_FORWARD, _INVERSE = -1, 1

_LETTERS = {
    "R": Element("float", is_complex=False),
    "C": Element("float", is_complex=True),
    "D": Element("double", is_complex=False),
    "Z": Element("double", is_complex=True),
}
_DATA_TYPES = {
    f"CUDA_{kind}_{name}": Element(scalar, is_complex=kind == "C")
    for name, scalar in {"16F": "f16", "16BF": "bf16", "32F": "float", "64F": "double"}.items()
    for kind in "RC"
}

_numbers = itertools.count(1)
_plans: dict[int, "Plan"] = {}


class Plan(Context):
    """Its handle is an int, too small for those of other objects."""

    transform: Transform | None = None

    def publish(self) -> int:
        self.handle = next(_numbers)
        _plans[self.handle] = self
        return self.handle

    def destroy(self) -> None:
        """Its memory may be as large as its data, so that goes back now if the work has ended."""
        del _plans[self.handle]
        self.transform = None
        if device := runtime.started_device():
            collect(device.scheduler)

    @classmethod
    def from_c(cls, handle: int) -> Self:
        found = _plans.get(handle)
        if not isinstance(found, cls):
            raise CudaError(Status.INVALID_PLAN, f"{handle} is no plan")
        return found

    def make(self, transform: Transform) -> Self:
        transform.check_device(runtime.current().backend)
        self.transform = transform
        return self

    def made(self) -> Transform:
        if self.transform is None:
            raise CudaError(Status.INVALID_PLAN, "the plan has not been made")
        return self.transform


def cufftGetVersion(version: Out) -> None:
    version.set(CONSTANTS["CUFFT_VERSION"])


def cufftGetProperty(part: Property, value: Out) -> None:
    value.set(part.of("CUFFT_VER_"))


def cufftCreate(handle: Out) -> None:
    handle.set(Plan().publish())


def cufftDestroy(plan: Plan) -> None:
    plan.destroy()


def cufftSetStream(plan: Plan, stream: int) -> None:
    plan.set_stream(stream)


def cufftGetSize(plan: Plan, size: Out) -> None:
    size.set(0)


def _without_effect(plan: Plan, setting: int) -> None:
    """No plan needs a work area."""


# The ways to describe a transform


def _elements(type: str) -> tuple[Element, Element]:
    require(type, "the type of transform is unknown", Status.INVALID_TYPE)
    return _LETTERS[type[-3]], _LETTERS[type[-1]]


def _in_1d(nx: int, type: str, batch: int) -> Transform:
    return Transform(batch, (nx,), _elements(type))


def _in_2d(nx: int, ny: int, type: str) -> Transform:
    return Transform(1, (nx, ny), _elements(type))


def _in_3d(nx: int, ny: int, nz: int, type: str) -> Transform:
    return Transform(1, (nx, ny, nz), _elements(type))


def _embedded(
    code: str, rank: int, lengths: int, batch: int, *sides: tuple[Element, int, int, int]
) -> Transform:
    """A side is its element, the address of its embedding, its stride and its distance."""
    require(1 <= rank <= 3, "the rank is not 1, 2 or 3", Status.INVALID_SIZE)
    embeddings = [
        Embedding(read_array(code, at, rank), *rest) if at else None for _, at, *rest in sides
    ]
    return Transform(batch, read_array(code, lengths, rank), (sides[0][0], sides[1][0]), embeddings)


def _many(
    code: str,
    rank: int,
    n: int,
    inembed: int,
    istride: int,
    idist: int,
    onembed: int,
    ostride: int,
    odist: int,
    type: str,
    batch: int,
) -> Transform:
    source, target = _elements(type)
    sides = (source, inembed, istride, idist), (target, onembed, ostride, odist)
    return _embedded(code, rank, n, batch, *sides)


# What to do with a description


def _plan(transform: Transform, handle: Out) -> None:
    handle.set(Plan().make(transform).publish())


def _make(transform: Transform, plan: Plan, size: Out | None) -> None:
    plan.make(transform)
    if size:
        size.set(0)


def _get_size(transform: Transform, plan: Plan, size: Out) -> None:
    size.set(0)


def _estimate(transform: Transform, size: Out) -> None:
    size.set(0)


def _planner(use: Callable[..., None], describe: Callable[..., Transform]) -> Callable[..., None]:
    """An entry point with the parameters of `describe` amid those of `use`, before its `size`."""
    inner = list(inspect.signature(describe).parameters.values())
    _, *outer = inspect.signature(use).parameters.values()
    start = sum(each.name != "size" for each in outer)
    end = start + len(inner)

    def planner(*values: Any) -> None:
        use(describe(*values[start:end]), *values[:start], *values[end:])

    vars(planner)["__signature__"] = inspect.Signature(outer[:start] + inner + outer[start:])
    return planner


def _by_data_types(
    use: Callable[..., None],
    plan: Plan,
    rank: int,
    n: int,
    inembed: int,
    istride: int,
    idist: int,
    input_type: str,
    onembed: int,
    ostride: int,
    odist: int,
    output_type: str,
    batch: int,
    size: Out,
    execution_type: str,
) -> None:
    types = input_type, output_type, execution_type
    require(set(types) <= set(_DATA_TYPES), "a type is not floating-point", Status.INVALID_TYPE)
    source, target, execution = (_DATA_TYPES[each] for each in types)
    is_valid = source.scalar == target.scalar == execution.scalar
    require(
        is_valid and (source.is_complex or target.is_complex),
        "the types do not go together",
        Status.INVALID_TYPE,
    )
    sides = (source, inembed, istride, idist), (target, onembed, ostride, odist)
    use(_embedded("q", rank, n, batch, *sides), plan, size)


# Execution


def cufftXtExec(plan: Plan, source: int, target: int, direction: int) -> None:
    transform = plan.made()
    if transform.is_real:
        direction = _INVERSE if transform.elements[0].is_complex else _FORWARD
    require(direction in (_FORWARD, _INVERSE), "the direction is unknown")
    transform.run(plan.stream, source, target, is_inverse=direction == _INVERSE)


def _execute_complex(type: str, plan: Plan, source: int, target: int, direction: int) -> None:
    require(plan.made().elements == _elements(type), f"the plan is not one for {type}")
    cufftXtExec(plan, source, target, direction)


def _execute_real(type: str, plan: Plan, source: int, target: int) -> None:
    _execute_complex(type, plan, source, target, 0)


_USES: dict[str, Callable[..., None]] = {
    "Plan": _plan,
    "MakePlan": _make,
    "GetSize": _get_size,
    "Estimate": _estimate,
}
_DESCRIPTIONS: dict[str, Callable[..., Transform]] = {
    "1d": _in_1d,
    "2d": _in_2d,
    "3d": _in_3d,
    "Many": partial(_many, "i"),
    "Many64": partial(_many, "q"),
}

ENTRY_POINTS: dict[str, Callable[..., None]] = {
    **{
        f"cufft{verb}{form}": _planner(use, describe)
        for verb, use in _USES.items()
        for form, describe in _DESCRIPTIONS.items()
    },
    **{f"cufftExec{each}": partial(_execute_complex, each) for each in ("C2C", "Z2Z")},
    **{f"cufftExec{each}": partial(_execute_real, each) for each in ("R2C", "C2R", "D2Z", "Z2D")},
    "cufftSetAutoAllocation": _without_effect,
    "cufftSetWorkArea": _without_effect,
    "cufftXtGetSizeMany": partial(_by_data_types, _get_size),
    "cufftXtMakePlanMany": partial(_by_data_types, _make),
}
