// What the runtime does to the process around it. The argument names a scenario.
#include <locale.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "check.h"

__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x; }

__global__ void chatter(int lines) {
  for (int i = 0; i < lines; ++i) printf("%d %s\n", i, "of a line that takes up some room");
}

// 32 MiB for a block of 1024, which is more than a thread's usual stack.
__global__ void hoard(int* out, int place) {
  volatile int kept[8192];
  kept[place] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = kept[place];
}

static void use_device() {
  check::DeviceArray<int> out(8);
  count<<<1, 8>>>(out);
  CHECK_EQ(out.read()[7], 7);
}

static std::vector<void*> signal_handlers() {
  return check::tabulate(31, [](int i) {
    struct sigaction action = {};
    sigaction(i + 1, nullptr, &action);
    return (void*)action.sa_handler;
  });
}

static void keeps_its_state() {
  for (int number : {SIGTERM, SIGSEGV, SIGUSR1}) signal(number, [](int) { _exit(9); });
  auto before = signal_handlers();
  srand(2);
  const int first = rand(), second = rand();
  srand(2);
  CHECK_EQ(rand(), first);
  use_device();
  CHECK_EQ(rand(), second);
  CHECK_EQ(signal_handlers(), before);
  CHECK_EQ(std::string(setlocale(LC_ALL, nullptr)), "C");
  for (const char* name : {"PYOPENCL_NO_CACHE", "OPENBLAS_NUM_THREADS", "POCL_SIGFPE_HANDLER"})
    CHECK(!getenv(name));
}

static void forks() {
  check::DeviceArray<int> out(8);
  count<<<1, 8>>>(out);
  if (fork() == 0) exit(cudaDeviceSynchronize() == cudaErrorInitializationError ? 5 : 6);
  int status;
  wait(&status);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 5);
  CHECK_EQ(out.read()[7], 7);
}

// Before the first call, each child starts a runtime of its own, whichever thread forked it.
static void forks_first() {
  auto spawn = [] {
    if (fork() != 0) return;
    use_device();
    exit(5 + check::failures);
  };
  spawn();
  std::thread(spawn).join();
  use_device();
  for (int status, i = 0; i < 2; ++i) CHECK(wait(&status) > 0 && status == 5 << 8);
}

static void has_large_arrays() {
  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, hoard));
  int threads = attributes.maxThreadsPerBlock;
  CHECK(threads >= 128);
  check::DeviceArray<int> out(threads);
  hoard<<<1, threads>>>(out, 8000);
  CHECK_EQ(out.read(), check::tabulate(threads, [](int i) { return i; }));
}

static void prints_too_much() {
  for (int lines : {200000, 2}) {
    chatter<<<1, 1>>>(lines);
    CHECK_CUDA(cudaDeviceSynchronize());
  }
}

int main(int, char** arguments) {
  std::string scenario = arguments[1];
  if (scenario == "idle") return cudaGetLastError() != cudaSuccess;
  if (scenario == "status") return puts(cudaGetErrorName(cudaFree(nullptr))) < 0;
  if (scenario == "state") keeps_its_state();
  if (scenario == "fork") forks();
  if (scenario == "fork_first") forks_first();
  if (scenario == "arrays") has_large_arrays();
  if (scenario == "print") prints_too_much();
  if (scenario == "threads")
    for (int i = 0; i < 3; ++i) std::thread(use_device).join();
  return check::result();
}
