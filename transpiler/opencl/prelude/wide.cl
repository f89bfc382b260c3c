// 128-bit integers, as a ulong2 with the low half in x.

ulong cocl_wide_low(ulong2 a) { return a.x; }

ulong2 cocl_wide_zext(ulong a) { return (ulong2)(a, 0UL); }

ulong2 cocl_wide_sext(long a) { return (ulong2)((ulong)a, (ulong)(a >> 63)); }

ulong2 cocl_wide_and(ulong2 a, ulong2 b) { return a & b; }

ulong2 cocl_wide_or(ulong2 a, ulong2 b) { return a | b; }

ulong2 cocl_wide_xor(ulong2 a, ulong2 b) { return a ^ b; }

ulong2 cocl_wide_add(ulong2 a, ulong2 b) {
    return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x));
}

ulong2 cocl_wide_sub(ulong2 a, ulong2 b) { return (ulong2)(a.x - b.x, a.y - b.y - (a.x < b.x)); }

ulong2 cocl_wide_mul(ulong2 a, ulong2 b) {
    return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

// OpenCL takes a shift's amount modulo 64.
ulong2 cocl_wide_shl(ulong2 a, ulong2 amount) {
    ulong n = amount.x;
    if (n >= 64) return (ulong2)(0UL, n < 128 ? a.x << n : 0UL);
    return (ulong2)(a.x << n, a.y << n | a.x >> 1 >> (63 - n));
}

ulong2 cocl_wide_lshr(ulong2 a, ulong2 amount) {
    ulong n = amount.x;
    if (n >= 64) return (ulong2)(n < 128 ? a.y >> n : 0UL, 0UL);
    return (ulong2)(a.x >> n | a.y << 1 << (63 - n), a.y >> n);
}

// All ones for a negative number, else 0.
ulong2 cocl_wide_sign(ulong2 a) { return (ulong2)((ulong)((long)a.y >> 63)); }

ulong2 cocl_wide_ashr(ulong2 a, ulong2 amount) {
    return cocl_wide_lshr(a ^ cocl_wide_sign(a), amount) ^ cocl_wide_sign(a);
}

// Negates `a` if `sign` is all ones.
ulong2 cocl_wide_with_sign(ulong2 a, ulong2 sign) { return cocl_wide_sub(a ^ sign, sign); }

ulong2 cocl_wide_abs(ulong2 a) { return cocl_wide_with_sign(a, cocl_wide_sign(a)); }

int cocl_wide_ucmp(ulong2 a, ulong2 b) {
    return a.y != b.y ? (a.y < b.y ? -1 : 1) : (a.x > b.x) - (a.x < b.x);
}

int cocl_wide_scmp(ulong2 a, ulong2 b) {
    ulong2 top = (ulong2)(0UL, 1UL << 63);
    return cocl_wide_ucmp(a ^ top, b ^ top);
}

int cocl_wide_clz(ulong2 a) { return a.y ? (int)clz(a.y) : 64 + (int)clz(a.x); }

// The quotient in `lo` and the remainder in `hi`, by long division.
ulong4 cocl_wide_divide(ulong2 a, ulong2 b) {
    if (!(a.y | b.y) && b.x) return (ulong4)(a.x / b.x, 0UL, a.x % b.x, 0UL);
    ulong2 quotient = 0UL;
    for (int bit = cocl_wide_clz(b) - cocl_wide_clz(a); bit >= 0; bit--) {
        ulong2 part = cocl_wide_shl(b, cocl_wide_zext(bit));
        quotient = cocl_wide_add(quotient, quotient);
        if (cocl_wide_ucmp(a, part) >= 0) {
            a = cocl_wide_sub(a, part);
            quotient.x |= 1;
        }
    }
    return (ulong4)(quotient, a);
}

ulong2 cocl_wide_udiv(ulong2 a, ulong2 b) { return cocl_wide_divide(a, b).lo; }

ulong2 cocl_wide_urem(ulong2 a, ulong2 b) { return cocl_wide_divide(a, b).hi; }

ulong2 cocl_wide_sdiv(ulong2 a, ulong2 b) {
    ulong2 quotient = cocl_wide_udiv(cocl_wide_abs(a), cocl_wide_abs(b));
    return cocl_wide_with_sign(quotient, cocl_wide_sign(a ^ b));
}

ulong2 cocl_wide_srem(ulong2 a, ulong2 b) {
    ulong2 remainder = cocl_wide_urem(cocl_wide_abs(a), cocl_wide_abs(b));
    return cocl_wide_with_sign(remainder, cocl_wide_sign(a));
}

// The top 64 significant bits in x, and in y how far down they were moved. The lowest bit also
// stands for all that was cut off, so that one rounding of x is right.
ulong2 cocl_wide_leading(ulong2 a) {
    ulong2 shift = cocl_wide_zext(max(64 - cocl_wide_clz(a), 0));
    ulong2 top = cocl_wide_lshr(a, shift);
    return (ulong2)(top.x | (cocl_wide_ucmp(cocl_wide_shl(top, shift), a) != 0), shift.x);
}

float cocl_wide_uitofp_f32(ulong2 a) {
    ulong2 leading = cocl_wide_leading(a);
    return (float)leading.x * as_float((127 + (int)leading.y) << 23);
}

double cocl_wide_uitofp_f64(ulong2 a) {
    ulong2 leading = cocl_wide_leading(a);
    return (double)leading.x * as_double((1023 + leading.y) << 52);
}

float cocl_wide_sitofp_f32(ulong2 a) {
    return ((long)a.y < 0 ? -1.0f : 1.0f) * cocl_wide_uitofp_f32(cocl_wide_abs(a));
}

double cocl_wide_sitofp_f64(ulong2 a) {
    return ((long)a.y < 0 ? -1.0 : 1.0) * cocl_wide_uitofp_f64(cocl_wide_abs(a));
}

ulong2 cocl_wide_fptoui_f32(float x) {
    float high = trunc(x * 0x1p-64f);
    if (high >= 0x1p64f) return ULONG_MAX;
    return x > 0 ? (ulong2)((ulong)(x - high * 0x1p64f), (ulong)high) : (ulong2)0UL;
}

ulong2 cocl_wide_fptoui_f64(double x) {
    double high = trunc(x * 0x1p-64);
    if (high >= 0x1p64) return ULONG_MAX;
    return x > 0 ? (ulong2)((ulong)(x - high * 0x1p64), (ulong)high) : (ulong2)0UL;
}

// The signed number nearest to this magnitude and sign.
ulong2 cocl_wide_saturate(ulong2 magnitude, bool negative) {
    ulong2 sign = negative ? ULONG_MAX : 0UL;
    if ((long)magnitude.y < 0) return (ulong2)(ULONG_MAX, (ulong)LONG_MAX) ^ sign;
    return cocl_wide_with_sign(magnitude, sign);
}

ulong2 cocl_wide_fptosi_f32(float x) {
    return cocl_wide_saturate(cocl_wide_fptoui_f32(fabs(x)), x < 0);
}

ulong2 cocl_wide_fptosi_f64(double x) {
    return cocl_wide_saturate(cocl_wide_fptoui_f64(fabs(x)), x < 0);
}
