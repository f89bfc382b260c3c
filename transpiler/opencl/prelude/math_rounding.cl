// Arithmetic in each rounding mode, for intrinsics such as __fadd_rz and __dsqrt_ru.

// Hides where a value comes from, so that no driver fuses the operations before and after.
float cocl_opaque_f32(float x) {
    volatile float copy = x;
    return copy;
}

float cocl_rounded_fma_f32(float x, float y, float z, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_TERNARY, "fma", ".f32", "=f", "f")
    if (mode == COCL_RN || !isfinite(x) || !isfinite(y) || !isfinite(z)) return fma(x, y, z);
    return as_float((uint)cocl_soft_fma(as_uint(x), as_uint(y), as_uint(z), 32, mode));
}

float cocl_rounded_add_f32(float x, float y, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_BINARY, "add", ".f32", "=f", "f")
    if (mode == COCL_RN) return cocl_opaque_f32(x) + cocl_opaque_f32(y);
    return cocl_rounded_fma_f32(x, 1.0f, y, mode);
}

float cocl_rounded_mul_f32(float x, float y, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_BINARY, "mul", ".f32", "=f", "f")
    if (mode == COCL_RN) return cocl_opaque_f32(x * y);
    return cocl_rounded_fma_f32(x, y, mode == COCL_RD ? 0.0f : -0.0f, mode);  // keeps a zero's sign
}

// Rounding to nearest is done in integers too: `/` and sqrt on floats may be approximate.
float cocl_rounded_div_f32(float x, float y, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_BINARY, "div", ".f32", "=f", "f")
    if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y)) return x / y;
    return as_float((uint)cocl_soft_divide(as_uint(x), as_uint(y), 32, mode));
}

float cocl_rounded_rcp_f32(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "rcp", ".f32", "=f", "f")
    return cocl_rounded_div_f32(1.0f, x, mode);
}

float cocl_rounded_sqrt_f32(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "sqrt", ".f32", "=f", "f")
    if (x <= 0 || !isfinite(x)) return sqrt(x);
    return as_float((uint)cocl_soft_sqrt(as_uint(x), 32, mode));
}

// The correctly rounded reciprocal square root. With x scaled into [1, 4), one Newton step leaves
// an error below one unit; comparing the squares of the neighbouring midpoints settles the rest.
float cocl_rounded_rsqrt_f32(float x) {
    if (x <= 0 || !isfinite(x)) return rsqrt(x);
    bool denormal = x < FLT_MIN;
    int bits = as_int(denormal ? x * 0x1p24f : x);
    int half_exponent = (bits - as_int(1.0f)) >> 24;
    float m = as_float(bits - half_exponent * (1 << 24));
    float y = rsqrt(m);
    y = fma(fma(-m * y, y, 1.0f), 0.5f * y, y);

    // midpoint^2 * m is near 2^73 in these units, so its low 64 bits are its distance from 1.
    ulong units = (uint)(m * 0x1p23f);
    uint root = (uint)(y * 0x1p24f), above = 2 * root + 1, below = 2 * root - 1;
    root += ((long)(units * above * above) < 0) - ((long)(units * below * below) > 0);
    return (float)root * as_float((127 - half_exponent - (denormal ? 12 : 24)) << 23);
}

// Hides where a value comes from, so that no driver fuses the operations before and after.
double cocl_opaque_f64(double x) {
    volatile double copy = x;
    return copy;
}

double cocl_rounded_fma_f64(double x, double y, double z, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_TERNARY, "fma", ".f64", "=d", "d")
    if (mode == COCL_RN || !isfinite(x) || !isfinite(y) || !isfinite(z)) return fma(x, y, z);
    return as_double(cocl_soft_fma(as_ulong(x), as_ulong(y), as_ulong(z), 64, mode));
}

double cocl_rounded_add_f64(double x, double y, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_BINARY, "add", ".f64", "=d", "d")
    if (mode == COCL_RN) return cocl_opaque_f64(x) + cocl_opaque_f64(y);
    return cocl_rounded_fma_f64(x, 1.0, y, mode);
}

double cocl_rounded_mul_f64(double x, double y, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_BINARY, "mul", ".f64", "=d", "d")
    if (mode == COCL_RN) return cocl_opaque_f64(x * y);
    return cocl_rounded_fma_f64(x, y, mode == COCL_RD ? 0.0 : -0.0, mode);  // keeps a zero's sign
}

double cocl_rounded_div_f64(double x, double y, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_BINARY, "div", ".f64", "=d", "d")
    if (mode == COCL_RN || x == 0 || y == 0 || !isfinite(x) || !isfinite(y)) return x / y;
    return as_double(cocl_soft_divide(as_ulong(x), as_ulong(y), 64, mode));
}

double cocl_rounded_rcp_f64(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_UNARY, "rcp", ".f64", "=d", "d")
    return cocl_rounded_div_f64(1.0, x, mode);
}

double cocl_rounded_sqrt_f64(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_UNARY, "sqrt", ".f64", "=d", "d")
    if (mode == COCL_RN || x <= 0 || !isfinite(x)) return sqrt(x);
    return as_double(cocl_soft_sqrt(as_ulong(x), 64, mode));
}
