import shlex
from pathlib import Path

import pytest

from cocl.cli.driver import parser
from cocl.cli.driver.options import Goal
from cocl.transpiler.errors import CompileError


def parse(line):
    return parser.parse(shlex.split(line))


@pytest.mark.parametrize(
    "spellings",
    [
        ("-Ia -Ib", "-I a,b", "-I=a --include-path b", "--include-path=a,b"),
        ("-DA=1 -DB", "-D A=1,B", "--define-macro=A=1 --define-macro B"),
        ("-lm -Llib", "-l m -L lib", "--library=m --library-path=lib"),
        ("-O3", "-O 3", "--optimize=3", "-Xcompiler -O3"),
        ("-dc", "-c -rdc=true", "--relocatable-device-code true --compile", "--device-c"),
        ("-Xcompiler -Wall,-fPIC", "-Xcompiler '-Wall -fPIC'", """-Xcompiler=',"-Wall","-fPIC"'"""),
        ("-fmad=false", "--fmad false", "-Xptxas -v,-fmad=false"),
        ("-ptx", "-c -ptx", "--ptx -c"),
        ("", "-arch=sm_13 -m64", "-arch native -t0", "-gencode arch=compute_90a,code=sm_90a"),
    ],
)
def test_spellings_agree(spellings):
    first, *others = map(parse, spellings)
    assert all(other == first for other in others)
    assert (first != parse("")) == bool(spellings[0])


def test_commas_that_split_nothing():
    options = parse(
        r"""'-DF(a,b)=a' '-DL={x,y}' '-DS="a,b"' '-DP=a\,b' -Xcompiler '"-Wl,-z,now"'"""
    )
    assert options.preprocessor == ["-DF(a,b)=a", "-DL={x,y}", '-DS="a,b"', "-DP=a,b"]
    assert options.host == ["-Wl,-z,now"]


def test_options_that_start_like_others():
    options = parse("-lineinfo -lib -lrt -include a.h -isystem=b -o -x.a")
    assert (options.goal, options.libraries, options.output) == (Goal.ARCHIVE, ["rt"], "-x.a")
    assert options.preprocessor == ["-include", "a.h", "-isystem", "b"]


def test_unknown_options_can_be_forwarded():
    options = parse("-fPIC -Wl,-z,now -Werror -Wall a.cu -forward-unknown-to-host-compiler")
    assert (options.host, options.linker) == (["-fPIC", "-Werror", "-Wall"], ["-Wl,-z,now"])
    assert options.inputs == [Path("a.cu")]


def test_option_files_and_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-DLAST")
    Path("outer").write_bytes(b'\xef\xbb\xbf-I"a b"\r\n@inner\r\n')
    Path("inner").write_text("-DX x.cu")
    assert parse("--options-file outer -c") == parse("'-Ia b' -DX x.cu -c")
    assert parse("-optf outer").preprocessor == ["-I", "a b", "-DX", "-DLAST"]
    Path("inner").write_text("@outer")
    with pytest.raises(CompileError, match="includes itself"):
        parse("@outer")
    Path("inner").write_text(f"-D{'X' * 10**6} -optf inner,inner")
    for endless in ("inner", "/dev/zero"):
        with pytest.raises(CompileError, match=f"'{endless}' .* 2 MiB"):
            parse(f"@{endless}")
    Path("inner").write_text("-DX", encoding="utf-16")
    with pytest.raises(CompileError, match="'inner' is not text"):
        parse("@outer")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("--frobnicate", "--frobnicate"),
        ("-fopenmp", "-fopenmp"),
        ("-c=1", "-c=1"),
        ("-o", "-o"),
        ("-m32", "32"),
        ("-arch=gfx90a", "gfx90a"),
        ("-fmad=maybe", "maybe"),
        ("-std=c++5", "c++5"),
        ("-ptx -lib", "-lib"),
        ("""-Xcompiler '"-O2'""", "-O2"),
    ],
)
def test_a_bad_option_is_named(line, named):
    with pytest.raises(CompileError) as error:
        parse(line)
    assert named in str(error.value)
