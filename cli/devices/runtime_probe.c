/* Starts the runtime as a program does. From Python, libcocl would join the running interpreter. */
#include <cuda_runtime_api.h>

int main(void) {
  int count;
  return cudaGetDeviceCount(&count) != cudaSuccess;
}
