// Ways in which a program ends while the device is in use.
//
//   endings ACTIVITY ENDING
//
// One thread keeps up the activity, and another brings about the ending.
#include <signal.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "check.h"

__global__ void spin(volatile int* flag) {
  *flag = 1;
  while (*flag) {}
}

// Each block size is another build on a CPU.
__global__ void rotate(int* out) {
  __shared__ int ring[1024];
  ring[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = ring[(threadIdx.x + 1) % blockDim.x];
}

static std::atomic<bool> under_way;

static struct Farewell {
  ~Farewell() { puts("destructors ran"); }
} farewell;

static void keep_up(std::string activity) {
  int *out, *flag;
  under_way = activity == "start";
  cudaMalloc(&out, 4096);
  if (activity == "wait") {
    cudaMallocHost(&flag, sizeof *flag);
    spin<<<1, 1>>>(flag);
    while (!*(volatile int*)flag) usleep(1000);
    under_way = true;
    cudaDeviceSynchronize();
  }
  for (int round = 0;; ++round) {
    rotate<<<1, activity == "build" ? 1 + round % 1024 : 1>>>(out);
    if (round == 0) cudaDeviceSynchronize();
    if (round == 1) under_way = true;
  }
}

static void await_activity() {
  while (!under_way) usleep(1000);
  usleep(100000);
}

int main(int, char** arguments) {
  const std::string activity = arguments[1], ending = arguments[2];
  setsid();
  signal(SIGINT, SIG_DFL);
  if (ending == "handler")
    signal(SIGINT, [](int) {
      cudaDeviceReset();
      exit(7);
    });
  if (ending == "return") {
    std::thread(keep_up, activity).detach();
    await_activity();
    return 7;
  }
  if (ending == "callback") {
    cudaLaunchHostFunc(0, [](void*) { exit(7); }, nullptr);
    return cudaDeviceSynchronize();
  }
  std::thread([=] {
    await_activity();
    if (ending == "exit") exit(7);
    if (getsid(0) != getpid()) abort();
    kill(0, SIGINT);  // as a terminal does, to the whole group, which is our own
  }).detach();
  keep_up(activity);
}
