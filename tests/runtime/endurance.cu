// Long and crowded use of the runtime.
//
//   endurance threads ROUNDS        16 threads use all kinds of object at once
//   endurance cycles ROUNDS [PATH]  prints each path's heap and resident size, four times
#include <dlfcn.h>
#include <malloc.h>

#include <cassert>
#include <functional>
#include <thread>

#include "check.h"

__global__ void add(int* total, int amount) { atomicAdd(total, amount); }

// Python has to see each launch of a kernel that may fail.
__global__ void add_checked(int* total, int amount) {
  assert(amount > 0);
  atomicAdd(total, amount);
}

static int read(const int* total, cudaStream_t stream) {
  int value = -1;
  CHECK_CUDA(cudaMemcpyAsync(&value, total, sizeof value, cudaMemcpyDeviceToHost, stream));
  CHECK_CUDA(cudaStreamSynchronize(stream));
  return value;
}

static cudaGraphExec_t capture(cudaStream_t stream, int* total, int amount) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  add<<<1, 1, 0, stream>>>(total, amount);
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  CHECK_CUDA(cudaGraphDestroy(graph));
  return executable;
}

// The kernels are shared, so an argument that reached another thread's launch would show.
static void work_in_a_crowd(int id, int rounds, cudaStream_t common) {
  for (int round = 0; round < rounds; ++round) {
    const int amount = 1 + id + 16 * round;
    cudaStream_t own;
    cudaEvent_t event;
    int *total, *pinned;
    CHECK_CUDA(cudaStreamCreateWithFlags(&own, round % 2 ? cudaStreamNonBlocking : 0));
    const cudaStream_t choices[] = {own, nullptr, cudaStreamPerThread, common};
    const cudaStream_t stream = choices[(id + round) % 4];
    CHECK_CUDA(cudaEventCreate(&event));
    CHECK_CUDA(round % 3 ? cudaMalloc(&total, 4 << id) : cudaMallocAsync(&total, 4, stream));
    CHECK_CUDA(cudaMallocHost(&pinned, sizeof *pinned));

    CHECK_CUDA(cudaMemsetAsync(total, 0, sizeof *total, stream));
    for (int i = 0; i < 4; ++i) add<<<1, 2, 0, stream>>>(total, amount);
    add_checked<<<1, 1, 0, stream>>>(total, amount);
    CHECK_CUDA(cudaEventRecord(event, stream));
    CHECK_CUDA(cudaStreamWaitEvent(own, event));
    CHECK_CUDA(cudaMemcpyAsync(pinned, total, sizeof *total, cudaMemcpyDeviceToHost, own));
    CHECK_CUDA(cudaLaunchHostFunc(own, [](void* value) { ++*(int*)value; }, pinned));
    CHECK_CUDA(id % 8 ? cudaStreamSynchronize(own) : cudaDeviceSynchronize());
    CHECK_EQ(*pinned, 9 * amount + 1);

    if (id % 2) CHECK_STATUS(cudaFree(&round), cudaErrorInvalidValue);
    CHECK_CUDA(round % 3 ? cudaFree(total) : cudaFreeAsync(total, stream));
    CHECK_CUDA(cudaFreeHost(pinned));
    CHECK_CUDA(cudaEventDestroy(event));
    CHECK_CUDA(cudaStreamDestroy(own));
    CHECK_STATUS(cudaGetLastError(), id % 2 ? cudaErrorInvalidValue : cudaSuccess);
  }
}

// All of them make the process's first call at once.
static void crowd(int rounds) {
  std::vector<std::thread> threads;
  for (int id = 0; id < 16; ++id)
    threads.emplace_back([=] {
      CHECK_CUDA(cudaFree(nullptr));
      static const cudaStream_t common = [] {
        cudaStream_t stream;
        CHECK_CUDA(cudaStreamCreate(&stream));
        return stream;
      }();
      work_in_a_crowd(id, rounds, common);
    });
  for (auto& thread : threads) thread.join();
}

template <class... Arguments>
static long python(const char* function, Arguments... arguments) {
  return ((long (*)(Arguments...))dlsym(RTLD_DEFAULT, function))(arguments...);
}

