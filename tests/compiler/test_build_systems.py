import re
import shutil
import sys

import pytest

KERNEL = """
    #include <cstdio>
    __device__ int answer();
    __global__ void show() { printf("%d\\n", answer()); }
    void launch() { show<<<1, 1>>>(); }
"""
ANSWER = "__device__ int answer() { return 42; }"
MAIN = """
    #include <cublas_v2.h>
    #include <cuda_runtime.h>
    #include <cufft.h>
    #include <curand.h>
    void launch();
    int main() {
      launch();
      int blas = 0, fft = 0, rand = 0;
      cublasGetProperty(MAJOR_VERSION, &blas), cufftGetVersion(&fft), curandGetVersion(&rand);
      bool agree = blas == CUBLAS_VER_MAJOR && fft == CUFFT_VERSION && rand == CURAND_VERSION;
      return cudaDeviceSynchronize() || !agree;
    }
"""
MAKEFILE = """
CUDA_PATH ?= /usr/local/cuda
LIBS = -lcudart -lcublas -lcufft -lcurand
app: main.cpp kernel.o answer.o
\tnvcc -arch=sm_60 -dlink kernel.o answer.o -o link.o
\t$(CXX) -I$(CUDA_PATH)/include $^ link.o -L$(CUDA_PATH)/lib64 $(LIBS) -o $@
%.o: %.cu
\t$(CUDA_PATH)/bin/nvcc -ccbin $(CXX) -m64 --threads 0 -gencode arch=compute_50,code=sm_50 -dc $<
"""
CMAKE_PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    project(example LANGUAGES CXX CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
    add_library(answer STATIC answer.cu)
    add_executable(app main.cpp kernel.cu)
    target_compile_features(app PRIVATE cuda_std_17)
    target_link_libraries(app answer CUDA::cudart CUDA::cuda_driver CUDA::nvrtc)
    target_link_libraries(app CUDA::cublas CUDA::cublasLt CUDA::cufft CUDA::curand)
    add_executable(static_app main.cpp kernel.cu)
    target_link_libraries(static_app answer CUDA::cudart_static)
    target_link_libraries(static_app CUDA::cublas_static CUDA::cufft_static CUDA::curand_static)
"""


@pytest.fixture
def project(shop):
    for name, text in {"kernel.cu": KERNEL, "answer.cu": ANSWER, "main.cpp": MAIN}.items():
        shop.write(name, text)
    return shop


def in_environment(shop, script, *programs):
    """Runs `script` in a shell that has evaluated `cocl env`."""
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not installed")
    setup = 'eval "$("$0" -m cocl.cli.main env)"'
    return shop.call("sh", "-ec", f"{setup}\n{script}", sys.executable)


def test_makefile(project, run_program):
    project.write("Makefile", MAKEFILE)
    in_environment(project, "make")
    assert run_program(project.folder / "app").stdout == "42\n"


@pytest.mark.parametrize("steps", [["-c a.cu"], ["-dc a.cu", "-dlink a.o"]])
def test_a_link_with_another_runtime_fails(shop, steps):
    shop.write("a.cu", "__device__ int a; int main() {}")
    hooks = ("RegisterFatBinary", "RegisterFatBinaryEnd", "RegisterVar", "UnregisterFatBinary")
    shop.write("cudart.c", "".join(f"void __cuda{hook}(void) {{}}" for hook in hooks))
    for step in steps:
        shop.compile(*step.split())
    errors = shop.call("cc", *shop.folder.glob("*.o"), "cudart.c", succeeds=False).stderr
    assert re.findall(r"undefined reference to .(\w+)", errors) == [
        "link_with_libcocl_instead_of_libcudart"
    ]


@pytest.mark.parametrize(("generator", "tool"), [("Unix Makefiles", "make"), ("Ninja", "ninja")])
def test_cmake(project, run_program, generator, tool):
    project.write("CMakeLists.txt", CMAKE_PROJECT)
    in_environment(project, f"cmake -B build -G '{generator}'; cmake --build build", "cmake", tool)
    for name in ("app", "static_app"):
        assert run_program(project.folder / "build" / name).stdout == "42\n"


def test_pkg_config(shop, run_program):
    shop.write("a.c", "#include <cuda_runtime.h>\nint main(void) { return cudaFree(0); }")
    in_environment(shop, 'eval "cc a.c $(pkg-config --cflags --libs cudart)"', "pkg-config")
    run_program(shop.folder / "a.out")
