// Switches: dense, sparse, signed, 64-bit, falling through, in loops, and those that become tables.
#include "../differential.h"

enum class Opcode : unsigned char { add, double_it, skip, repeat, stop = 200 };

__host__ __device__ short as_table(unsigned key) {
  switch (key) {
    case 0: return -300;
    case 1: return 17;
    case 2: return 9000;
    case 3: return -1;
    case 5: return 64;
    case 6: return 12;
    case 7: return -77;
    default: return 5;
  }
}

__host__ __device__ const char* as_strings(unsigned key) {
  switch (key) {
    case 0: return "north";
    case 1: return "east";
    case 2: return "south";
    case 3: return "west";
    default: return "nowhere";
  }
}

__host__ __device__ unsigned interpret(u64 program, unsigned value) {
  const Opcode opcodes[] = {Opcode::add,  Opcode::double_it, Opcode::skip, Opcode::repeat,
                            Opcode::add,  Opcode::stop,      Opcode(9),    Opcode::double_it};
  for (int step = 0; step < 20; ++step, program >>= 3) {
    switch (opcodes[program & 7]) {
      case Opcode::repeat: value += 100; [[fallthrough]];
      case Opcode::add: value += step; break;
      case Opcode::skip: continue;
      default: value = ~value; [[fallthrough]];
      case Opcode::double_it: value *= 2; break;
      case Opcode::stop: return value + 1;
    }
    value ^= 1;
  }
  return value;
}

struct Switches {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    NOTE(as_table(a % 9));
    NOTE(as_strings(b % 6)[a % 4]);
    NOTE(interpret(a * 0x9E3779B1, unsigned(b)));
    switch ((signed char)a) {
      case -128: NOTE(b + 1); break;
      case -1: NOTE(b * 2); break;
      case 127:
      case 0: NOTE(b >> 3); break;
      default: NOTE(4);
    }
    switch ((long long)a) {
      case -1: NOTE(b - 5); break;
      case 0xFFFFFFFF: NOTE(b ^ 6); break;
      case 1ll << 32: NOTE(b * 7); break;
      case -0x7FFFFFFFFFFFFFFF - 1: NOTE(b / 8); break;
      case 0:
        switch (int(b)) {
          case -0x7FFFFFFF - 1: NOTE(9); break;
          case 1000003: NOTE(10);
        }
    }
  }
};

int main() {
  check::same_as_host<Switches>();
  return check::result();
}
