// Work, events and copies between the first and the last device, which may be the same.
#include "../check.h"

__device__ unsigned launches;

__global__ void append(unsigned* number, unsigned digit) {
  *number = *number * 10 + digit;
  ++launches;
}

int main() {
  int count;
  CHECK_CUDA(cudaGetDeviceCount(&count));
  const int ordinals[] = {0, count - 1};
  unsigned *numbers[2], *pinned, seen;
  cudaStream_t streams[2];
  cudaEvent_t done;
  for (int i : {1, 0}) {
    CHECK_CUDA(cudaSetDevice(ordinals[i]));
    CHECK_CUDA(cudaMalloc(&numbers[i], 4));
    CHECK_CUDA(cudaMemset(numbers[i], 0, 4));
    CHECK_CUDA(cudaStreamCreate(&streams[i]));
  }
  cudaDeviceProp properties;
  int chosen = -1;
  char address[16];
  unsigned domain, bus, slot;
  CHECK_CUDA(cudaGetDeviceProperties(&properties, 0));
  CHECK_CUDA(cudaChooseDevice(&chosen, &properties));
  CHECK(chosen >= 0 && chosen < count);
  CHECK_CUDA(cudaDeviceGetPCIBusId(address, sizeof address, 0));
  CHECK(std::sscanf(address, "%x:%x:%x", &domain, &bus, &slot) == 3);
  CHECK_EQ(int(bus), properties.pciBusID);
  CHECK_STATUS(cudaSetDevice(count), cudaErrorInvalidDevice);
  CHECK_CUDA(cudaHostAlloc(&pinned, 4, cudaHostAllocPortable));
  CHECK_CUDA(cudaEventCreate(&done));
  for (unsigned digit : {1, 2}) append<<<1, 1, 0, streams[0]>>>(numbers[0], digit);
  CHECK_CUDA(cudaEventRecord(done, streams[0]));

  CHECK_CUDA(cudaSetDevice(ordinals[1]));
  CHECK_CUDA(cudaStreamWaitEvent(streams[1], done));
  CHECK_CUDA(cudaMemcpyPeerAsync(numbers[1], ordinals[1], numbers[0], 0, 4, streams[1]));
  append<<<1, 1, 0, streams[1]>>>(numbers[1], 3);
  CHECK_CUDA(cudaMemcpyAsync(pinned, numbers[1], 4, cudaMemcpyDeviceToHost, streams[1]));
  CHECK_CUDA(cudaMemcpyPeer(numbers[0], 0, numbers[1], ordinals[1], 4));
  CHECK_CUDA(cudaMemcpyFromSymbol(&seen, launches, 4));
  CHECK_EQ(seen, count > 1 ? 1u : 3u);  // each device has its own variable
  CHECK_EQ(*pinned, 123u);
  cudaPointerAttributes attributes;
  CHECK_CUDA(cudaPointerGetAttributes(&attributes, numbers[0]));
  CHECK(attributes.type == cudaMemoryTypeDevice && attributes.device == 0);

  int reaches = 0;
  if (count > 1) {
    CHECK_STATUS(cudaEventRecord(done, streams[1]), cudaErrorInvalidResourceHandle);
    CHECK_CUDA(cudaDeviceCanAccessPeer(&reaches, ordinals[1], 0));
  }
  if (reaches) {
    CHECK_CUDA(cudaDeviceEnablePeerAccess(0, 0));
    CHECK_STATUS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessAlreadyEnabled);
    append<<<1, 1>>>(numbers[0], 4);
    CHECK_CUDA(cudaMemcpy(&seen, numbers[0], 4, cudaMemcpyDeviceToHost));
    CHECK_EQ(seen, 1234u);
    CHECK_CUDA(cudaDeviceDisablePeerAccess(0));
    CHECK_STATUS(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
  }
  cudaGetLastError();
  CHECK_CUDA(cudaSetDevice(0));
  CHECK_CUDA(cudaMemcpy(&seen, numbers[0], 4, cudaMemcpyDeviceToHost));
  CHECK_EQ(seen, reaches ? 1234u : 123u);
  for (unsigned* number : numbers) CHECK_CUDA(cudaFree(number));
  CHECK_CUDA(cudaFreeHost(pinned));
  std::printf("%d devices, peer access %d\n", count, reaches);
  return check::result();
}
