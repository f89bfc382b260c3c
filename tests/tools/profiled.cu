// A program to profile and to log. Its argument names the scenario.
#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <nvtx3/nvToolsExtCudaRt.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <thread>
#include <vector>

#include "check.h"

constexpr int N = 1 << 16;
__device__ int counter;

namespace physics {
template <class T>
__global__ void scale(T *x, T factor) {
  x[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}
}  // namespace physics

static __global__ void count() { counter++; }

__global__ void wait_for(volatile int *flags) {
  flags[1] = 1;
  while (!flags[0]) {
  }
}

void work() {
  std::vector<float> host(N, 1);
  float *x, *y, *pinned;
  cudaStream_t stream;
  CHECK_CUDA(cudaMalloc(&x, N * 4));
  CHECK_CUDA(cudaMalloc(&y, N * 4));
  CHECK_CUDA(cudaMallocHost(&pinned, N * 4));
  CHECK_CUDA(cudaStreamCreate(&stream));
  nvtxNameCudaStreamA(stream, "side");

  nvtxRangePushA("repeats");
  for (int i = 0; i < 10; i++) {  // libcocl would make all but the first of each by itself
    CHECK_CUDA(cudaMemcpy(x, host.data(), 1024, cudaMemcpyHostToDevice));
    CHECK_CUDA(cudaMemset(y + 1, 0, 1001));
    physics::scale<<<2, 128>>>(x, 2.f);
    CHECK_CUDA(cudaDeviceSynchronize());
  }
  nvtxRangePop();
  CHECK_CUDA(cudaMemcpy(host.data(), x, N * 4, cudaMemcpyDeviceToHost));
  CHECK_EQ(host[0], 2.f);
  CHECK_CUDA(cudaMemcpyAsync(y, x, N * 4, cudaMemcpyDeviceToDevice, stream));
  CHECK_CUDA(cudaMemcpy2DAsync(pinned, 64, y, 128, 32, 4, cudaMemcpyDeviceToHost, stream));
  CHECK_CUDA(cudaLaunchHostFunc(stream, [](void *) { usleep(2000); }, nullptr));

  cudaGraph_t graph;
  cudaGraphExec_t instance;
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < 2; i++) count<<<1, 1, 0, stream>>>();
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&instance, graph, 0));
  for (int i = 0; i < 3; i++) CHECK_CUDA(cudaGraphLaunch(instance, stream));
  CHECK_CUDA(cudaStreamSynchronize(stream));
  count<<<1, 1>>>();  // nothing waits for this one but the exit
}

void libraries() {
  float *x, two = 2;
  cublasHandle_t blas;
  cufftHandle plan;
  CHECK_CUDA(cudaMalloc(&x, 512));
  CHECK_CUDA(cudaMemset(x, 0, 512));
  CHECK(!cublasCreate(&blas) && !cublasSscal(blas, 128, &two, x, 1));
  CHECK(!cufftPlan1d(&plan, 64, CUFFT_C2C, 1));
  CHECK(!cufftExecC2C(plan, (cufftComplex *)x, (cufftComplex *)x, CUFFT_FORWARD));
}

// Runs a kernel until `meanwhile` returns.
void hold(void (*meanwhile)()) {
  int *flags;
  CHECK_CUDA(cudaMallocHost(&flags, 8));
  volatile int *seen = flags;
  seen[0] = seen[1] = 0;
  count<<<1, 1>>>();
  CHECK_CUDA(cudaDeviceSynchronize());
  nvtxRangePushA("held");
  wait_for<<<1, 1>>>(flags);
  while (!seen[1]) usleep(100);
  nvtxMarkA("running");
  meanwhile();
  nvtxMarkA("released");
  seen[0] = 1;
  CHECK_CUDA(cudaDeviceSynchronize());
  nvtxRangePop();
}

void annotations() {
  nvtxDomainHandle_t domain = nvtxDomainCreateW(L"solver");
  CHECK(domain == nvtxDomainCreateA("solver"));
  nvtxDomainNameCategoryA(domain, 3, "setup");
  nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE, 3};
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  event.payloadType = NVTX_PAYLOAD_TYPE_FLOAT;
  event.payload.fValue = 1.5f;

  printf("%d ", nvtxRangePushA("outer \"quoted\"\\\n"));
  printf("%d ", nvtxRangePushW(L"wide \u00e9\U0001F600"));
  printf("%d ", nvtxDomainRangePushEx(domain, &event));
  printf("%d ", nvtxRangePop());
  printf("%d ", nvtxRangePop());
  printf("%d ", nvtxRangePop());
  printf("%d\n", nvtxDomainRangePop(domain));

  const nvtxRangeId_t range = nvtxRangeStartA("across threads");
  std::thread([=] {
    nvtxNameOsThreadA(syscall(SYS_gettid), "helper");
    nvtxMarkA(std::string(5000, '"').c_str());
    nvtxMarkA("caf\xc3\xa9 \xff");
    nvtxMarkEx(nullptr);
    nvtxRangeEnd(range);
  }).join();
  nvtxRangeEnd(range);
  if (fflush(stdout), fork() == 0) nvtxMarkA("forked"), _exit(0);
  wait(nullptr);
}

void calls() {
  int version, value = 0;
  CUdevice device;
  CUmodule module;
  cudaRuntimeGetVersion(&version);
  cudaMemcpyToSymbol(counter, &value, 4);
  cuDeviceGet(&device, 0);
  cuModuleLoad(&module, "no such file");
  std::thread([] { cudaSetDevice(99), cudaGetLastError(); }).join();
}

int main(int, char **argv) {
  const std::string scenario = argv[1];
  if (scenario == "work") work();
  if (scenario == "libraries") libraries();
  if (scenario == "annotations") annotations();
  if (scenario == "calls") calls(), libraries(), work();
  if (scenario == "held") hold([] { usleep(200000); });
  if (scenario == "crash") hold([] { raise(SIGKILL); });
  if (scenario == "hang") hold([] { puts("ready"), fflush(stdout), sleep(100); });
  return check::result();
}
