"""Derive both sides of the C interface from the headers, so that each name is declared once.

    generate.py OUTPUT_FOLDER INCLUDE_FOLDER...

entry_points.c forwards each function to Python. abi.json tells Python the signatures, constants
and struct layouts. This runs at build time, before the package can be imported.
"""

import json
import math
import re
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
    "cudaGetLastError",
    "cudaPeekAtLastError",
    "cudaRuntimeGetVersion",
    "nvrtcVersion",
}

# Answered in C if that can be done: see shortcuts/.
SHORTCUTS = set(re.findall(r"bool shortcut_(\w+)", Path(__file__).with_name("shim.h").read_text()))

# Answered in C with what Python said before.
QUERIES = {
    "cudaDeviceGetAttribute",
    "cudaFuncGetAttributes",
    "cudaGetDevice",
    "cudaGetDeviceCount",
    "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
    "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
}

# Answered in C with the launch that Python made of the same call before.
REPEATED = re.compile(
    r"cublas(Gemm|[SDCZH](gemm|gemv|axpy|scal|dot[uc]?|[cz]?(nrm2|asum))|I[sdcz]am(ax|in))"
    r"(StridedBatched)?(Ex|_v2)?"
)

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

# How a library says that it cannot start.
UNSTARTED = re.compile(r"\w+_(STATUS_NOT_INITIALIZED|SETUP_FAILED)")

ENTRY_POINT = """
{result} {name}({parameters}) {{
  static struct entry entry = {{.name = "{name}"}};
  IN_CALL;{shortcut}
  cudaError_t status = prepare_call(&entry);
  if (status != cudaSuccess) return {failure};
  UNINTERRUPTED;
  IN_PYTHON;
  return {call};
}}
"""

QUERY = """
cudaError_t {name}({parameters}) {{
  static struct entry entry = {{.name = "{name}"}};
  IN_CALL;
  const struct question question = {{&entry, {{{details}}}}};
  if (recall(&question, {answer}, sizeof *{answer})) return cudaSuccess;
  cudaError_t status = prepare_call(&entry);
  if (status == cudaSuccess) {{
    UNINTERRUPTED;
    IN_PYTHON;
    status = {call};
  }}
  if (status == cudaSuccess) remember(&question, {answer}, sizeof *{answer});
  return finish_call(status);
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


def includes(folder: str) -> str:
    """C text that includes api.h and the headers of the libraries."""
    headers = sorted(Path(folder).glob("*.h"))
    libraries = [each.name for each in headers if b'#include "cocl/library.h"' in each.read_bytes()]
    lines = (f"#include <{name}>\n" for name in ["api.h", *libraries])
    return "".join(["#define COCL_DEFINE_VERSIONS\n", *lines])


def declarations(include_dirs: list[str]) -> Iterator[Cursor]:
    """All that is declared in our own headers, which are in the first folder."""
    unit = Index.create().parse(
        "exports.c",
        [f"-I{folder}" for folder in [Path(__file__).parent, *include_dirs]],
        [("exports.c", includes(include_dirs[0]))],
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


def enum_of(type: Type) -> Cursor | None:
    type = type.get_canonical()
    return type.get_declaration() if type.kind == TypeKind.ENUM else None


def status_named_by(function: Cursor) -> Cursor | None:
    """The enum of a function that turns an enumerator into words."""
    parameters = list(function.get_arguments())
    returns_text = function.result_type.spelling == "const char *"
    return enum_of(parameters[0].type) if returns_text and len(parameters) == 1 else None


def returns(type: Type) -> tuple[str, str]:
    if type.spelling in RETURNS:
        return RETURNS[type.spelling]
    if type.kind == TypeKind.VOID:
        return "", "{}"
    names = [each.spelling for each in enum.get_children()] if (enum := enum_of(type)) else []
    return next(filter(UNSTARTED.fullmatch, names), "0"), "{}"


def shortcut(name: str, parameters: list[str]) -> str:
    """The line that tries to do a call without Python, if there is one."""
    if name in SHORTCUTS:
        return f"\n  if (shortcut_{name}({', '.join(parameters)})) return cudaSuccess;"
    if REPEATED.fullmatch(name):
        words = f"(const uint64_t[]){{{', '.join(f'(uint64_t){each}' for each in parameters)}}}"
        return f"\n  if (repeat_call(entry.name, {words}, {len(parameters)})) return 0;"
    return ""


def entry_point(function: Cursor) -> str:
    """The C definition of `function`. It passes structs by address, which is cheaper to read."""
    parameters = [(each.type, each.spelling) for each in function.get_arguments()]
    types = ["void *" if is_record(type) else type.spelling for type, _ in parameters]
    arguments = ", ".join("&" * is_record(type) + name for type, name in parameters)
    result = function.result_type.spelling
    failure, success = returns(function.result_type)
    call = f"(({result}(*)({', '.join(types) or 'void'}))entry.function)({arguments})"
    names = [name for _, name in parameters]
    declared = ", ".join(f"{type.spelling} {name}" for type, name in parameters) or "void"
    if function.spelling in QUERIES:
        details = ", ".join(f"(uintptr_t){name}" for name in names[1:]) or "0"
        return QUERY.format(
            name=function.spelling, parameters=declared, answer=names[0], details=details, call=call
        )
    return ENTRY_POINT.format(
        shortcut=shortcut(function.spelling, names),
        result=result,
        name=function.spelling,
        parameters=declared,
        failure=failure,
        call=success.format(call),
    )


def error_text(name: str, enum: Cursor, otherwise: str = '"unrecognized error code"') -> str:
    """A function that gives a status's name, or if it is one for a String, its comment if any."""
    texts: dict[int, str] = {}
    for each in enum.get_children():
        comment = each.brief_comment if name.endswith("String") else None
        texts.setdefault(each.enum_value, comment or each.spelling)
    cases = (f"    case {code}: return {json.dumps(text)};" for code, text in texts.items())
    return ERROR_TEXT.format(
        name=name, type=enum.type.spelling, cases="\n".join(cases), otherwise=otherwise
    )


