// Classes in device code: lifetimes, inheritance, operators, references, local arrays, `new`.
#include <initializer_list>
#include <new>

#include "../differential.h"

// Appends a digit to a number at each event of its life.
class Tracer {
 public:
  __host__ __device__ Tracer(u64& trace, int digit) : trace_(trace), digit_(digit) { add(digit); }
  __host__ __device__ Tracer(const Tracer& other) : Tracer(other.trace_, other.digit_ + 1) {}
  __host__ __device__ ~Tracer() { add(9 - digit_); }

 private:
  __host__ __device__ void add(int digit) { trace_ = trace_ * 10 + digit; }
  u64& trace_;
  int digit_;
};

__host__ __device__ void live_and_die(u64& trace, int path) {
  Tracer outer(trace, 1);
  for (int i = 0; i < 2; ++i) {
    Tracer copy = outer;
    if (path == i) return;
    if (path == 2) break;
  }
  Tracer last(trace, 4);
}

struct Tagged {
  char tag = 't';
};

template <class Derived>
struct Doubling {
  long long bias = 3;
  __host__ __device__ long long twice() const {
    return 2ll * static_cast<const Derived*>(this)->value + bias;
  }
};

struct Number : Tagged, Doubling<Number> {
  int value, spare = 11;
  __host__ __device__ explicit Number(int value) : value(value) {}
  __host__ __device__ Number operator+(const Number& other) const {
    return Number(value + other.value);
  }
  __host__ __device__ int& operator[](int i) { return i ? spare : value; }
};

struct Matrix {
  unsigned at[3][3];
};

__host__ __device__ __noinline__ Matrix operator*(Matrix left, const Matrix& right) {
  Matrix product = {};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j)
      for (int k = 0; k < 3; ++k) product.at[i][j] += left.at[i][k] * right.at[k][j];
  left.at[0][0] = 0;  // The caller's copy keeps its value.
  return product;
}

struct Split {
  unsigned high;
  short low;
};

__host__ __device__ Split split(u64 value) { return {unsigned(value >> 32), short(value)}; }

struct Classes {
  __host__ __device__ static void run(u64 a, u64 b, check::Log& log) {
    u64 trace = 0;
    live_and_die(trace, a % 4);
    NOTE(trace);

    Number number = Number(short(a)) + Number(short(b));
    number[b & 1] += 5;
    const Doubling<Number>& base = number;
    int Number::*member = a & 1 ? &Number::value : &Number::spare;
    NOTE(base.twice() + number.tag + number.*member);

    alignas(Number) unsigned char storage[2 * sizeof(Number)];
    NOTE((new (storage + b % 2 * sizeof(Number)) Number(int(a)))->twice());

    const Matrix step = {{{1, unsigned(a), 0}, {2, 1, unsigned(b)}, {0, 3, 1}}};
    Matrix power = step;
    for (int i = 0; i < int(b % 4); ++i) power = step * power;
    NOTE(power.at[a % 3][b % 3] + step.at[0][0]);

    auto [high, low] = split(a);
    NOTE(high + low);
    for (u64 item : {a, b, a ^ b}) NOTE(item);

    unsigned char sorted[16] = {200, 100};
    for (int n = 2; n < 10; ++n) {
      const unsigned char item = (a ^ b) >> (8 * (n - 2));
      int i = n;
      for (; i > 0 && sorted[i - 1] < item; --i) sorted[i] = sorted[i - 1];
      sorted[i] = item;
    }
    NOTE(sorted[a % 16] * 256 + sorted[b % 10]);
  }
};

int main() {
  check::same_as_host<Classes>();
  return check::result();
}
