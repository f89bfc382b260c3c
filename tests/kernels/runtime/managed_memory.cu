// Managed allocations and variables, which the host and kernels use in turn.
#include "../check.h"

struct Link {
  Link* next;
  int value;
};

__managed__ Link* head;
__device__ __managed__ int total = 1 << 4, steps[1 << 1] = {2, 3};
namespace inner {
static __managed__ Link last = {nullptr, 5};  // a comment; with a semicolon
}
__device__ int launches = 100;

__global__ void walk(int* sum) {
  for (Link* link = head; link; link = link->next) *sum += link->value *= steps[1];
  steps[0] = ++launches;
}

static void run() {
  walk<<<1, 1>>>(&total);
  CHECK_CUDA(cudaDeviceSynchronize());
}

int main() {
  CHECK_EQ(total, 16);
  CHECK_EQ(sizeof steps, 2 * sizeof(int));
  Link* links;
  CHECK_CUDA(cudaMallocManaged(&links, 2 * sizeof(Link)));
  links[0] = {links + 1, 1};
  links[1] = {&inner::last, 2};
  head = links;

  cudaMemLocation device = {cudaMemLocationTypeDevice, 0}, host = {cudaMemLocationTypeHost, 0};
  cudaStream_t stream;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaMemAdvise(links, sizeof(Link), cudaMemAdviseSetPreferredLocation, host));
  CHECK_CUDA(cudaMemPrefetchAsync(links, 2 * sizeof(Link), device, 0, stream));
  CHECK_CUDA(cudaStreamAttachMemAsync(stream, links, 0, cudaMemAttachGlobal));
  run();
  CHECK(total == 40 && links[1].value == 6 && inner::last.value == 15 && steps[0] == 101);

  check::DeviceArray<int> seven(1, 7);
  const int two = 2;
  CHECK_CUDA(cudaMemcpyToSymbol(steps, &two, sizeof two, sizeof(int)));
  CHECK_CUDA(cudaMemcpy(&links[0].value, seven, sizeof(int), cudaMemcpyDeviceToDevice));
  CHECK_CUDA(cudaMemset(&links[1].next, 0, sizeof(Link*)));
  run();
  CHECK_EQ(total, 40 + 14 + 12);

  for (void* pointer : {(void*)&links[1], (void*)&total}) {
    cudaPointerAttributes attributes;
    CHECK_CUDA(cudaPointerGetAttributes(&attributes, pointer));
    CHECK(attributes.type == cudaMemoryTypeManaged && attributes.hostPointer == pointer);
  }
  CHECK_STATUS(cudaMemPrefetchAsync(seven, 4, device, 0), cudaErrorInvalidValue);
  CHECK_STATUS(cudaMallocManaged(&head, 4, cudaMemAttachSingle), cudaErrorInvalidValue);
  cudaGetLastError();
  CHECK_CUDA(cudaFree(links));
  return check::result();
}
