// A kernel is right for each launch, whatever the earlier ones had in common.
#include "../check.h"

// Reads what it has just written, if the arrays overlap.
__global__ void running_sums(int* sums, const int* values, int count, signed char factor) {
  for (int i = 0; i < count; ++i) sums[i] = values[i] * factor + (i ? values[i - 1] : 0);
}

__global__ void from_the_end(int* begin, int* end) {
  begin[63] = 1;
  end[-1] = 2;
  begin[0] = begin[63];
}

struct View {
  int* cell;
};

__global__ void through_a_struct(int* cells, View view) {
  cells[0] = 1;
  *view.cell = 2;
  cells[1] = cells[0];
}

int main() {
  struct Launch {
    int to, from, count, factor;  // Offsets from 64 on are in the second array.
  };
  check::DeviceArray<int> first(64), second(64);
  auto place = [&](int offset) { return offset < 64 ? first.get() + offset : second.get() + offset - 64; };
  for (Launch launch : {Launch{0, 64, 16, -3}, {64, 0, 16, -3}, {0, 64, 12, -3}, {1, 67, 12, -3},
                        {4, 3, 12, -3}, {0, 64, 16, 2}})
  for (int repeat = 0; repeat < 5; ++repeat) {  // Often enough for the runtime to get used to it.
    std::vector<int> cells = check::tabulate(128, [](int i) { return i % 7; });
    for (int half : {0, 64}) CHECK_CUDA(cudaMemcpy(place(half), &cells[half], 256, cudaMemcpyDefault));
    running_sums<<<1, 1>>>(place(launch.to), place(launch.from), launch.count, launch.factor);
    for (int i = 0; i < launch.count; ++i)
      cells[launch.to + i] = cells[launch.from + i] * launch.factor + (i ? cells[launch.from + i - 1] : 0);
    CHECK_EQ(first.read(), std::vector<int>(&cells[0], &cells[64]));
    CHECK_EQ(second.read(), std::vector<int>(cells.begin() + 64, cells.end()));
  }
  from_the_end<<<1, 1>>>(first, first.get() + 64);
  CHECK_EQ(first.read()[0], 2);
  through_a_struct<<<1, 1>>>(first, {first});
  CHECK_EQ(first.read()[1], 2);
  return check::result();
}
