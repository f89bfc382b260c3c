// Pointers to global, shared, constant or local memory, where only the run knows which.
#include <cstdint>

#include "../probe.h"

constexpr int threads = 48;
__constant__ int in_constant[4] = {400, 401, 402, 403};

__device__ __noinline__ int sum_of_four(const int* values) {
  return values[0] + values[1] + values[2] + values[3];
}

__device__ void fill(int* values, int first) {
  for (int i = 0; i < 4; ++i) values[i] = first + i;
}

struct View {
  int* data;
  __device__ int& operator[](int i) const { return data[i]; }
};

__global__ void chosen_at_run_time(check::Probe probe, int* buffer, int rotation) {
  __shared__ int tile[threads][4];
  const int t = threadIdx.x, choice = (t + rotation) % 4;
  int *in_global = buffer + 4 * t, *in_shared = tile[t], in_local[4], other_local[4];
  fill(in_global, 100);
  fill(in_shared, 200);
  fill(in_local, 300);
  fill(other_local, 500);

  const int* source = choice == 0   ? in_global
                      : choice == 1 ? in_shared
                      : choice == 2 ? in_local
                                    : in_constant;
  EXPECT(sum_of_four(source), 400 * (choice + 1) + 6);
  EXPECT(source == in_shared, choice == 1);
  EXPECT(source != nullptr, true);
  EXPECT(&source[3] - source, 3);
  EXPECT(*(const int*)(uintptr_t(source) + 8), 100 * (choice + 1) + 2);
  EXPECT(__isGlobal(source) && choice != 3, choice == 0);
  EXPECT(bool(__isShared(source)), choice == 1);

  // Stores through a table of pointers, each in another space.
  View views[4] = {{in_global}, {in_shared}, {in_local}, {other_local}};
  views[choice][t % 3] += 1000;
  EXPECT(in_global[t % 3] > 1000, choice == 0);
  EXPECT(in_shared[t % 3] > 1000, choice == 1);
  EXPECT(in_local[t % 3] > 1000, choice == 2);
  EXPECT(other_local[t % 3] > 1000, choice == 3);

  // Pointers that change space from one turn of a loop to the next.
  int *from = in_global, *to = in_shared, *spare = in_local;
  from[3] = 1;
  for (int turn = 0; turn < t % 7; ++turn) {
    to[3] = 2 * from[3];
    int* const free = from;
    from = to, to = spare, spare = free;
  }
  EXPECT(from[3], 1 << t % 7);

  memcpy(views[choice].data, views[(choice + 1) % 4].data, 2 * sizeof(int));
  EXPECT(views[choice][1], views[(choice + 1) % 4][1]);
  int* maybe = choice & 1 ? in_shared : nullptr;
  EXPECT(maybe ? maybe[2] % 1000 : -1, choice == 1 || choice == 3 ? 202 : -1);
}

// Pointers to shared memory pass to other threads, through shared and through global memory.
__global__ void published(check::Probe probe, int* buffer, int** mailbox) {
  __shared__ int counters[threads];
  __shared__ int* board[threads];
  const int t = threadIdx.x, neighbour = (t + 1) % threads;
  counters[t] = buffer[t] = 0;
  mailbox[t] = board[t] = t % 2 ? &counters[t] : &buffer[t];
  __syncthreads();
  atomicAdd(board[neighbour], 5);
  atomicAdd(mailbox[(t + 2) % threads], 20);
  __syncthreads();
  EXPECT(counters[t], t % 2 ? 25 : 0);
  EXPECT(buffer[t], t % 2 ? 0 : 25);
}

struct Table {
  long long first, rest[3];
};

// Neighbouring threads choose differently between two places in their own memory.
__global__ void private_choice(check::Probe probe, int shift) {
  const int t = threadIdx.x, choice = (t + shift) % 4;
  Table table = {100 + t, {200 + t, 300 + t, 400 + t}};
  table.rest[t % 3] += shift;
  const long long* chosen = choice == 3 ? &table.first : &table.rest[choice];
  EXPECT(*chosen, choice == 3 ? 100 + t : 200 + 100 * choice + t + (choice == t % 3) * shift);
}

int main() {
  check::all_threads(private_choice, {1, 32}, 7);
  check::DeviceArray<int> buffer(4 * threads);
  check::DeviceArray<int*> mailbox(threads);
  for (int rotation : {0, 1})
    check::all_threads(chosen_at_run_time, {1, threads}, buffer, rotation);
  check::all_threads(published, {1, threads}, buffer, mailbox);
  return check::result();
}
