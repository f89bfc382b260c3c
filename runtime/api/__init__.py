"""The CUDA entry points, by topic. `cocl.runtime.boundary` calls them and explains their form."""

import importlib
import pkgutil
from collections.abc import Callable

_TOPICS = [importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]


def entry_point(name: str) -> Callable[..., None]:
    found: set[Callable[..., None]] = {vars(each)[name] for each in _TOPICS if name in vars(each)}
    (function,) = found
    return function
