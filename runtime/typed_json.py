"""Turns parsed JSON into dataclasses, and refuses what does not fit their annotations."""

import base64
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin


def convert(value: Any, kind: Any) -> Any:
    """`value` as a `kind`, or else a ValueError. Integers are unsigned, and bytes are in base64."""
    if kind in (int, str, bool):
        return _checked(value, kind)
    if kind is bytes:
        return base64.b64decode(_checked(value, str), validate=True)
    origin, members = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value is None else convert(value, members[0])
    if origin in (tuple, frozenset):
        return origin(convert(each, members[0]) for each in _checked(value, list))
    if origin is dict:
        items = _checked(value, dict).items()
        return {convert(key, members[0]): convert(each, members[1]) for key, each in items}
    if issubclass(kind, Enum):
        return kind(_checked(value, str))
    kinds = _field_kinds(kind)
    try:
        return kind(**{key: convert(v, kinds[key]) for key, v in _checked(value, dict).items()})
    except (KeyError, TypeError):
        raise ValueError(f"a {kind.__name__} has the fields {sorted(value)}"[:400]) from None


def _checked(value: Any, kind: type) -> Any:
    if type(value) is not kind or (isinstance(value, int) and not 0 <= value < 2**64):
        raise ValueError(f"{value!r:.40} is no valid {kind.__name__}")
    return value


@cache
def _field_kinds(kind: Any) -> dict[str, Any]:
    assert is_dataclass(kind), kind
    return {field.name: field.type for field in fields(kind)}
