// Checks arithmetic and LLVM's integer intrinsics at widths that C++ has no name for, against the
// host. It needs clang's _BitInt, so it is not among the conformance programs.
#include "check.h"

typedef unsigned __int128 Wide;
constexpr int results = 20, samples = 400;

template <class T>
__host__ __device__ void evaluate(Wide first, Wide second, int bits, Wide* out) {
  typedef unsigned _BitInt(T::bits) U;
  typedef typename T::type N;
  const N a = N(first), b = N(second), divisor = N(U(b) * U(4) + U(2));
  const int amount = unsigned(second) % bits;
  N result;
  *out++ = N(U(a) * U(b) + U(a));
  *out++ = a / divisor;
  *out++ = a % divisor;
  *out++ = a >> amount;
  *out++ = N(U(a) << amount);
  *out++ = (a < b) + 2 * (a >= N(5));
  *out++ = __builtin_elementwise_add_sat(a, b);
  *out++ = __builtin_elementwise_sub_sat(a, b);
  *out++ = __builtin_elementwise_min(a, b);
  *out++ = __builtin_elementwise_bitreverse(a);
  *out++ = __builtin_add_overflow(a, b, &result) + 2 * Wide(result);
  *out++ = __builtin_sub_overflow(a, b, &result) + 2 * Wide(result);
  *out++ = __builtin_mul_overflow(a, b, &result) + 2 * Wide(result);
  *out++ = __builtin_popcountg(U(a));
  *out++ = __builtin_clzg(U(a), bits);
  *out++ = __builtin_ctzg(U(a), bits);
  *out++ = U(U(a) << amount | U(a) >> (bits - amount) % bits);
  *out++ = __builtin_bit_cast(unsigned, float(a));
  *out++ = __builtin_bit_cast(unsigned long long, double(a));
  *out++ = N(double(a) / 3);
}

template <int Bits> struct Signed {
  static constexpr int bits = Bits;
  typedef _BitInt(Bits) type;
};
template <int Bits> struct Unsigned {
  static constexpr int bits = Bits;
  typedef unsigned _BitInt(Bits) type;
};

template <class... Types>
__host__ __device__ void evaluate_all(const Wide* inputs, int i, Wide* out) {
  out += i * results * sizeof...(Types);
  ((evaluate<Types>(inputs[i], inputs[(i * 7 + 3) % samples], Types::bits, out), out += results), ...);
}

template <class... Types> __global__ void kernel(const Wide* inputs, Wide* out) {
  evaluate_all<Types...>(inputs, threadIdx.x, out);
}

template <class... Types> void compare(const std::vector<Wide>& inputs) {
  std::vector<Wide> expected(samples * results * sizeof...(Types));
  for (int i = 0; i < samples; ++i) evaluate_all<Types...>(inputs.data(), i, expected.data());
  check::DeviceArray<Wide> on_device(inputs), out(expected.size());
  kernel<Types...><<<1, samples>>>(on_device, out);
  CHECK_EQ(out.read(), expected);
}

int main() {
  Wide state = 1;
  const auto inputs = check::tabulate(samples, [&](int i) {
    state = state * (Wide(0x2545F4914F6CDD1D) << 64 | 0x9E3779B97F4A7C15) + 1;
    const Wide power = Wide(1) << i / 4 % 128;
    return i % 4 == 0 ? power : i % 4 == 1 ? power - 1 : i % 4 == 2 ? -power : state >> i % 61;
  });
  compare<Signed<7>, Unsigned<24>, Signed<33>, Unsigned<48>, Signed<64>>(inputs);
  compare<Unsigned<65>, Signed<100>, Signed<128>>(inputs);
  return check::result();
}
