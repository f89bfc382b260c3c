// No update is lost when many threads of many blocks meet on one address.
#include <algorithm>

#include "../probe.h"

constexpr int blocks = 12, threads = 96, total = blocks * threads, bins = 7;

struct Totals {
  int tickets, lowest, highest;
  unsigned up, down, parity;
  unsigned long long wide;
  float real, largest;
  double precise;
  unsigned short halves[2];
  unsigned histogram[bins];
};

__device__ void atomic_max(float* cell, float value) {
  int* bits = reinterpret_cast<int*>(cell);
  for (int assumed = 0, seen; __int_as_float(assumed) < value; assumed = seen)
    if ((seen = atomicCAS(bits, assumed, __float_as_int(value))) == assumed) break;
}

__device__ void atomic_increment(unsigned short* cell) {
  unsigned short assumed = 0, seen;
  while ((seen = atomicCAS(cell, assumed, (unsigned short)(assumed + 1))) != assumed)
    assumed = seen;
}

__global__ void contend(Totals* totals, int* tickets) {
  __shared__ unsigned histogram[bins];
  __shared__ float block_sum;
  const int t = threadIdx.x, i = blockIdx.x * threads + t;
  if (t < bins) histogram[t] = 0;
  if (t == 0) block_sum = 0;
  __syncthreads();

  tickets[i] = atomicAdd(&totals->tickets, 1);
  atomicMin(&totals->lowest, 500 - i);
  atomicMax(&totals->highest, i - 5000);
  atomicInc(&totals->up, 99);
  atomicDec(&totals->down, 99);
  atomicXor(&totals->parity, 1u << i % 31);
  atomicAdd(&totals->wide, 0xFFFFFFFFull);
  atomicAdd(&totals->precise, 0x1p-30 + 1);
  atomic_max(&totals->largest, i * 0.5f);
  if (t < 8) atomic_increment(&totals->halves[t % 2]);
  atomicAdd(&histogram[i % bins], 1);
  atomicAdd(&block_sum, 0.25f);
  __syncthreads();

  if (t < bins) atomicAdd(&totals->histogram[t], histogram[t]);
  if (t == 0) atomicAdd(&totals->real, block_sum);
}

int main() {
  check::DeviceArray<Totals> device_totals(1, Totals{0, 0, -9999});
  check::DeviceArray<int> device_tickets(total);
  contend<<<blocks, threads>>>(device_totals, device_tickets);

  std::vector<int> tickets = device_tickets.read();
  std::sort(tickets.begin(), tickets.end());
  CHECK_EQ(tickets, check::tabulate(total, [](int i) { return i; }));
  const Totals totals = device_totals.read()[0];
  CHECK_EQ(totals.lowest, 501 - total);
  CHECK_EQ(totals.highest, total - 5001);
  CHECK_EQ(totals.up, total % 100u);
  CHECK_EQ(totals.down, 100 - total % 100u);
  unsigned parity = 0;
  for (int i = 0; i < total; ++i) parity ^= 1u << i % 31;
  CHECK_EQ(totals.parity, parity);
  CHECK_EQ(totals.wide, 0xFFFFFFFFull * total);
  CHECK_EQ(totals.real, 0.25f * total);
  CHECK_EQ(totals.precise, (0x1p-30 + 1) * total);
  CHECK_EQ(totals.largest, (total - 1) * 0.5f);
  CHECK(totals.halves[0] == 4 * blocks && totals.halves[1] == 4 * blocks);
  for (unsigned bin = 0; bin < bins; ++bin)
    CHECK_EQ(totals.histogram[bin], (total + bins - 1 - bin) / bins);
  return check::result();
}
