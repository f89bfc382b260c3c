// A kernel with barriers, shuffles and many live values runs in blocks of 1 to 1024 threads.
#include "../probe.h"

__global__ void __launch_bounds__(1024) block_sum(check::Probe probe, const int* in) {
  __shared__ int partial[32];
  int kept[16];
#pragma unroll
  for (int i = 0; i < 16; ++i) kept[i] = in[thread_rank() + i];

  int sum = kept[0];
  for (int offset = 16; offset > 0; offset /= 2) {
    const int other = __shfl_down_sync(first_lanes(warp_size()), sum, offset);
    if (lane_id() + offset < warp_size()) sum += other;
  }
  if (lane_id() == 0) partial[warp_id()] = sum;
  __syncthreads();

  int total = 0;
  for (int warp = 0; warp * 32 < block_size(); ++warp) total += partial[warp];
  EXPECT(total, sum_below(block_size()));
#pragma unroll
  for (int i = 0; i < 16; ++i) total -= kept[i];
  EXPECT(total, sum_below(block_size()) - 16 * thread_rank() - sum_below(16));
}

int main() {
  check::DeviceArray<int> in(check::tabulate(1024 + 16, [](int i) { return i; }));
  for (dim3 block : {dim3(1), dim3(33), dim3(1023), dim3(1024), dim3(4, 16, 16)})
    check::all_threads(block_sum, {2, block}, in);
  return check::result();
}
