// Prices of European options: logf, expf, sqrtf, erfcf and division, in a grid-stride loop.
#include "bench.h"

constexpr float rate = 0.03f, volatility = 0.25f;

__device__ float normal_distribution(float x) { return 0.5f * erfcf(-0.70710678f * x); }

__global__ void price(const float* spots, const float* strikes, const float* years, float* calls,
                      float* puts, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float spot = spots[i], strike = strikes[i], time = years[i];
    float spread = volatility * sqrtf(time);
    float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float discounted = strike * expf(-rate * time);
    float call = spot * normal_distribution(d1) - discounted * normal_distribution(d1 - spread);
    calls[i] = call;
    puts[i] = call - spot + discounted;
  }
}

int main(int argc, char** argv) {
  const int n = bench::size(argc, argv, 1 << 27, 10000);
  bench::Input<> spots(n, {1, 10, 100}), strikes(n, {2, 10, 100}), years(n, {3, 0.25f, 5});
  bench::Output<> calls(n), puts(n);
  bench::time([&] {
    price<<<bench::blocks(n, 256 * 8), 256>>>(spots, strikes, years, calls, puts, n);
  });
  for (int sign : {1, -1}) {
    auto reference = [&](int i) {
      const double spread = volatility * std::sqrt(years.at(i));
      const double discounted = strikes.at(i) * std::exp(-rate * years.at(i));
      const double d = std::log(spots.at(i) / discounted) / spread;
      auto weight = [&](double x) { return sign * std::erfc(-sign * x / std::sqrt(2.)) / 2; };
      return spots.at(i) * weight(d + spread / 2) - discounted * weight(d - spread / 2);
    };
    bench::verify(sign > 0 ? calls : puts, reference, 2e-5);
  }
  return bench::report();
}
