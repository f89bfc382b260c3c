// Transforms of power-of-two sizes, out of place, in batches of 2^25 elements.
// flags: -lcufft
#include <cufftXt.h>

#include "../bench.h"

// Each array is 1 at one place and 0 elsewhere, so its transform is a plane wave.
struct Impulses {
  int size, parts;  // of an array, and of a number
  __host__ __device__ int place(int array) const { return bench::hash(array + 1) % size; }
  __host__ __device__ float operator()(unsigned i) const {
    return i % (parts * size) == parts * place(i / (parts * size));
  }
};

template <class Real>
void run(const char* name, cufftType type, int total, int rank, int length) {
  int lengths[] = {length, length, length}, size = std::pow(length, rank);
  if (size > total) return;
  const Impulses impulses{size, type == CUFFT_R2C ? 1 : 2};
  const int row = type == CUFFT_R2C ? length / 2 + 1 : length;
  bench::Input<Real, Impulses> input(impulses.parts * total, impulses);
  bench::Output<Real> output(total / length * row * 2);
  cufftHandle plan;
  CHECK(!cufftPlanMany(&plan, rank, lengths, nullptr, 1, 0, nullptr, 1, 0, type, total / size));
  auto transform = [&] { CHECK(!cufftXtExec(plan, input.get(), output.get(), CUFFT_FORWARD)); };
  bench::time(transform, name + (" " + std::to_string(rank)) + "D " + std::to_string(length));
  auto wave = [&](int i) {
    double turns = 0;
    const int point = i / 2 / row * length + i / 2 % row;
    for (long k = point % size, j = impulses.place(point / size); k; k /= length, j /= length)
      turns += double(k % length * (j % length) % length) / length;
    return i % 2 ? -std::sin(2 * M_PI * turns) : std::cos(2 * M_PI * turns);
  };
  bench::verify(output, wave, sizeof(Real) == 4 ? 2e-5 : 1e-12);
  CHECK(!cufftDestroy(plan));
}

int main(int argc, char** argv) {
  const int total = bench::size(argc, argv, 1 << 25, 64);
  const int shapes[][2] = {{1, 64},   {1, 1024}, {1, 16384}, {1, 1 << 20},
                           {2, 1024}, {2, 4096}, {3, 256}};
  for (auto [rank, length] : shapes) run<float>("float", CUFFT_C2C, total, rank, length);
  for (int length : {8192, 65536}) run<float>("real", CUFFT_R2C, total, 1, length);
  run<float>("real", CUFFT_R2C, total, 2, 4096);
  for (int length : {1024, 8192}) run<double>("double", CUFFT_Z2Z, total, 1, length);
  return bench::report();
}
