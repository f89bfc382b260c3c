import shutil

import pytest

from cocl.cli import compile as command
from cocl.runtime.installation import library_dir
from cocl.transpiler import pipeline

# Built several times, as the same file with other macros.
PART = """
    static __device__ int result;
    __device__ int scale(int);
    static __global__ void compute() { result = SCALE(VALUE); }
    extern "C" int NAME() {
        int value = -1;
        compute<<<1, 1>>>();
        cudaMemcpyFromSymbol(&value, result, sizeof value);
        return value;
    }
"""
MAIN = """
    #include <cstdio>
    extern "C" int first(), second();
    int early = first();
    int main(int count, char **) { return printf("%d %d\\n", early, second()) > 0 ? count - 1 : 9; }
"""


def test_every_kind_of_input(shop, run_program):
    shop.write("part.cpp", PART)
    shop.write("main.cc", MAIN)
    shop.write(
        "second.c",
        "#include <cuda_runtime.h>\nint third(void);\n"
        "int second(void) { int class = cudaFree(0); return third() + class; }",
    )
    part = ("-x", "cu", "part.cpp", "-DSCALE=", "-Xcompiler", "-fPIC")
    shop.compile(*part, "-DNAME=first,VALUE=1", "-lib", "-o", "libfirst.a")
    shop.compile(*part, "-DNAME=third,VALUE=3", "-shared", "-o", "libthird.so")
    shop.write("decoys/libcudart.so", "not a library")
    link = ("libfirst.a", "main.cc", "second.c", "-L.,decoys", "-lthird", "-lcudart", "-lcudadevrt")
    shop.compile(*link, "-Xlinker", "-rpath,'$ORIGIN'", "-std=c++14", "-o", "app")
    assert run_program(shop.folder / "app").stdout == "1 3\n"

    elsewhere = shutil.copytree(library_dir(), shop.folder / "elsewhere", ignore=_all_but_library)
    found = shop.call("ldd", "app", env={"LD_LIBRARY_PATH": str(elsewhere)}).stdout
    assert f"{elsewhere}/libcocl.so.1" in found


def _all_but_library(folder, names):
    return [name for name in names if not name.startswith("libcocl")]


def test_relocatable_device_code(shop, run_program):
    shop.write("part.cu", PART)
    shop.write("main.cpp", MAIN)
    shop.write("scale.cu", "__device__ int scale(int x) { return 10 * x; }")
    shop.compile("-dc", "part.cu", "-DSCALE=scale,NAME=first,VALUE=1", "-o", "first.o")
    shop.compile("-dc", "part.cu", "-DSCALE=scale,NAME=second,VALUE=2", "-o", "second.o")
    shop.compile("-rdc=true", "-lib", "scale.cu", "second.o", "-o", "libparts.a")
    assert "'scale' is not defined" in shop.refuse("main.cpp", "first.o", "second.o")

    shop.compile("main.cpp", "first.o", "-L.", "-lparts", "-o", "implicit")
    shop.compile("-dlink", "first.o", "libparts.a", "-o", "link.o")
    shop.compile("main.cpp", "first.o", "link.o", "libparts.a", "-o", "explicit")
    for program in ("implicit", "explicit"):
        assert run_program(shop.folder / program).stdout == "10 20\n"

    shop.write("cut.o", (shop.folder / "first.o").read_bytes()[:-900])
    assert "'cut.o' is truncated or corrupt" in shop.refuse("-dlink", "cut.o")


def test_the_host_compiler_builds_what_cuda_writes(shop, run_program):
    shop.write("first.cu", PART)
    shop.write("second.cu", f"#include <string>\n{PART}\n" + 'std::string s = "??/\\t\\"é";')
    shop.write("scale.cu", "__device__ int scale(int x) { return 10 * x; }")
    shop.write("main.cpp", MAIN)
    shop.compile("-cuda", "-g", "-O2", "second.cu", "-DSCALE=,NAME=second,VALUE=2")
    shop.compile("-cuda", "-rdc=true", "first.cu", "scale.cu", "-DSCALE=scale,NAME=first,VALUE=1")
    shop.call("g++", "-g", "-std=c++11", "-c", "second.cu.cpp.ii", "first.cu.cpp.ii")
    shop.compile("main.cpp", "first.cu.cpp.o", "second.cu.cpp.o", "scale.cu.cpp.ii")
    assert run_program(shop.folder / "a.out").stdout == "10 2\n"


