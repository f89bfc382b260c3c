"""Damaged device code, signals, and names that a shell or a tool would read something into."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from cocl.cli.conformance import execution
from cocl.runtime.module_format import MAGIC

PROGRAM = """
    #include <cstdio>
    __global__ void show(const char *file) { printf("%d\\n", 42); }
    int main() {
        show << <1, 1>> >(nullptr);  // which needs a repair
        cudaError_t status = cudaGetLastError();
        return puts(cudaGetErrorName(status ? status : cudaDeviceSynchronize())) < 0;
    }
"""
# Where in a container a byte changes, by how much, and what that is called.
DAMAGE = [
    (1, 1, "not device code from cocl"),
    (8, 90, "upgrade cocl"),
    (19, 9, "is truncated"),  # the size leads 150 MB past the end
    (40, 1, "checksum does not match"),
]


def damaged(file, offset, change):
    data = bytearray(file.read_bytes())
    place = data.index(MAGIC) + offset
    data[place] = (data[place] + change) % 256
    return bytes(data)


@pytest.mark.parametrize("goal", ["-c", "-dc"])
def test_a_link_names_the_file_with_damaged_device_code(shop, goal):
    shop.write("a.cu", PROGRAM)
    shop.compile(goal, "a.cu")
    for *damage, fault in DAMAGE:
        shop.write("bad.o", damaged(shop.folder / "a.o", *damage))
        message = shop.refuse("bad.o", *(["-dlink"] if goal == "-dc" else []))
        assert "error: bad.o: " in message and fault in message
    shop.call("ar", "qc", "libbad.a", "bad.o")
    assert "libbad.a: the device code is corrupt" in shop.refuse("a.o", "-L.", "-lbad")


def test_a_program_with_damaged_device_code_says_so(shop, compile_cuda, run_program):
    for *damage, fault in DAMAGE:
        program = shop.write("app", damaged(compile_cuda(PROGRAM), *damage))
        program.chmod(0o755)
        done = run_program(program)
        assert done.stdout == "cudaErrorInvalidKernelImage\n"
        assert f"{program}: " in done.stderr and fault in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_nothing_behind(shop, tmp_path, number):
    """The host's compiler has written half an object, and waits for a header that never comes."""
    os.mkfifo(slow := tmp_path / "slow.h")
    tool = 'for last; do :; done; echo half >"$last"; exec cat ../slow.h >>"$last"'
    shop.write("cc", f"#!/bin/sh\n{tool}").chmod(0o755)
    for name in ("a.c", "a.o", "tmp/.keep"):
        shop.write(name, "int earlier;")
    before = shop.contents()
    command = [*execution.compiler_command(), "-ccbin", "./cc", "-c", "a.c"]
    with (
        subprocess.Popen(
            command,
            cwd=shop.folder,
            env={**os.environ, "TMPDIR": str(shop.folder / "tmp")},
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as compiler,
        slow.open("wb", buffering=0) as header,
    ):
        compiler.send_signal(number)
        assert compiler.wait(execution.BUILD_SECONDS) == -number
        with pytest.raises(BrokenPipeError):  # the tool has ended too
            header.write(bytes(2**20))
            header.write(b"\0")
    assert shop.contents() == before


ODD = "$(touch x)`touch x`;'\" *"


@pytest.mark.parametrize("name", [f"-{ODD}", f"@{ODD}", "two\nlines"])
def test_any_file_name_is_only_a_name(shop, run_program, name):
    source = PROGRAM.replace("<< <1, 1>> >", "<<<1, 1>>>") if "\n" in name else PROGRAM
    shop.write(f"{name}.cu", f'#include "inner.h"\n{source}')
    shop.write(f"{name}.c", "int unused;")
    shop.write(f"{name}/inner.h", "")
    for ending in ("", ".cu.o", ".a", ".out"):  # what `@name` would read
        shop.write(f"{name[1:]}{ending}", "--no-such-option --nor-this")
    before = set(shop.contents())
    shop.compile("-c", f"./{name}.cu", "-I", name, f"-DUNUSED={ODD}", "-o", f"{name}.cu.o")
    shop.compile("-lib", f"./{name}.cu.o", f"./{name}.c", "-o", f"{name}.a")
    shop.compile(f"./{name}.a", "-o", f"{name}.out")
    assert run_program(shop.folder / f"{name}.out").stdout == "42\ncudaSuccess\n"
    made = {file.name for file in set(shop.contents()) - before}
    assert made == {f"{name}{ending}" for ending in (".cu.o", ".a", ".out")}


def test_the_environment_and_its_nvcc_expand_nothing(shop):
    odd = shop.folder / f"{ODD}\n"
    odd.mkdir()
    python = odd / "env"
    python.symlink_to(sys.prefix)
    python /= Path(sys.executable).relative_to(sys.prefix)
    shop.write("a.c", "TEXT")
    script = 'eval "$("$1" -m cocl.cli.main env)" && nvcc -E a.c "-DTEXT=$2" && echo "$CUDA_HOME"'
    text = '"$(touch x); `touch x` $HOME"'
    done = shop.call("sh", "-c", script, "sh", python, text, env={"XDG_CACHE_HOME": str(odd)})
    assert f"\n{text}\n{odd}/cocl/toolkit-" in done.stdout
    assert not (shop.folder / "x").exists()
