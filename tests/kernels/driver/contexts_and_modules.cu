// The driver API and NVRTC: contexts, memory, streams, modules and launches, beside the runtime API.
// flags: -lcuda -lnvrtc
#include <cuda.h>
#include <nvrtc.h>

#include <cstddef>
#include <cstring>
#include <thread>

#include "../check.h"

#define OK(...) CHECK_EQ(int(__VA_ARGS__), 0)

const char* const source = R"(
#include "lib/scale.h"
struct Pair { char tag; double weight; };
namespace table { __constant__ int offsets[2] = {10, 20}; }
extern "C" { __device__ int launches; }

template <int Index>
__global__ void mix(char small, int* out, Pair pair, short last) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = scaled(threadIdx.x);
  __syncthreads();
  int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  out[block * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x] + block + small +
                                          pair.tag * pair.weight + last + table::offsets[Index];
  if (block == 0 && threadIdx.x == 0) ++launches;
}
)";

struct Compiled {
  std::string image, kernel, offsets;
};

Compiled compile() {
  const char *header = "int scaled(int x) { return x * FACTOR; }", *name = "lib/scale.h";
  const char *options[] = {"-DFACTOR=3", "--gpu-architecture=compute_80", "-default-device"};
  const char *unknown = "--no-such-option", *kernel = "", *offsets = "";
  nvrtcProgram program;
  OK(nvrtcCreateProgram(&program, source, "mix.cu", 1, &header, &name));
  CHECK_EQ(nvrtcCompileProgram(program, 1, &unknown), NVRTC_ERROR_INVALID_OPTION);
  OK(nvrtcDestroyProgram(&program));

  OK(nvrtcCreateProgram(&program, source, "mix.cu", 1, &header, &name));
  OK(nvrtcAddNameExpression(program, "mix<2 - 1>"));
  OK(nvrtcAddNameExpression(program, "&table::offsets"));
  CHECK_EQ(nvrtcGetLoweredName(program, "mix<2 - 1>", &kernel),
           NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  OK(nvrtcCompileProgram(program, 3, options));
  CHECK_EQ(nvrtcAddNameExpression(program, "mix<0>"),
           NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
  CHECK_EQ(nvrtcGetLoweredName(program, "mix<0>", &kernel), NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
  OK(nvrtcGetLoweredName(program, "mix<2 - 1>", &kernel));
  OK(nvrtcGetLoweredName(program, "&table::offsets", &offsets));
  size_t size = 1;
  OK(nvrtcGetPTXSize(program, &size));
  std::vector<char> text(size);
  OK(nvrtcGetPTX(program, text.data()));
  CHECK_EQ(std::strlen(text.data()) + 1, size);
  Compiled compiled = {text.data(), kernel, offsets};
  OK(nvrtcDestroyProgram(&program));
  return compiled;
}

CUcontext current() {
  CUcontext context = nullptr;
  OK(cuCtxGetCurrent(&context));
  return context;
}

CUcontext create(CUdevice device) {
  CUcontext context = nullptr;
  CUctxCreateParams parameters = {};
  OK(cuCtxCreate(&context, &parameters, 0, device));
  return context;
}

template <class T>
std::vector<T> read(CUdeviceptr pointer, size_t count) {
  std::vector<T> values(count);
  OK(cuMemcpyDtoH(values.data(), pointer, count * sizeof(T)));
  return values;
}

void before_any_context() {
  int count = 0;
  CUdeviceptr pointer;
  const char* text = "";
  CHECK_EQ(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  CHECK_EQ(cuInit(1), CUDA_ERROR_INVALID_VALUE);
  OK(cuInit(0));
  OK(cuDeviceGetCount(&count));
  CUdevice device;
  CHECK_EQ(cuDeviceGet(&device, count), CUDA_ERROR_INVALID_DEVICE);
  CHECK(!current());
  CHECK_EQ(cuMemAlloc(&pointer, 4), CUDA_ERROR_INVALID_CONTEXT);
  OK(cuGetErrorName(CUDA_ERROR_NOT_FOUND, &text));
  CHECK_EQ(std::string(text), "CUDA_ERROR_NOT_FOUND");
  CHECK_EQ(cuGetErrorString(CUresult(99), &text), CUDA_ERROR_INVALID_VALUE);
  CHECK(!text);
}

void both_apis_see_one_device(CUdevice device) {
  cudaDeviceProp properties;
  CHECK_CUDA(cudaGetDeviceProperties(&properties, 0));
  char name[256];
  size_t memory = 0;
  int rows = 0;
  OK(cuDeviceGetName(name, sizeof name, device));
  OK(cuDeviceTotalMem(&memory, device));
  OK(cuDeviceGetAttribute(&rows, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, device));
  CHECK_EQ(std::string(name), std::string(properties.name));
  CHECK_EQ(memory, properties.totalGlobalMem);
  CHECK_EQ(rows, properties.maxGridSize[1]);
}

void contexts(CUdevice device) {
  check::DeviceArray<int> kept(4, 7);  // this makes the primary context current
  CUcontext primary = nullptr, popped = nullptr;
  OK(cuDevicePrimaryCtxRetain(&primary, device));
  CHECK_EQ(current(), primary);

  CUcontext own = create(device);
  CHECK_EQ(current(), own);
  CUdeviceptr pointer, base;
  size_t size;
  OK(cuMemAlloc(&pointer, 1000));
  std::thread([&] {
    CHECK(!current());
    OK(cuCtxPushCurrent(own));
    OK(cuMemGetAddressRange(&base, &size, pointer + 10));
    OK(cuCtxPopCurrent(&popped));
  }).join();
  CHECK(popped == own && base == pointer && size >= 1000);
  OK(cuCtxDestroy(own));
  CHECK_EQ(current(), primary);
  CHECK(cuMemGetAddressRange(&base, &size, pointer) != CUDA_SUCCESS);

  OK(cuDevicePrimaryCtxRelease(device));  // the runtime still holds it
  CHECK_EQ(read<int>(CUdeviceptr(kept.get()), 4), std::vector<int>(4, 7));
}

void fills() {
  const int count = 100003;
  CUdeviceptr words;
  OK(cuMemAlloc(&words, 4 * count));
  OK(cuMemsetD8(words, 0xEE, 4 * count));
  OK(cuMemsetD32(words + 4, 0x81020304, count - 2));
  OK(cuMemsetD16(words + 8, 0xA0B0, 3));
  std::vector<unsigned> expected(count, 0x81020304);
  expected.front() = expected.back() = 0xEEEEEEEE;
  expected[2] = 0xA0B0A0B0;
  expected[3] = 0x8102A0B0;
  CHECK_EQ(read<unsigned>(words, count), expected);
  CHECK_EQ(cuMemsetD32(words + 2, 1, 1), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemFree(words));
  CHECK_EQ(cuMemAlloc(&words, 0), CUDA_ERROR_INVALID_VALUE);
}

void managed_memory_and_callbacks(CUdevice device) {
  int order = 0, managed = 0;
  CUstream stream;
  OK(cuStreamCreate(&stream, 0));
  OK(cuLaunchHostFunc(stream, [](void* data) { *(int*)data += 1; }, &order));
  OK(cuStreamAddCallback(stream, [](CUstream, CUresult s, void* data) { *(int*)data *= 10 + s; }, &order, 0));
  OK(cuStreamSynchronize(stream));
  CHECK_EQ(order, 10);
  OK(cuDeviceGetAttribute(&managed, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY, device));
  if (CUdeviceptr word; managed && OK(cuMemAllocManaged(&word, 4, CU_MEM_ATTACH_GLOBAL))) {
    OK(cuMemsetD32Async(word, 258, 1, stream));
    OK(cuStreamSynchronize(stream));
    CHECK_EQ(*(int*)word, 258);
    OK(cuMemFree(word));
  }
  OK(cuStreamDestroy(stream));
}

void launches(const Compiled& compiled) {
  const int threads = 32, count = 2 * 3 * threads, shared = threads * sizeof(int);
  CUmodule module;
  CUfunction mix, absent;
  CUdeviceptr out, offsets, counter;
  CUstream stream;
  CUevent done;
  size_t size = 0;
  int *pinned, most = 0, grid = 0, block = 0;
  OK(cuModuleLoadDataEx(&module, compiled.image.c_str(), 0, nullptr, nullptr));
  OK(cuModuleGetFunction(&mix, module, compiled.kernel.c_str()));
  CHECK_EQ(cuModuleGetFunction(&absent, module, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuModuleGetGlobal(&offsets, &size, module, compiled.offsets.c_str()));
  OK(cuModuleGetGlobal(&counter, nullptr, module, "launches"));
  CHECK_EQ(size, 2 * sizeof(int));
  OK(cuMemAlloc(&out, count * sizeof(int)));
  OK(cuMemHostAlloc((void**)&pinned, count * sizeof(int), 0));
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(cuEventCreate(&done, CU_EVENT_DISABLE_TIMING));

  struct Arguments {
    char small;
    CUdeviceptr out;
    struct { char tag; double weight; } pair;
    short last;
  } packed = {1, out, {4, 2.5}, 100};
  void* each[] = {&packed.small, &packed.out, &packed.pair, &packed.last};
  size = offsetof(Arguments, last) + sizeof packed.last;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                   CU_LAUNCH_PARAM_END};
  for (int offset : {20, 5000}) {
    const bool first = offset == 20;
    if (!first) OK(cuMemcpyHtoDAsync(offsets + sizeof(int), &offset, sizeof offset, stream));
    OK(cuLaunchKernel(mix, 1, 2, 3, threads, 1, 1, shared, stream, first ? each : nullptr,
                      first ? nullptr : extra));
    OK(cuMemcpyDtoHAsync(pinned, out, count * sizeof(int), stream));
    CHECK_CUDA(cudaEventRecord(done, stream));
    OK(cuEventSynchronize(done));
    CHECK_EQ(std::vector<int>(pinned, pinned + count), check::tabulate(count, [&](int i) {
               return 3 * (threads - 1 - i % threads) + i / threads + 111 + offset;
             }));
  }
  CHECK_EQ(read<int>(counter, 1), std::vector<int>{2});
  CHECK_EQ(cuLaunchKernel(mix, 0, 1, 1, 1, 1, 1, 0, stream, each, nullptr), CUDA_ERROR_INVALID_VALUE);

  OK(cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, mix));
  OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, mix, [](int n) { return n * sizeof(int); }, 0, 128));
  CHECK(most >= threads && grid > 0 && block > 0 && block <= 128);
  OK(cuFuncSetAttribute(mix, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024));
  OK(cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, mix));
  CHECK_EQ(most, 1024);

  OK(cuEventDestroy(done));
  OK(cuStreamDestroy(stream));
  OK(cuMemFreeHost(pinned));
  OK(cuMemFree(out));
  OK(cuModuleUnload(module));
}

int main() {
  before_any_context();
  CUdevice device;
  OK(cuDeviceGet(&device, 0));
  both_apis_see_one_device(device);
  contexts(device);
  fills();
  managed_memory_and_callbacks(device);
  launches(compile());
  return check::result();  // no failure of a driver call is the runtime's last error
}
