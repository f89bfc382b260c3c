// A call with a bad argument gives CUDA's status, and leaves the data and the device as they were.
#include <cstdint>

#include "../check.h"

#define REFUSED(call) CHECK_STATUS(call, cudaErrorInvalidValue)
#define BAD_HANDLE(call) CHECK_STATUS(call, cudaErrorInvalidResourceHandle)

int main() {
  const auto to_device = cudaMemcpyHostToDevice, to_host = cudaMemcpyDeviceToHost;
  const size_t size = 1000;
  static char host[2 * size];
  char *freed, *pinned, *pointer;
  size_t pitch;
  check::DeviceArray<char> array(size), neighbour(size);
  char* device = array;
  CHECK_CUDA(cudaMallocHost(&pinned, size));
  CHECK_CUDA(cudaMalloc(&freed, size));
  CHECK_CUDA(cudaFree(freed));
  const auto before = array.read();

  for (char* foreign : {freed, device + 8, host, pinned}) {
    REFUSED(cudaFree(foreign));
    REFUSED(cudaFreeAsync(foreign, 0));
  }
  for (char* foreign : {device, pinned + 8, host}) REFUSED(cudaFreeHost(foreign));
  for (char* foreign : {freed, host, (char*)nullptr}) {
    REFUSED(cudaMemcpy(foreign, host + size, 4, to_device));
    REFUSED(cudaMemcpy(host + size, foreign, 4, to_host));
    REFUSED(cudaMemset(foreign, 0, 4));
  }

  REFUSED(cudaMemcpy(device, host, size + 1, to_device));
  REFUSED(cudaMemcpy(device, host, SIZE_MAX, to_device));
  REFUSED(cudaMemcpy(host, device, size + 1, to_host));
  REFUSED(cudaMemcpy(device + 1, neighbour, size, cudaMemcpyDeviceToDevice));
  REFUSED(cudaMemcpy(pinned, host, size + 1, cudaMemcpyHostToHost));
  REFUSED(cudaMemcpy2D(device, 512, host, 16, 16, 3, to_device));
  REFUSED(cudaMemset(device, 0, size + 1));
  CHECK_STATUS(cudaMemcpy2D(device, 8, host, 16, 16, 2, to_device), cudaErrorInvalidPitchValue);
  CHECK_CUDA(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(7)));

  REFUSED(cudaMalloc(nullptr, 4));
  REFUSED(cudaMallocPitch(&pointer, &pitch, SIZE_MAX, 2));
  CHECK_STATUS(cudaMallocPitch(&pointer, &pitch, 1 << 30, 1 << 30), cudaErrorMemoryAllocation);
  CHECK_STATUS(cudaMalloc(&pointer, SIZE_MAX), cudaErrorMemoryAllocation);
  CHECK_STATUS(cudaMallocHost(&pointer, SIZE_MAX), cudaErrorMemoryAllocation);
  CHECK_STATUS(cudaMallocAsync(&pointer, SIZE_MAX, 0), cudaErrorMemoryAllocation);

  BAD_HANDLE(cudaStreamDestroy(nullptr));
  BAD_HANDLE(cudaEventQuery(nullptr));
  BAD_HANDLE(cudaEventDestroy(nullptr));
  BAD_HANDLE(cudaMemcpy2DToArray(nullptr, 0, 0, host, 4, 4, 1, to_device));
  REFUSED(cudaGraphDestroy(nullptr));
  REFUSED(cudaMemPoolDestroy(nullptr));
  REFUSED(cudaDeviceGetLimit(&pitch, cudaLimit(99)));
  CHECK_STATUS(cudaSetDevice(-1), cudaErrorInvalidDevice);

  CHECK_STATUS(cudaGetLastError(), cudaErrorInvalidDevice);
  CHECK_EQ(array.read(), before);
  CHECK_EQ(neighbour.read(), before);
  return check::result();
}
