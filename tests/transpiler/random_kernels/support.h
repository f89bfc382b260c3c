// What every random kernel uses. Given seeds as arguments, a program runs only those kernels.
#include <cstdio>
#include <cstdlib>
#include <cstring>

typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;
typedef int s32;
typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;
typedef __int128 s128;
typedef unsigned __int128 u128;

constexpr int BLOCKS = 2, MOST_THREADS = 96, CELL = 16;

#define PARAMETERS u32 seed, u64 *outputs, char *memory, u32 *total

#define START                                                                         \
  const u32 size = blockDim.x * blockDim.y * blockDim.z, block = blockIdx.x;          \
  const u32 rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); \
  const u32 warp = rank / 32, full = ~0u;                                             \
  __shared__ u32 board[MOST_THREADS];                                                 \
  __shared__ __align__(8) char shared[MOST_THREADS * CELL];                           \
  __align__(8) char own[CELL] = {};                                                   \
  char *near = shared + rank * CELL, *far = memory + (block * size + rank) * CELL;    \
  char *cells[] = {own, near, far};                                                   \
  memset(near, 0, CELL);                                                              \
  board[rank] = rank

#define FINISH outputs[block * size + rank] = digest_of(own, near, far, v0, v1, v2, v3)

template <class T, class U> __device__ void mix(T &variable, U value) {
  variable = sizeof(T) > 8 ? T(u128(variable) * 3 + u128(value)) : T(u64(variable) * 3 + u64(value));
}

__device__ __noinline__ char *pick(u32 which, char *a, char *b, char *c) {
  return which == 0 ? a : which == 1 ? b : c;
}

template <class T> __device__ T load(const char *place) {
  T value;
  memcpy(&value, __builtin_assume_aligned(place, sizeof value), sizeof value);
  return value;
}

template <class T> __device__ void store(char *place, T value) {
  memcpy(__builtin_assume_aligned(place, sizeof value), &value, sizeof value);
}

__device__ u32 source(u32 lane, u32 n, u32 width) { return lane / width * width + n; }
__device__ u32 source_up(u32 lane, u32 n, u32 width) { return lane % width >= n ? lane - n : lane; }
__device__ u32 source_down(u32 lane, u32 n, u32 width) { return lane % width + n < width ? lane + n : lane; }
__device__ u32 source_xor(u32 lane, u32 n, u32) { return lane ^ n; }

__host__ __device__ u64 add_to(u64 digest, u64 word) { return digest * 1000003 + word; }

template <class... T> __device__ u64 digest_of(char *own, char *near, char *far, T... values) {
  u64 digest = 1;
  ((digest = add_to(add_to(digest, u64(values)), u64(u128(values) >> 64))), ...);
  digest = add_to(add_to(digest, load<u64>(own)), load<u64>(own + 8));
  digest = add_to(add_to(digest, load<u64>(near)), load<u64>(near + 8));
  return add_to(add_to(digest, load<u64>(far)), load<u64>(far + 8));
}

struct Device {
  u64 outputs[BLOCKS * MOST_THREADS];
  char memory[BLOCKS * MOST_THREADS * CELL];
  u32 total;
};

bool fails(char **only, int number, void (*kernel)(PARAMETERS), dim3 shape, u32 seed, u64 expected) {
  bool wanted = !*only;
  for (; *only; only++) wanted |= atoi(*only) == number;
  if (!wanted) return false;
  static Device host, *device;
  if (!device) cudaMalloc(&device, sizeof host);
  cudaMemset(device, 0, sizeof host);
  kernel<<<BLOCKS, shape>>>(seed, device->outputs, device->memory, &device->total);
  cudaMemcpy(&host, device, sizeof host, cudaMemcpyDeviceToHost);
  u64 digest = 1;
  for (u32 i = 0; i < BLOCKS * shape.x * shape.y * shape.z; i++) digest = add_to(digest, host.outputs[i]);
  cudaError_t status = cudaGetLastError();
  bool right = status == cudaSuccess && add_to(digest, host.total) == expected;
  printf("%d %s\n", number, right ? "ok" : status ? cudaGetErrorName(status) : "wrong");
  fflush(stdout);
  return !right;
}
