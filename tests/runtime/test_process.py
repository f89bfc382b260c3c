"""A compiled program and the Python that libcocl starts inside it."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from cocl.runtime import installation

SOURCE = Path(__file__).with_name("process.cu").read_text()
OUR_PACKAGES = sysconfig.get_path("purelib")

PLUGIN = """
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
__device__ int value = VALUE;
__global__ void triple() { value *= 3; }
extern "C" int run() {
  int result = 0;
  triple<<<1, 1>>>();
  cudaMemcpyFromSymbol(&result, value, sizeof result);
  return result;
}

__global__ void late(int* out) { *out = value; }
extern "C" void leave_work() {
  int* out;
  cudaMalloc(&out, sizeof *out);
  late<<<1, 1>>>(out);
}

extern "C" int interrupt(bool is_early) {
  if (is_early) raise(SIGINT);
  cudaLaunchHostFunc(0, [](void*) { kill(getpid(), SIGINT), usleep(100000); }, nullptr);
  return printf("%s\\n", cudaGetErrorName(cudaDeviceSynchronize())), fflush(stdout);
}
"""

C_HOST = r"""
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char **paths) {
  for (int i = 1; i < count; i++) {
    void *plugin = dlopen(paths[i], RTLD_NOW);
    int (*run)(void) = dlsym(plugin, "run");
    for (int j = 0; j < 2; j++) printf("%d%c", run(), " \n"[j]);
    ((void (*)(void))dlsym(plugin, "leave_work"))();
    dlclose(plugin);
  }
}
"""

INTERRUPTED_HOST = """
import ctypes, os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
plugin = ctypes.CDLL(sys.argv[1])
for is_early in (True, True, False):
    try:
        plugin.interrupt(is_early)
        print("not interrupted")
    except KeyboardInterrupt:
        print("interrupted", flush=True)
print(plugin.run(), flush=True)
plugin.leave_work()
if os.fork():
    print(os.wait()[1])
"""

PLUGIN_HOST = """
import _ctypes, ctypes, sys
for path in sys.argv[1:]:
    plugin = ctypes.CDLL(path)
    print(plugin.run(), plugin.run())
    plugin.leave_work()
    _ctypes.dlclose(plugin._handle)