def error_texts(cursors: list[Cursor]) -> Iterator[str]:
    """The functions that turn status codes into words."""
    for cursor in cursors:
        if cursor.kind == CursorKind.FUNCTION_DECL and (enum := status_named_by(cursor)):
            yield error_text(cursor.spelling, enum)
        elif cursor.kind == CursorKind.ENUM_DECL and cursor.spelling == "CUresult":
            yield error_text("driver_error_name", cursor, "NULL")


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
    """The value of a macro that is a sum of products of numbers and constants, perhaps cast."""
    words = [token.spelling for token in macro.get_tokens()][1:]
    text = "".join(word for word in words if word not in "()" and not word.endswith("_t"))
    terms = [term.split("*") for term in text.split("+")]
    if len(terms) > 1 and words.count("(") > 1:
        return None
    try:
        return sum(math.prod(known[x] if x in known else int(x, 0) for x in term) for term in terms)
    except ValueError:
        return None


def describe(cursors: list[Cursor]) -> dict[str, dict[str, Any]]:
    parts = ("functions", "results", "records", "enums", "constants", "comments")
    abi: dict[str, dict[str, Any]] = {part: {} for part in parts}
    for cursor in cursors:
        name = cursor.spelling
        if cursor.kind == CursorKind.FUNCTION_DECL:
            if name in NATIVE or cursor.get_definition() or status_named_by(cursor):
                continue
            abi["functions"][name] = list(map(describe_parameter, cursor.get_arguments()))
            enum = enum_of(cursor.result_type)
            abi["results"][name] = enum.spelling if enum else code_of(cursor.result_type)
        elif cursor.kind == CursorKind.STRUCT_DECL and name.startswith(("cu", "CU", "texture")):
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
        f'/* Generated by generate.py. */\n{includes(include_dirs[0])}#include "shim.h"\n',
        *error_texts(cursors),
        *(entry_point(each) for each in cursors if each.spelling in abi["functions"]),
    ]
    Path(output, "entry_points.c").write_text("".join(source))
    Path(output, "abi.json").write_text(json.dumps(abi))


if __name__ == "__main__":
    main(*sys.argv[1:])
