// What nvcc accepts and clang by itself does not.
#include "../../kernels/check.h"

int noise() { return rand(); }
__host__ __device__ int plus_one(int x, bool noisy) { return x + (noisy ? noise() : 1); }

__host__ __device__ int narrower(int);
__device__ int narrower(int x) { return plus_one(x, false); }

__device__ int wider(int);
__host__ __device__ int wider(int x) { return x + 2; }

struct HostConstructed {
  int value;
  HostConstructed() {}
};

__device__ int choose(int lane, int* pointer) {
  __shared__ HostConstructed slots[2];
  switch (lane) {
    case 0:
      int large = max(10000, lane);
      slots[0].value = large;
      break;
    case 1:
      slots[1].value = pointer > 0 ? 20000 : 0;
      break;
    default:
      return;
  }
  return slots[lane].value;
}

template <class T>
struct Box {
  T value;
  __device__ Box();
  __device__ T twice() const;
  __host__ __device__ T thrice() const;
  template <int n = 4>
  __device__ T times() const { return n * value; }
};
template <class T>
Box<T>::Box() : value(1) {}
template <class T>
T Box<T>::twice() const { return 2 * value; }
template <class T>
T Box<T>::thrice() const { return 3 * value; }

template <class B>
__noinline__ __device__ int four_times(B box) { return box.template times(); }

template <class T>
__global__ void combine(int* out, double d) {
  __shared__ T boxes[2], total;
  register int lane = threadIdx.x;
  float2 narrowed = {d, lane};
  [=] { boxes[lane].value = 10 * (lane + 1); }();  // shared, so not captured by value
  if (lane == 0) total.value = 100;
#pragma unroll
  __syncthreads();
  T other = boxes[1 - lane];
#pragma unroll(-1)
  for (int i = 0; i < 1; i++) out[lane] = other.twice() + other.thrice() + four_times(other);
  out[lane] += total.value + T().value + narrower(0) + wider(0) + narrowed.x;
  out[lane] += choose(lane, out);
#pragma unroll  // the last statement
}

int main() {
  check::DeviceArray<int> out(2);
  combine<Box<int>> << <1, 2 >> > (out, 1000);
  CHECK_EQ(out.read(), std::vector<int>{11284, 21194});
  CHECK_EQ(min(wider(0), 3), 2);
  CHECK(clock() >= 0);
  return check::result();
}