"""


@pytest.fixture(scope="module")
def program(compile_cuda):
    return compile_cuda(SOURCE)


@pytest.fixture(scope="module")
def plugins(compile_cuda):
    return [compile_cuda(PLUGIN, "-shared", "-Xcompiler=-fPIC", f"-DVALUE={n}") for n in (1, 2)]


@pytest.fixture
def environment(tmp_path):
    """A bare environment of this Python: its program, and the folder of its packages."""
    folder = tmp_path / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": folder})
    return str(folder / "bin" / "python"), Path(packages)


def test_signals_locale_and_environment_stay_the_programs(program, run_program, device, tmp_path):
    for _ in ("cold", "warm"):
        env = {"XDG_CACHE_HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
        assert run_program(program, "state", device=device, env=env).stderr == ""


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_a_driver_that_reseeds_rand_leaves_the_programs_sequence(program, run_program):
    run_program(program, "state", device="oclgrind")


@pytest.mark.parametrize("scenario", ["fork", "fork_first", "threads", "arrays"])
def test_scenario(program, run_program, device, scenario):
    run_program(program, scenario, device=device)


def test_lost_output_is_reported_and_later_output_is_not_lost(program, run_program):
    done = run_program(program, "print")
    numbers = [int(line.split()[0]) for line in done.stdout.splitlines()]
    assert 10000 < len(numbers) < 200000
    assert numbers == [*range(len(numbers) - 2), 0, 1]
    assert "cudaLimitPrintfFifoSize" in done.stderr


def test_python_starts_only_when_needed(program, run_program):
    env = {"COCL_PYTHON": "/nonexistent/python"}
    assert run_program(program, "idle", env=env).stderr == ""
    done = run_program(program, "status", env=env)
    assert done.stdout == "cudaErrorInitializationError\n"
    assert "COCL_PYTHON=/nonexistent/python is not a Python 3.11" in done.stderr


def test_missing_libpython_is_named(program, run_program, tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho $0; echo libpython3.99.so.1.0\n")
    python.chmod(0o755)
    done = run_program(program, "status", env={"COCL_PYTHON": str(python)})
    assert done.stdout == "cudaErrorInitializationError\n"
    assert "libpython3.99.so.1.0" in done.stderr and "Debian" in done.stderr


def test_running_needs_no_compiler(program, run_program, environment):
    python, packages = environment
    for name in ("llvmlite", "clang", "cffi", "ziglang"):
        (packages / f"{name}.py").write_text(f"raise SystemError('{name} was imported')")
    (packages / "ours.pth").write_text(f"import site; site.addsitedir({OUR_PACKAGES!r})")
    run_program(program, "threads", env={"COCL_PYTHON": python, "PATH": "/usr/bin:/bin"})


def test_the_users_own_python_does_not_mislead(
    program, run_program, environment, tmp_path, monkeypatch
):
    python, packages = environment
    for name in ("sitecustomize", "json", "numpy", "pyopencl", "cocl"):
        for folder in (tmp_path, packages):
            (folder / f"{name}.py").write_text("import os; os._exit(3)")
    monkeypatch.chdir(tmp_path)
    env = {
        "PATH": f"{Path(python).parent}:{os.environ['PATH']}",
        "VIRTUAL_ENV": str(Path(python).parent.parent),
        "PYTHONPATH": f":.:{tmp_path}",
        **dict.fromkeys(["PYTHONHOME", "PYTHONPLATLIBDIR"], str(tmp_path)),
        **dict.fromkeys(["PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__"], python),
        **dict.fromkeys(["PYTHONVERBOSE", "PYTHONDEVMODE"], "1"),
    }
    assert run_program(program, "threads", env=env).stderr == ""


def test_a_python_that_lacks_packages_takes_them_from_pythonpath_and_fails_in_a_line(
    program, run_program, environment, tmp_path, monkeypatch
):
    for folder, words in ((tmp_path, "the working folder"), (tmp_path / "named", "named")):
        (folder / "cocl").mkdir(parents=True)
        text = f"import warnings; warnings.warn('old'); raise OSError('from {words}')"
        (folder / "cocl" / "__init__.py").write_text(text)
    monkeypatch.chdir(tmp_path)
    # A copy of the library is in no package that it could fall back on.
    shutil.copy(installation.library_dir() / "libcocl.so.1", tmp_path)
    env = {"COCL_PYTHON": environment[0], "PYTHONPATH": f".:{tmp_path / 'named'}"}
    done = run_program(program, "status", env=env | {"LD_LIBRARY_PATH": str(tmp_path)})
    assert done.stdout == "cudaErrorInitializationError\n"
    reason, advice = done.stderr.splitlines()
    assert reason == "cocl: the runtime did not load: OSError('from named')"
    assert "COCL_PYTHON" in advice


def test_shared_libraries_come_and_go(plugins, run_program, device, tmp_path):
    (tmp_path / "host.c").write_text(C_HOST)
    run_program("gcc", "-w", tmp_path / "host.c", "-o", tmp_path / "host", "-ldl")
    for host in ([sys.executable, "-c", PLUGIN_HOST], [tmp_path / "host"]):
        done = run_program(*host, *plugins, plugins[0], device=device, timeout=60)
        assert (done.stdout.split("\n"), done.stderr) == (["3 9", "6 18", "3 9", ""], "")


def test_a_running_python_gets_ctrl_c_after_the_call_and_may_fork(plugins, run_program, device):
    done = run_program(sys.executable, "-c", INTERRUPTED_HOST, plugins[0], device=device)
    assert done.stdout.split() == ["cudaSuccess", "interrupted"] * 3 + ["3", "0"]
    assert done.stderr == ""


@pytest.fixture
def check_ending(compile_cuda, run_program, tmp_path):
    def check_ending(activity, ending, device=None):
        program = compile_cuda(Path(__file__).with_name("endings.cu").read_text())
        env = {"XDG_CACHE_HOME": str(tmp_path)} if activity == "build" else {}
        done = run_program(program, activity, ending, device=device, env=env, check=False)
        expected = (-signal.SIGINT, "") if ending == "interrupt" else (7, "destructors ran\n")
        assert (done.returncode, done.stdout, done.stderr) == (*expected, "")

    return check_ending


@pytest.mark.parametrize(
    ("activity", "ending"),
    [
        *((each, "interrupt") for each in ("start", "build", "wait")),
        ("start", "handler"),
        *((each, "exit") for each in ("start", "build")),
        ("launch", "return"),
        ("wait", "callback"),
    ],
)
def test_ending(check_ending, activity, ending):
    check_ending(activity, ending)


def test_no_driver_keeps_the_process_for_a_kernel_that_is_left(check_ending, device):
    check_ending("wait", "handler", device)


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "c99"), ("g++", "c++11")])
def test_headers_suit_a_plain_compiler(run_program, tmp_path, compiler, standard):
    source = tmp_path / "main.c"
    source.write_text(
        "#include <cuda.h>\n#include <cuda_profiler_api.h>\n#include <cuda_runtime.h>\n"
        "int main(void) { int v = 0; cudaRuntimeGetVersion(&v); return v != CUDA_VERSION; }\n"
    )
    folder = installation.library_dir()
    flags = [f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    flags += [f"-I{installation.include_dir()}", f"-L{folder}", f"-Wl,-rpath,{folder}", "-lcocl"]
    run_program(compiler, source, *flags, "-o", tmp_path / "main")
    run_program(tmp_path / "main")


def test_devices_command_marks_the_choice(run_program, device):
    code = "import sys; from cocl.cli.devices import run; sys.exit(run())"
    env = {"COCL_FORM": "resumable", "COCL_MEMORY": "heap"}
    listing = run_program(sys.executable, "-c", code, device=device, env=env).stdout
    chosen = [line for line in listing.splitlines() if line[:3].rstrip("0123456789") == "* "]
    assert len(chosen) == 1
    assert device.lower().replace("pocl", "portable") in chosen[0].lower()
    assert "resumable, else uniform" in listing and "heap: " in listing
