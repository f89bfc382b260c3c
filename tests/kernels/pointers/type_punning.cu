// Memory is bytes: one type reads what another wrote, in each space, and copies may be unaligned.
#include <cstring>

#include "../probe.h"

constexpr int threads = 8;

union alignas(16) Cell {
  float reals[4];
  unsigned words[4];
  unsigned long long longs[2];
  unsigned short halves[8];
  unsigned char bytes[16];
  uint4 vector;
};

struct __attribute__((packed)) Record {
  char tag;
  unsigned word;
  unsigned long long wide;
};

// `zero` is 0, which keeps the compiler from knowing which elements are meant.
__device__ void pun(check::Probe probe, Cell& cell, int zero) {
  cell.vector = make_uint4(0x03020100, 0x07060504, 0x0B0A0908, 0x0F0E0D0C);
  EXPECT(cell.bytes[threadIdx.x], threadIdx.x);
  EXPECT(cell.longs[zero + 1], 0x0F0E0D0C0B0A0908u);

  cell.words[zero] = 1;
  cell.reals[0] = -2.f;
  EXPECT(cell.words[zero], 0xC0000000u);
  cell.halves[zero + 1] = 0x3F80;
  EXPECT(cell.reals[0], 1.f);
  cell.bytes[zero + 15] = 0x80;
  EXPECT(cell.vector.w, 0x800E0D0Cu);

  Record record;
  memcpy(&record, cell.bytes + zero + 2, sizeof record);
  EXPECT(record.word, 0x0605043Fu);
  EXPECT(record.wide, 0x0E0D0C0B0A090807u);
  memset(cell.bytes + zero + 1, 0xEE, zero + 6);
  EXPECT(cell.longs[0], 0x07EEEEEEEEEEEE00u);
  memcpy(cell.bytes + 9, cell.bytes + zero, zero + 3);
  EXPECT(cell.words[2], 0xEEEE0008u);
}

__global__ void spaces(check::Probe probe, Cell* in_global, int zero) {
  __shared__ Cell in_shared[threads];
  Cell in_local[2];
  pun(probe, in_global[threadIdx.x], zero);
  pun(probe, in_shared[threadIdx.x], zero);
  pun(probe, in_local[zero], zero);
}

// The casts that CUDA programs make, for wide accesses and for the bits of a float.
__global__ void casts(check::Probe probe, const float* in, float* out, Record* records) {
  __shared__ __align__(16) float tile[4 * threads];
  const int t = threadIdx.x;
  reinterpret_cast<float4*>(tile)[t] = reinterpret_cast<const float4*>(in)[t];
  __syncthreads();
  const float2 pair = reinterpret_cast<float2*>(tile)[2 * threads - 1 - t];
  reinterpret_cast<float2*>(out)[t] = make_float2(pair.y, pair.x);
  float value = tile[t + 1];
  EXPECT(*reinterpret_cast<int*>(&value), __float_as_int(t + 1.f));

  records[t].wide += records[t].word;
  records[t].word = ~0u;
}

int main() {
  check::DeviceArray<Cell> cells(threads);
  check::all_threads(spaces, {1, threads}, cells, 0);

  check::DeviceArray<float> in(check::tabulate(4 * threads, [](int i) { return float(i); }));
  check::DeviceArray<float> out(2 * threads);
  check::DeviceArray<Record> records(threads, Record{'r', 0x01020304, 0xFFFFFFFF});
  check::all_threads(casts, {1, threads}, in, out, records);
  CHECK_EQ(out.read(), check::tabulate(2 * threads, [](int i) { return 31.f - i; }));
  for (const Record& record : records.read())
    CHECK(record.tag == 'r' && record.word == ~0u && record.wide == 0x101020303);
  return check::result();
}
