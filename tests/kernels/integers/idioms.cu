// Code that an optimiser rewrites to odd widths (i2, i24, i33, i65) or to single operations.
#include "../differential.h"

struct Fields {
  int small : 3;
  unsigned flag : 1;
  int middle : 13;
  unsigned rest : 15;
  long long wide : 41;
  u64 top : 23;
};

struct __attribute__((packed)) ThreeBytes {
  int low : 11;
  unsigned high : 13;
};

struct Pixel {
  unsigned char r, g, b;
};

struct OddWidths {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    Fields fields{int(a), unsigned(b), int(a >> 2), unsigned(b), (long long)a, b};
    fields.rest += unsigned(a);
    fields.flag ^= fields.small < 0;
    NOTE(int(fields.small) + 10 * int(fields.flag));
    NOTE(int(fields.middle) / 3);
    NOTE(unsigned(fields.rest));
    NOTE((long long)fields.wide >> 3);
    NOTE(u64(fields.top));

    ThreeBytes packed[4] = {};
    packed[a % 4] = {int(b), unsigned(a)};
    packed[b % 4].high += 77;
    NOTE(int(packed[b % 4].low) * int(packed[a % 4].high));

    Pixel pixels[3] = {from_bits<Pixel>(a), from_bits<Pixel>(b), {1, 2, 3}};
    unsigned bits = 0;
    memcpy(&bits, &pixels[b % 3], sizeof(Pixel));
    NOTE(bits);

    // These sums have closed forms, which need a bit or two more than the type has.
    unsigned sum = 0, squares = 0;
    for (unsigned i = 0; i < unsigned(a) % 300; ++i) sum += i * unsigned(b), squares += i * i;
    NOTE(sum);
    NOTE(squares);
    u64 wide_sum = b;
    for (u64 i = a >> 1; i < (a >> 1) + b % 200; ++i) wide_sum += i;
    NOTE(wide_sum);

    switch (a & 3) {
      case 0: NOTE(b + 1); break;
      case 1: NOTE(b * 3); break;
      case 2: NOTE(~b); break;
      case 3: NOTE(b >> 9); break;
    }
    const unsigned char c = b;
    NOTE(c == 1 || c == 2 || c == 7 || c == 11 || c == 18);
  }
};

struct SingleOperations {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    const unsigned x = a, y = b, turn = y & 31;
    NOTE(x << turn | x >> (-turn & 31));
    NOTE(a >> (b & 63) | a << (-b & 63));
    NOTE(x << 5 | y >> 27);
    NOTE((unsigned char)((unsigned char)a << 3 | (unsigned char)a >> 5));
    NOTE(x << 24 | (x & 0xFF00) << 8 | (x >> 8 & 0xFF00) | x >> 24);
    NOTE((unsigned short)((unsigned short)a << 8 | (unsigned short)a >> 8));

    NOTE(x + y < x ? ~0u : x + y);
    NOTE(a > b ? a - b : 0);
    const int narrow_sum = (short)a + (short)b;
    NOTE(short(narrow_sum > 32767 ? 32767 : narrow_sum < -32768 ? -32768 : narrow_sum));
    const long long difference = (long long)int(a) - int(b);
    NOTE(difference != int(difference));
    NOTE(int(difference > 0x7FFFFFFF ? 0x7FFFFFFF : difference < -0x80000000ll ? -0x80000000ll
                                                                              : difference));
    NOTE(a != 0 && a * b / a != b);
    NOTE(u64(x) * y > 0xFFFFFFFF);
    NOTE(int(a) < 0 ? -x : x);
    NOTE((signed char)a < 0 ? -(signed char)a : (signed char)a);

    int ones = 0, length = 0;
    for (u64 rest = a; rest; rest &= rest - 1) ++ones;
    for (unsigned rest = y; rest; rest >>= 1) ++length;
    NOTE(ones * 100 + length);
    NOTE(x != 0 && (x & (x - 1)) == 0);
  }
};

int main() {
  check::same_as_host<OddWidths>();
  check::same_as_host<SingleOperations>();
  return check::result();
}