// What malloc has handed out, and at least 16 bytes for each of Python's small objects.
static long heap_size() {
  const int lock = python("PyGILState_Ensure");
  python("PyGC_Collect");
  const long count = python("PyObject_CallNoArgs", python("PySys_GetObject", "getallocatedblocks"));
  const long objects = python("PyLong_AsLong", count);
  python("PyGILState_Release", lock);
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd + 16 * objects;
}

static long resident_size() {
  long pages = 0;
  FILE* file = fopen("/proc/self/statm", "r");
  CHECK_EQ(fscanf(file, "%*d %ld", &pages), 1);
  fclose(file);
  return pages * 4096;
}

static void cycle(int rounds, const std::string& only) {
  int *total, *pinned, expected = 0, pageable = 0;
  cudaStream_t stream;
  cudaEvent_t lasting;
  CHECK_CUDA(cudaMalloc(&total, 2 * sizeof *total));
  CHECK_CUDA(cudaMemset(total, 0, sizeof *total));
  CHECK_CUDA(cudaMallocHost(&pinned, sizeof *pinned));
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaEventCreate(&lasting));
  const cudaGraphExec_t graph = capture(stream, total, 1);
  auto launch = [&](cudaStream_t on) { add<<<1, 1, 0, on>>>(total, 1), ++expected; };

  // None of these waits for the device.
  const std::pair<std::string, std::function<void(int)>> paths[] = {
      {"shortcut", [&](int) { launch(stream); }},
      {"python", [&](int) { add_checked<<<1, 1, 0, stream>>>(total, 1), ++expected; }},
      {"malloc",
       [&](int round) {
         void* memory;
         CHECK_CUDA(cudaMalloc(&memory, 1 + round % 5000 / 2 * 997));
         CHECK_CUDA(cudaFree(memory));
       }},
      {"pool",
       [&](int) {
         void* memory;
         CHECK_CUDA(cudaMallocAsync(&memory, 100, stream));
         CHECK_CUDA(cudaFreeAsync(memory, stream));
       }},
      {"copies",
       [&](int) {
         CHECK_CUDA(cudaMemcpyAsync(total + 1, &pageable, 4, cudaMemcpyHostToDevice, stream));
         launch(stream);
         CHECK_CUDA(cudaMemcpyAsync(pinned, total, 4, cudaMemcpyDeviceToHost, stream));
       }},
      {"events",
       [&](int) {
         cudaEvent_t event;
         CHECK_CUDA(cudaEventCreate(&event));
         CHECK_CUDA(cudaEventRecord(event, stream));
         CHECK_CUDA(cudaStreamWaitEvent(nullptr, event));
         CHECK_CUDA(cudaEventRecord(lasting));
         CHECK_CUDA(cudaEventDestroy(event));
       }},
      {"streams",
       [&](int) {
         cudaStream_t brief;
         CHECK_CUDA(cudaStreamCreate(&brief));
         launch(brief);
         CHECK_CUDA(cudaStreamDestroy(brief));
       }},
      {"replay", [&](int) { CHECK_CUDA(cudaGraphLaunch(graph, stream)), ++expected; }},
      {"graphs",
       [&](int) {
         const cudaGraphExec_t brief = capture(stream, total, 1);
         CHECK_CUDA(cudaGraphLaunch(brief, stream)), ++expected;
         CHECK_CUDA(cudaGraphExecDestroy(brief));
       }},
      {"callbacks", [&](int) { CHECK_CUDA(cudaLaunchHostFunc(stream, [](void*) {}, nullptr)); }},
      {"errors",
       [&](int round) {
         CHECK_STATUS(cudaFree(&pageable + round), cudaErrorInvalidValue);
         cudaGetLastError();
       }},
  };
  for (const auto& [name, step] : paths) {
    if (!only.empty() && name != only) continue;
    printf("%s", name.c_str());
    for (int quarter = 0; quarter < 4; ++quarter) {
      for (int round = 0; round < rounds / 4; ++round) step(round);
      CHECK_CUDA(cudaDeviceSynchronize());
      printf(" %ld %ld", heap_size(), resident_size());
    }
    puts("");
    fflush(stdout);
  }
  CHECK_EQ(read(total, stream), expected);
}

int main(int count, char** arguments) {
  const int rounds = atoi(arguments[2]);
  if (arguments[1] == std::string("threads"))
    crowd(rounds);
  else
    cycle(rounds, count > 3 ? arguments[3] : "");
  return check::result();
}
