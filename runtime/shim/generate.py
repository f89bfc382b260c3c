"""Derive both sides of the C interface from the headers, so that each name is declared once.

    generate.py OUTPUT_FOLDER INCLUDE_FOLDER...

entry_points.c forwards each function to Python. abi.json tells Python the signatures, constants
and struct layouts. This runs at build time, before the package can be imported.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, TranslationUnit, Type, TypeKind

# Answered in C, without starting Python.
NATIVE = {
    "cuDriverGetVersion",
    "cuGetErrorName",
    "cuGetErrorString",
    "cudaDriverGetVersion",
    "cudaGetErrorName",
    "cudaGetErrorString",
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaRuntimeGetVersion",
    "nvrtcGetErrorString",
    "nvrtcVersion",
}

# The letters of Python's struct module.
SCALARS = {
    TypeKind.CHAR_S: "c",
    TypeKind.CHAR_U: "c",
    TypeKind.UCHAR: "B",
    TypeKind.USHORT: "H",
    TypeKind.INT: "i",
    TypeKind.ENUM: "i",
    TypeKind.UINT: "I",
    TypeKind.LONG: "q",
    TypeKind.ULONG: "Q",
    TypeKind.LONGLONG: "q",
    TypeKind.ULONGLONG: "Q",
    TypeKind.POINTER: "Q",
    TypeKind.FLOAT: "f",
    TypeKind.DOUBLE: "d",
}

# By a function's result: what it returns if it cannot reach Python, and if it can. Only the runtime
# API keeps a last error.
RETURNS = {
    "cudaError_t": ("finish_call(status)", "finish_call({})"),
    "CUresult": ("(CUresult)status", "{}"),
    "nvrtcResult": ("NVRTC_ERROR_INTERNAL_ERROR", "{}"),
}

ENTRY_POINT = """
{result} {name}({parameters}) {{
  static struct entry entry = {{.name = "{name}"}};
  cudaError_t status = prepare_call(&entry);
  if (status != cudaSuccess) return {failure};
  return {call};
}}
"""

ERROR_TEXT = """
const char *{name}({type} error) {{
  switch (error) {{
{cases}
  }}
  return {otherwise};
}}
"""


def declarations(include_dirs: list[str]) -> Iterator[Cursor]:
    """All that api.h declares in our own headers, which are in the first folder."""
    unit = Index.create().parse(
        str(Path(__file__).with_name("api.h")),
        ["-xc", *(f"-I{folder}" for folder in include_dirs)],
        options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    if errors := [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]:
        sys.exit("\n".join(errors))
    for cursor in unit.cursor.get_children():
        file = cursor.location.file
        if file and Path(file.name).is_relative_to(include_dirs[0]):
            yield cursor


def is_record(type: Type) -> bool:
    return bool(type.get_canonical().kind == TypeKind.RECORD)


def entry_point(function: Cursor) -> str:
    """The C definition of `function`. It passes structs by address, which is cheaper to read."""
    parameters = [(each.type, each.spelling) for each in function.get_arguments()]
    types = ["void *" if is_record(type) else type.spelling for type, _ in parameters]
    arguments = ", ".join("&" * is_record(type) + name for type, name in parameters)
    result = function.result_type.spelling
    failure, success = RETURNS[result]
    call = f"(({result}(*)({', '.join(types) or 'void'}))entry.function)({arguments})"
    return ENTRY_POINT.format(
        result=result,
        name=function.spelling,
        parameters=", ".join(f"{type.spelling} {name}" for type, name in parameters) or "void",
        failure=failure,
        call=success.format(call),
    )


def error_text(name: str, type: str, texts: dict[str, str], otherwise: str) -> str:
    cases = (f"    case {code}: return {json.dumps(text)};" for code, text in texts.items())
    return ERROR_TEXT.format(name=name, type=type, cases="\n".join(cases), otherwise=otherwise)


def error_texts(abi: dict[str, dict[str, Any]]) -> list[str]:
    """The functions that turn status codes into words."""

    def names(enum: str) -> dict[str, str]:
        return {code: code for code in abi["enums"][enum]}

    comments = {code: abi["comments"][code] for code in names("cudaError")}
    unknown = '"unrecognized error code"'
    return [
        error_text("cudaGetErrorName", "cudaError_t", names("cudaError"), unknown),
        error_text("cudaGetErrorString", "cudaError_t", comments, unknown),
        error_text("driver_error_name", "CUresult", names("CUresult"), "NULL"),
        error_text("nvrtcGetErrorString", "nvrtcResult", names("nvrtcResult"), unknown),
    ]


def describe_parameter(parameter: Cursor) -> dict[str, str]:
    type = parameter.type.get_canonical()
    description = {"name": parameter.spelling, "code": "Q" if is_record(type) else code_of(type)}
    if type.kind == TypeKind.ENUM:
        description["enum"] = type.get_declaration().spelling
    if type.kind == TypeKind.POINTER and type.get_pointee().kind in SCALARS:
        description["pointee"] = code_of(type.get_pointee())
    return description


def code_of(type: Type) -> str:
    """The struct format of a field or scalar. A nested struct is opaque bytes."""
    type = type.get_canonical()
    if type.kind == TypeKind.CONSTANTARRAY:
        element = code_of(type.element_type)
        return f"{type.element_count}{'s' if element == 'c' else element}"
    return SCALARS.get(type.kind, f"{type.get_size()}s")


def describe_record(type: Type) -> dict[str, Any]:
    fields = {
        field.spelling: [field.get_field_offsetof() // 8, code_of(field.type)]
        for field in type.get_fields()
    }
    return {"size": type.get_size(), "fields": fields}


def macro_value(macro: Cursor, known: dict[str, int]) -> int | None:
    """The value of a macro that is a number or another constant, perhaps with a cast."""
    words = [token.spelling for token in macro.get_tokens()][1:]
    text = "".join(word for word in words if word not in "()" and not word.endswith("_t"))
    try:
        return int(text, 0)
    except ValueError:
        return known.get(text)


def describe(cursors: list[Cursor]) -> dict[str, dict[str, Any]]:
    parts = ("functions", "results", "records", "enums", "constants", "comments")
    abi: dict[str, dict[str, Any]] = {part: {} for part in parts}
    for cursor in cursors:
        name = cursor.spelling
        if cursor.kind == CursorKind.FUNCTION_DECL and name not in NATIVE:
            abi["functions"][name] = list(map(describe_parameter, cursor.get_arguments()))
            abi["results"][name] = cursor.result_type.get_canonical().get_declaration().spelling
        elif cursor.kind == CursorKind.STRUCT_DECL and name.startswith(
            ("cuda", "CUctxCreate", "texture")
        ):
            abi["records"][name] = describe_record(cursor.type)
        elif cursor.kind == CursorKind.ENUM_DECL:
            members = list(cursor.get_children())
            abi["enums"][name] = [each.spelling for each in members]
            abi["constants"] |= {each.spelling: each.enum_value for each in members}
            abi["comments"] |= {each.spelling: each.brief_comment for each in members}
        elif cursor.kind == CursorKind.MACRO_DEFINITION:
            value = macro_value(cursor, abi["constants"])
            if value is not None:
                abi["constants"][name] = value
    return abi


def main(output: str, *include_dirs: str) -> None:
    cursors = list(declarations(list(include_dirs)))
    abi = describe(cursors)
    source = [
        '/* Generated by generate.py. */\n#include "shim.h"\n',
        *error_texts(abi),
        *(entry_point(each) for each in cursors if each.spelling in abi["functions"]),
    ]
    Path(output, "entry_points.c").write_text("".join(source))
    Path(output, "abi.json").write_text(json.dumps(abi))


if __name__ == "__main__":
    main(*sys.argv[1:])
