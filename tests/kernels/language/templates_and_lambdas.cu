// Kernel templates, overloaded and static kernels, and lambdas on the device and from the host.
#include "../check.h"

template <class F>
__global__ void generate(long long* out, F f) {
  out[threadIdx.x] = f(int(threadIdx.x));
}

template <int N>
__host__ __device__ constexpr int power(int base) {
  if constexpr (N == 0) return 1;
  else return base * power<N - 1>(base);
}

template <class T>
struct Square {
  __device__ T operator()(T x) const { return T(power<2>(x)); }
};

template <template <class> class Operation, class... Ts>
__global__ void sum_of(long long* out, Ts... values) {
  out[threadIdx.x] = (Operation<Ts>()(Ts(values + threadIdx.x)) + ...);
}

namespace {
namespace first {
__global__ void mark(long long* out) { out[0] = 1; }
}  // namespace first
}  // namespace
static __global__ void mark(long long* out, int) { out[1] = 2; }
static __global__ void mark(long long* out, float) { out[2] = 3; }

using Values = std::vector<long long>;

int main() {
  check::DeviceArray<long long> out(3);

  sum_of<Square><<<1, 3>>>(out, (unsigned char)15, short(-3), 1000);
  CHECK_EQ(out.read(), Values{225 + 9 + 1000000, 0 + 4 + 1002001, 33 + 1 + 1004004});

  first::mark<<<1, 1>>>(out);
  mark<<<1, 1>>>(out, 0);
  mark<<<1, 1>>>(out, 0.f);
  CHECK_EQ(out.read(), Values{1, 2, 3});

  // The host alone sees this lambda. That must not change which kernels the next ones name.
#ifndef __CUDA_ARCH__
  CHECK_EQ([](int i) { return -i; }(1), -1);
#endif

  check::DeviceArray<int> table({10, 20, 30});
  const int* entries = table;
  const char offset = 5;
  const short weights[3] = {1, -2, 3};
  generate<<<1, 3>>>(out, [=] __device__(int i) { return entries[2 - i] * weights[i] + offset; });
  CHECK_EQ(out.read(), Values{35, -35, 35});

  auto nested = [=] __host__ __device__(int i) {
    int total = 0;
    auto add = [&total](auto... terms) { ((total += terms), ...); };
    auto counter = [count = i]() mutable { return ++count; };
    add(counter(), offset, power<3>(i));
    add(counter() * 100);
    return total;
  };
  generate<<<1, 3>>>(out, nested);
  CHECK_EQ(out.read(), Values{206, 308, 416});
  CHECK_EQ(nested(2), 416);
  return check::result();
}
