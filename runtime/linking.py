"""Images of several containers, and linking them. The compiler is imported only for bitcode."""

from collections import Counter
from collections.abc import Sequence

from cocl.runtime import module_format
from cocl.runtime.errors import PlatformError, Status
from cocl.runtime.module_format import HEADER, MAGIC, Content, FormatError


def containers(data: bytes) -> dict[Content, list[bytes]]:
    """Those of each kind, wherever they are in an image, an object or a static library."""
    found: dict[Content, list[bytes]] = {content: [] for content in Content}
    data, end = module_format.from_text(data), 0
    while (start := data.find(MAGIC, end)) >= 0:
        end = start + module_format.container_size(data[start : start + HEADER.size])
        container = module_format.first_container(data[start:end])
        found[module_format.content_of(container)].append(container)
    return found


def modules_of(image: bytes) -> list[bytes]:
    """The modules to load. Code that came without one is linked alone, to learn what it lacks."""
    return containers(image)[Content.MODULE] or link([image])


def link(inputs: Sequence[bytes]) -> list[bytes]:
    """One module for all the relocatable code, and those of the inputs that have none."""
    units, modules = [], []
    for found in map(containers, inputs):
        if code := found[Content.RELOCATABLE]:
            units += [module_format.unpack(each, Content.RELOCATABLE) for each in code]
        else:
            modules += found[Content.MODULE]
    if units:
        modules.append(_translate(units))
    if not modules:
        raise FormatError("there is no device code from cocl to link")
    names = [kernel.name for each in modules for kernel in module_format.decode(each).kernels]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise FormatError(f"more than one input defines {', '.join(sorted(twice))}")
    return modules


def _translate(units: Sequence[bytes]) -> bytes:
    try:
        from cocl.transpiler import pipeline
        from cocl.transpiler.errors import CompileError
    except ImportError as error:
        reason = f"linking device code needs cocl's compiler: {error}"
        raise PlatformError(Status.NOT_SUPPORTED, reason) from error
    try:
        return module_format.encode(pipeline.translate(units))
    except CompileError as error:
        raise FormatError(str(error)) from error
