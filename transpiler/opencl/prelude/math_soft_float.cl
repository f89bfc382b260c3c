// IEEE arithmetic in any rounding mode, which OpenCL lacks, done in integers. Numbers are passed as
// their bits, and `width` (32 or 64) names the format. Operands must be finite.

// The values of __cocl_rounding in cocl/math_base.h.
#define COCL_RN 0
#define COCL_RZ 1
#define COCL_RU 2
#define COCL_RD 3

#define COCL_PRECISION(width) ((width) == 32 ? 24 : 53)

// The exponent of the smallest denormal.
#define COCL_LEAST_EXPONENT(width) ((width) == 32 ? -149 : -1074)

// The number +-significand * 2^exponent. An inexact significand has at least two bits more than the
// format, and its lowest bit is set ("sticky").
typedef struct { ulong significand; int exponent; int negative; } cocl_soft;

cocl_soft cocl_soft_normalize(cocl_soft x) {
    int shift = (int)clz(x.significand | 1);
    x.significand <<= shift;
    x.exponent -= shift;
    return x;
}

// Zero gets an exponent so low that it is the smaller term of any sum.
cocl_soft cocl_soft_unpack(ulong bits, int width) {
    int fraction_bits = COCL_PRECISION(width) - 1;
    ulong magnitude = bits & ((1ul << (width - 1)) - 1);
    int scale = max((int)(magnitude >> fraction_bits) - 1, 0);
    cocl_soft x = {magnitude - ((ulong)scale << fraction_bits),
                   magnitude ? scale + COCL_LEAST_EXPONENT(width) : -9999, magnitude != bits};
    return cocl_soft_normalize(x);
}

ulong cocl_soft_round(cocl_soft x, int width, int mode) {
    ulong sign = (ulong)x.negative << (width - 1);
    if (x.significand == 0) return sign;
    x = cocl_soft_normalize(x);
    int precision = COCL_PRECISION(width);
    int dropped = max(64 - precision, COCL_LEAST_EXPONENT(width) - x.exponent);
    ulong kept = dropped < 64 ? x.significand >> dropped : 0;
    ulong rest = dropped <= 64 ? x.significand << (64 - dropped) : 1;
    bool outward = mode == (x.negative ? COCL_RD : COCL_RU);
    kept += mode == COCL_RN ? (rest | (kept & 1)) > 1ul << 63 : outward && rest != 0;

    // The leading bit of `kept`, and any carry out of it, add themselves to the exponent field.
    int top_field = (1 << (width - precision)) - 1;
    int field = min(x.exponent + dropped - COCL_LEAST_EXPONENT(width), top_field);
    ulong infinity = (ulong)top_field << (precision - 1);
    ulong limit = mode == COCL_RN || outward ? infinity : infinity - 1;
    return sign | min(((ulong)field << (precision - 1)) + kept, limit);
}

ulong cocl_soft_from_integer(ulong magnitude, bool negative, int width, int mode) {
    cocl_soft x = {magnitude, 0, negative};
    return cocl_soft_round(x, width, mode);
}

typedef struct { ulong high, low; } cocl_soft_wide;

// Shifts right, and sets the lowest bit if a set bit falls off.
cocl_soft_wide cocl_soft_shift(cocl_soft_wide x, int count) {
    for (count = min(count, 128); count > 0; count -= 63) {
        int step = min(count, 63);
        x.low = x.high << (64 - step) | x.low >> step | (x.low << (64 - step) != 0);
        x.high >>= step;
    }
    return x;
}

cocl_soft_wide cocl_soft_negate_if(cocl_soft_wide x, bool negative) {
    cocl_soft_wide negated = {~x.high + (x.low == 0), -x.low};
    return negative ? negated : x;
}

// x * y + z, summed in 128-bit two's complement.
ulong cocl_soft_fma(ulong x_bits, ulong y_bits, ulong z_bits, int width, int mode) {
    cocl_soft x = cocl_soft_unpack(x_bits, width), y = cocl_soft_unpack(y_bits, width);
    cocl_soft z = cocl_soft_unpack(z_bits, width);
    cocl_soft_wide product = {mul_hi(x.significand, y.significand), x.significand * y.significand};
    cocl_soft_wide addend = {z.significand, 0};
    int product_exponent = x.exponent + y.exponent, addend_exponent = z.exponent - 64;
    int product_negative = x.negative ^ y.negative;

    int exponent = max(product_exponent, addend_exponent) + 2;  // room for a carry and a sign
    product = cocl_soft_shift(product, exponent - product_exponent);
    addend = cocl_soft_shift(addend, exponent - addend_exponent);
    product = cocl_soft_negate_if(product, product_negative);
    addend = cocl_soft_negate_if(addend, z.negative);
    cocl_soft_wide sum = {product.high + addend.high, product.low + addend.low};
    sum.high += sum.low < addend.low;

    int negative = (long)sum.high < 0;
    if ((sum.high | sum.low) == 0)
        negative = product_negative == z.negative ? z.negative : mode == COCL_RD;
    sum = cocl_soft_negate_if(sum, (long)sum.high < 0);
    int excess = 64 - (int)clz(sum.high);
    cocl_soft result = {cocl_soft_shift(sum, excess).low, exponent + excess, negative};
    return cocl_soft_round(result, width, mode);
}

// Long division, with digits as large as 64 bits allow. Neither operand is zero.
ulong cocl_soft_divide(ulong x_bits, ulong y_bits, int width, int mode) {
    cocl_soft x = cocl_soft_unpack(x_bits, width), y = cocl_soft_unpack(y_bits, width);
    int precision = COCL_PRECISION(width), digit = 63 - precision;
    ulong rest = x.significand >> (64 - precision), divisor = y.significand >> (64 - precision);
    cocl_soft quotient = {0, x.exponent - y.exponent, x.negative ^ y.negative};
    for (int bits = 0; bits < precision + 2; bits += digit) {
        rest <<= digit;
        quotient.significand = (quotient.significand << digit) + rest / divisor;
        quotient.exponent -= digit;
        rest %= divisor;
    }
    quotient.significand |= rest != 0;
    return cocl_soft_round(quotient, width, mode);
}

// The square root of a positive number, bit by bit.
ulong cocl_soft_sqrt(ulong x_bits, int width, int mode) {
    cocl_soft x = cocl_soft_unpack(x_bits, width);
    int odd = x.exponent & 1, bits = COCL_PRECISION(width) + 2;
    ulong pending = x.significand >> odd, rest = 0, root = 0;
    for (int i = 0; i < bits; i++, pending <<= 2) {
        rest = rest << 2 | pending >> 62;
        ulong trial = root << 2 | 1;
        root = root << 1 | (rest >= trial);
        rest -= rest >= trial ? trial : 0;
    }
    cocl_soft result = {root | (rest != 0), (x.exponent + odd) / 2 + 32 - bits, 0};
    return cocl_soft_round(result, width, mode);
}
