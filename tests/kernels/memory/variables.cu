// __device__ and __constant__ variables: initialisers, pointers in them, and changes by the host.
#include <cstdint>

#include "../probe.h"

struct Link {
  char tag;
  const Link* next;
  double weight;
};

__device__ int zeroed[1000];
__device__ short partly[6] = {-1, 2};
__device__ int numbers[4] = {10, 11, 12, 13};
__device__ int* into_numbers = &numbers[2];
__device__ const char* words[] = {"zero", "one", "two"};
__device__ Link tail = {'t', nullptr, 0.25};
__device__ Link head = {'h', &tail, 0.5};
__device__ __align__(256) char aligned[3] = "ab";
__device__ float4 vector = {1, 2, 3, 4};
__constant__ float matrix[2][3] = {{1, 2, 3}, {4, 5, 6}};
__constant__ int* constant_pointer = numbers;
__device__ const int primes[] = {2, 3, 5, 7};

namespace settings {
__constant__ int gain = 1;  // Only the host changes this, so it must not be folded.
__constant__ int* output;
static __device__ int offset = 7;
}  // namespace settings

__device__ int next_ticket() {
  static int tickets = 100;
  return atomicAdd(&tickets, 1);
}

__global__ void initial_values(check::Probe probe) {
  const int t = threadIdx.x;
  EXPECT(zeroed[999 - t], 0);
  EXPECT(partly[t], t == 0 ? -1 : t == 1 ? 2 : 0);
  EXPECT(into_numbers[t - 2] + constant_pointer[t], 20 + 2 * t);
  EXPECT(words[t % 3][1], "enw"[t % 3]);
  EXPECT(head.next->weight + head.tag, 'h' + 0.25);
  EXPECT(head.next->next == nullptr, true);
  EXPECT(uintptr_t(&aligned[t % 2]) % 256, t % 2u);
  EXPECT(aligned[t % 2] + vector.z, 'a' + t % 2 + 3.f);
  EXPECT(matrix[t % 2][t % 3], t % 2 * 3 + t % 3 + 1.f);
  EXPECT(primes[t], t ? 2 * t + 1 : 2);
}

__global__ void update(int* alias_of_numbers) {
  *into_numbers += 100;
  alias_of_numbers[2] *= 2;
  settings::output[0] = numbers[2] * settings::gain + settings::offset;
  settings::output[1] = next_ticket();
}

int main() {
  check::all_threads(initial_values, {1, 4});

  check::DeviceArray<int> out(2);
  int *output = out, *address = nullptr, *stored = nullptr;
  CHECK_CUDA(cudaMemcpyToSymbol(settings::output, &output, sizeof output));
  CHECK_CUDA(cudaGetSymbolAddress((void**)&address, numbers));
  CHECK_CUDA(cudaMemcpyFromSymbol(&stored, into_numbers, sizeof stored));
  CHECK_EQ(stored, address + 2);
  update<<<1, 1>>>(address);
  CHECK_EQ(out.read(), std::vector<int>{224 + 7, 100});

  const int ten = 10;
  CHECK_CUDA(cudaMemcpyToSymbol(settings::gain, &ten, sizeof ten));
  CHECK_CUDA(cudaMemcpyToSymbol(settings::offset, &ten, sizeof ten));
  update<<<1, 1>>>(address);
  CHECK_EQ(out.read(), std::vector<int>{6480 + 10, 101});
  int third = 0;
  CHECK_CUDA(cudaMemcpyFromSymbol(&third, numbers, sizeof third, 2 * sizeof(int)));
  CHECK_EQ(third, 648);
  return check::result();
}
