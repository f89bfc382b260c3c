// Loops whose variables swap or outlive them, exits from several levels, and irreducible gotos.
#include "../differential.h"

struct CarriedValues {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    const int trips = a % 13;

    // All of these are assigned at once on the back edge.
    u64 x = a, y = b, z = 7;
#pragma unroll 1
    for (int i = 0; i < trips; ++i) {
      const u64 first = x;
      x = y, y = z, z = first;
    }
    NOTE(x + 3 * y + 5 * z);

    // The value from before the last step is needed after the loop.
    u64 current = b | 1, previous;
    do {
      previous = current;
      current = current * 5 + 1;
    } while (current % 7 > 1 && current % 64 != 0);
    NOTE(previous);
    NOTE(current);

    for (x = a, y = b; y != 0;) {
      const u64 rest = x % y;
      x = y, y = rest;
    }
    NOTE(x);

    unsigned hash = 0;
    for (int i = 0; i < 6; ++i) {
      if ((a >> i & 3) == 1) continue;
      for (int j = i; j >= 0; --j) {
        hash = hash * 31 + j;
        if ((b >> j & 7) == 7) break;
        if (hash % 23 == 0) goto next_row;
        if (hash % 41 == 5) goto done;
      }
      hash ^= 0x5555;
    next_row:;
    }
    hash = ~hash;
  done:
    NOTE(hash);

    int effects = 0;
    const bool taken = ((a & 1) && (effects += 1, b & 1)) || ((effects += 10, a & 2) && ++effects);
    NOTE(effects * 2 + taken);
  }
};

struct Irreducible {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    // A cycle with three entries.
    unsigned state = unsigned(a), fuel = b % 17 + 1;
    if (a % 3 == 1) goto second;
    if (a % 3 == 2) goto third;
  first:
    state = state * 3 + 1;
    if (--fuel == 0) goto out;
    if (state & 4) goto third;
  second:
    state ^= state >> 3;
    if (--fuel == 0) goto out;
    if (state & 1) goto first;
  third:
    state += 0x9E37;
    if (--fuel == 0) goto out;
    if (state & 2) goto second;
    goto first;
  out:
    NOTE(state);

    // A switch into the middle of a loop.
    const int count = b % 19 + 1;
    int rounds = (count + 3) / 4;
    u64 value = a;
    switch (count % 4) {
      case 0: do { value = value * 3 + 1;
      case 3:      value ^= value >> 7;
      case 2:      value += rounds;
      case 1:      value *= 5;
              } while (--rounds > 0);
    }
    NOTE(value);
  }
};

int main() {
  check::same_as_host<CarriedValues>();
  check::same_as_host<Irreducible>();
  return check::result();
}