def test_run_passes_arguments_and_status(shop):
    shop.write("a.c", "#include <stdio.h>\nint main(int n, char **v) { puts(v[2]); return n; }")
    done = shop.compile("-run", "a.c", "--run-args", "x,$(y)", succeeds=False)
    assert (done.returncode, done.stdout) == (3, "$(y)\n")


def test_dependency_files_satisfy_make(shop):
    shop.write("a.cu", '#ifdef __CUDA_ARCH__\n#include "d $.h"\n#else\n#include "h#.h"\n#endif\n')
    headers = [shop.write(name, "") for name in ("d $.h", "h#.h")]
    shop.write("Makefile", "a.o:\n\ttrue\ninclude a.d\n")
    shop.compile("-c", "-MMD", "-MP", "a.cu")
    assert shop.compile("-MM", "-MP", "a.cu").stdout == (shop.folder / "a.d").read_text()
    assert "stdlib.h" not in (shop.folder / "a.d").read_text()
    shop.call("make", "-q")
    for header in headers:
        assert shop.call("make", "-q", "-W", header.name, succeeds=False).returncode == 1
    headers[0].unlink()
    shop.call("make")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", "no input files"),
        ("missing.cu", "missing.cu: No such file"),
        ("notes.txt", "'notes.txt' is of no known kind"),
        ("-c good.c bad.c", "bad.c:1"),
        ("-c good.c bad.c -o x.o", "-o names one output"),
        ("-c good.c -o good.c", "would overwrite an input"),
        ("-c good.c -o no/such.o", "cannot write 'no/such.o'"),
        ("-c good.c -MD -MF no/such.d -o good.o", "cannot write 'no/such.d'"),
        ("-c good.c -MD -MF good.d -o no/such.o", "cannot write 'no/such.o'"),
        ("-c good.c -MD -MF good.d -o .", "cannot write '.': Is a directory"),
        ("-c good.c -MD -MF good.d -o /dev/full", "No space left"),
        ("-c bad.c -o good.o", "bad.c:1"),
        ("-E good.c -include good.h -o good.h", "would overwrite an input"),
        ("-c -x cu /dev/zero", "not a regular file"),
        ("-c ./@good.c", "rename '@good.c'"),
        ("good.c", "main"),
        ("good.c -c -run", "-run needs a program"),
        ("good.c -ccbin no-such-compiler", "cannot run 'no-such-compiler'"),
        ("good.c --emit-opencl", "has no device code"),
        ("@missing.txt", "missing.txt: No such file"),
    ],
)
def test_bad_command(shop, arguments, expected):
    shop.write("good.c", "int x;")
    shop.write("bad.c", "int x")
    for earlier in ("good.h", "good.o", "good.d", "a.out", "@good.c"):
        shop.write(earlier, "int earlier;")
    assert expected in shop.refuse(*arguments.split())


def test_partial_fast_math_is_not_silent(shop):
    shop.write("a.c", "int x;")
    assert "warning: -ftz=true" in shop.compile("-c", "-ftz=true", "a.c").stderr


def test_internal_error_names_the_file(shop, monkeypatch, capfd):
    source = shop.write("a.cu", "__global__ void k() {}")
    monkeypatch.delenv("COCL_TRACEBACK", raising=False)
    monkeypatch.setattr(pipeline, "translate", lambda *_, **__: {}["fault"])
    assert command.main(["-c", str(source), "-odir", str(shop.folder)]) == 1
    assert f"internal error in {source}: KeyError" in capfd.readouterr().err
    assert list(shop.folder.iterdir()) == [source]


def test_of_several_faulty_sources_the_first_is_reported(shop):
    shop.write("slow.cu", "#include <vector>\nint a = first_culprit;")
    shop.write("quick.c", "int b = second_culprit;")
    shop.write("sound.c", "int c;")
    message = shop.refuse("-c", "slow.cu", "quick.c", "sound.c")
    assert "first_culprit" in message and "second_culprit" not in message
