"""Inline PTX that cannot be translated is an error that names the cause."""

import re

import pytest
from fuzz.targets import translated_ptx

from cocl.transpiler.errors import CompileError

ERRORS = {
    "tex.1d.v4.s32.s32 {a, b, c, d}, A;": "the instruction 'tex.1d.v4.s32.s32' is not supported",
    "add.u32.odd a, b, c;": "'add.u32.odd' is not supported with '.odd'",
    "mul.u32 a, b, c;": "'mul.u32' is supported only with one of .lo, .hi, .wide",
    "vadd.u32.u32.u32 d.h1, a, b, c;": "is not supported with '.h1' on 'd'",
    "add.u32 a, b;": "'add.u32' has too few operands",
    "not.b32 a, b, c;": "'not.b32' has too many operands",
    "add.u64 A, b, C;": "needs a register of 64 bits in place of 'b'",
    "@a exit;": "needs a predicate in place of 'a'",
    "{ .reg .u32 x; } mov.u32 x, 1;": "the register 'x' is not declared",
    "mov.u32 a, %pm3;": "'%pm3' is neither declared nor a supported special register",
    "ld.v2.u32 {a, b, c}, [A];": "needs a vector of 2, not of 3",
    "{ in: } bra in;": "'bra' needs a label of the same asm statement",
    "twice: twice:": "the label 'twice' is defined twice",
    ".shared .b32 x;": "the directive '.shared' is not supported",
    "mov.u32 a, 1 / 0;": "a constant is divided by zero",
    "mov.u32 a, ${0:r};": "write a register's '%' as '%%'",
    "mov.u32 a, b": "expected ';' at the end",
    "mov.u32 a, " + "(" * 1000: "nested too deeply",
    "{" * 501: "braces nest more than 500 levels",
    ".reg .b32 x<60000>, y<60000>;": "more than 100,000 registers",
}


@pytest.mark.parametrize("text", ERRORS, ids=ERRORS.values())
def test_error_names_the_cause(text):
    with pytest.raises(CompileError, match=re.escape(ERRORS[text])):
        translated_ptx(text.encode())
