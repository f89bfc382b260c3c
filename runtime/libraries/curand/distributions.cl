// Values of the type T that have a DISTRIBUTION, computed in REAL.

#define COCL_RAND INLINE
#define COCL_RAND_TABLE __constant

#define sincospi(x, sine, cosine) (*(sine) = sinpi(x), *(cosine) = cospi(x))

// Abramowitz and Stegun's formula 26.2.22, and two steps of Halley's method.
INLINE REAL normcdfinv(REAL p) {
    REAL lower = fmin(p, 1 - p), t = sqrt(-2 * log(lower));
    REAL x = (2.30753f + 0.27061f * t) / (1 + (0.99229f + 0.04481f * t) * t) - t;
    for (int step = 0; step < 2; ++step) {
        REAL excess = erfc(-x * sqrt((REAL)0.5f)) / 2 - lower;
        REAL newton = excess * 2.50662827f * exp(x * x / 2);
        x -= newton / (1 + x * newton / 2);
    }
    return p > 0.5f ? -x : x;
}

#include "../../include/cocl/rand_jumps.h"
#include "../../include/cocl/rand_engines.h"
#include "../../include/cocl/rand_distributions.h"

#define BITS 1
#define UNIFORM 2
#define POISSON 3
#define NORMAL 4
#define LOG_NORMAL 5

INLINE REAL scaled(REAL normal, REAL mean, REAL deviation) {
    REAL value = mean + deviation * normal;
    return DISTRIBUTION == LOG_NORMAL ? exp(value) : value;
}

#ifdef WORD
// The value that has the same rank as a word.
INLINE T quantile(WORD point, REAL mean, REAL deviation) {
    const int bits = 8 * sizeof(WORD);
#if DISTRIBUTION == BITS
    return point;
#elif IS_DOUBLE
    const int kept = bits == 32 ? 32 : 53;
    ulong fraction = point >> (bits - kept);
    double u = bits == 32 ? double_of_word(fraction) : double_of_53_bits(fraction);
    if (DISTRIBUTION == UNIFORM) return u;
    if (DISTRIBUTION == POISSON) return poisson_quantile(u, mean);
    return scaled(double_normal_of_fraction(fraction, kept), mean, deviation);
#else
    uint word = point >> (bits - 32);
    if (DISTRIBUTION == UNIFORM) return float_of_word(word);
    return scaled(float_normal_of_word(word), mean, deviation);
#endif
}
#endif
