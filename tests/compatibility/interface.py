"""Lists the facts that built programs rely on: constants, layouts and exported functions.

    python interface.py INCLUDE_FOLDER LIBRARY | gzip -9n > released.txt.gz

records those of a release.
"""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

from clang.cindex import CursorKind, Diagnostic, Index, TranslationUnit, TypeKind

generate = runpy.run_path(str(Path(__file__).resolve().parents[2] / "runtime/shim/generate.py"))
code_of, macro_value = generate["code_of"], generate["macro_value"]

# These declare nothing for the host, or else what clashes with the others.
LEFT_OUT = re.compile(r"cooperative_groups|mma|cuda_pipeline|cuda_device_runtime_api|cublas\.h")
MAY_CHANGE = re.compile(r"_VERSION$|_(MAJOR|MINOR|PATCH|PATCHLEVEL|BUILD)$|^(COCL|__COCL)")
SPARE_FIELD = re.compile(r"_*(reserved|pad)", re.IGNORECASE)
RECORDS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL, CursorKind.CLASS_DECL)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True)


def parse(folder):
    headers = sorted([*folder.glob("*.h"), *folder.glob("nvtx3/*.h")])
    text = "".join(f'#include "{each}"\n' for each in headers if not LEFT_OUT.match(each.name))
    search = run("g++", "-xc++", "-E", "-v", os.devnull).stderr
    system = [f"-isystem{each}" for each in re.findall(r"^ (/\S+)$", search, re.MULTILINE)]
    unit = Index.create().parse(
        "all.cpp",
        ["-std=c++17", f"-I{folder}", *system],
        [("all.cpp", text)],
        TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    errors = [str(each) for each in unit.diagnostics if each.severity >= Diagnostic.Error]
    assert not errors, errors
    return unit.cursor


def declarations(parent, folder):
    for cursor in parent.get_children():
        if cursor.location.file and cursor.location.file.name.startswith(str(folder)):
            is_block = cursor.kind == CursorKind.LINKAGE_SPEC
            yield from declarations(cursor, folder) if is_block else [cursor]


def bases(record):
    """Only cuRAND's states have any: a template, which in turn derives from its argument."""
    for child in record.get_children():
        if child.kind == CursorKind.CXX_BASE_SPECIFIER:
            base = child.type.get_canonical()
            yield from (base, base.get_template_argument_type(0))


def fields(path, record, start):
    for field in record.get_fields():
        type, offset = field.type.get_canonical(), start + field.get_field_offsetof() // 8
        if type.kind == TypeKind.RECORD and type.get_declaration().is_anonymous():
            is_named = field.spelling.isidentifier()
            yield from fields(f"{path}.{field.spelling}" if is_named else path, type, offset)
        elif not SPARE_FIELD.match(field.spelling):
            yield f"{path}.{field.spelling} is {code_of(type)} at {offset}"


def facts(folder, library):
    listing = run("nm", "-D", "--defined-only", "--format=just-symbols", library).stdout
    symbols, constants = set(listing.split()), {}
    found = {f"{each} is exported" for each in symbols}
    cursors = list(declarations(parse(folder), folder))
    for cursor in cursors:
        name, type = cursor.spelling, cursor.type
        if cursor.kind == CursorKind.ENUM_DECL:
            constants |= {each.spelling: each.enum_value for each in cursor.get_children()}
        elif cursor.kind in RECORDS and cursor.is_definition() and not name.startswith("__cocl"):
            found.add(f"{name} has {type.get_size()} bytes, aligned to {type.get_align()}")
            found.update(fact for part in (type, *bases(cursor)) for fact in fields(name, part, 0))
        elif cursor.kind == CursorKind.FUNCTION_DECL and cursor.mangled_name in symbols:
            found.add(f"{name} is {type.get_canonical().spelling}")
    for cursor in cursors:
        is_fixed = cursor.kind == CursorKind.MACRO_DEFINITION and not MAY_CHANGE.search(
            cursor.spelling
        )
        if is_fixed and (value := macro_value(cursor, constants)) is not None:
            constants[cursor.spelling] = value
    return found | {f"{name} = {value}" for name, value in constants.items()}


if __name__ == "__main__":
    print(*sorted(facts(*(Path(each).resolve() for each in sys.argv[1:]))), sep="\n")
