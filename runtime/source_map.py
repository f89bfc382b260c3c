"""The comment that ends a kernel's source, and tells which CUDA line each access comes from."""

import json
from collections.abc import Iterable
from typing import NamedTuple

DYNAMIC_SHARED = "dynamic shared memory"  # in place of a variable's name

_OPENING = "\n// Source map: "


class Site(NamedTuple):
    """A load, a store, or a call that is given a pointer."""

    row: int  # in the OpenCL source
    column: int
    file: str
    line: int
    callee: str
    variable: str  # the one that the pointer leads into, if that is plain
    size: int  # of that variable, if it is static shared or private memory


def comment(sites: Iterable[Site]) -> str:
    return f"{_OPENING}{json.dumps(list(sites), separators=(',', ':'))}\n"


def code_of(source: str) -> str:
    """Without the map, a kernel's cached build outlives edits that only move its lines."""
    return source.partition(_OPENING)[0]


def sites_of(source: str) -> list[Site] | None:
    """In the order of the text; None if the source has no map."""
    text = source.partition(_OPENING)[2]
    return [Site(*each) for each in json.loads(text)] if text else None
