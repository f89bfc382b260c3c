"""The CUDA entry points, by topic. `cocl.runtime.boundary` calls them and explains their form."""

from collections.abc import Callable

from cocl.runtime.api import allocation, copies, devices, kernels, streams

_TOPICS = (allocation, copies, devices, kernels, streams)


def entry_point(name: str) -> Callable[..., None]:
    found: list[Callable[..., None]] = [vars(each)[name] for each in _TOPICS if name in vars(each)]
    (function,) = found
    return function
