// Conversions in each rounding mode, for intrinsics such as __float2int_rd and __ull2float_rz.
// Those to integers saturate. A NaN becomes 0 if both types have 32 bits, and otherwise the
// integer that has only its highest bit set.

#define COCL_TO_INTEGRAL(x, mode) \
    (mode == COCL_RN ? rint(x) : mode == COCL_RU ? ceil(x) : mode == COCL_RD ? floor(x) : x)

int cocl_rounded_f32_to_s32(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(int, COCL_UNARY, "cvt", "i.s32.f32", "=r", "f")
    return isnan(x) ? 0 : convert_int_sat(COCL_TO_INTEGRAL(x, mode));
}

uint cocl_rounded_f32_to_u32(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(uint, COCL_UNARY, "cvt", "i.u32.f32", "=r", "f")
    return isnan(x) ? 0 : convert_uint_sat(COCL_TO_INTEGRAL(x, mode));
}

long cocl_rounded_f32_to_s64(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(long, COCL_UNARY, "cvt", "i.s64.f32", "=l", "f")
    return isnan(x) ? LONG_MIN : convert_long_sat(COCL_TO_INTEGRAL(x, mode));
}

ulong cocl_rounded_f32_to_u64(float x, int mode) {
    COCL_RETURN_ROUNDED_PTX(ulong, COCL_UNARY, "cvt", "i.u64.f32", "=l", "f")
    return isnan(x) ? 1ul << 63 : convert_ulong_sat(COCL_TO_INTEGRAL(x, mode));
}

int cocl_rounded_f64_to_s32(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(int, COCL_UNARY, "cvt", "i.s32.f64", "=r", "d")
    return isnan(x) ? INT_MIN : convert_int_sat(COCL_TO_INTEGRAL(x, mode));
}

uint cocl_rounded_f64_to_u32(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(uint, COCL_UNARY, "cvt", "i.u32.f64", "=r", "d")
    return isnan(x) ? 1u << 31 : convert_uint_sat(COCL_TO_INTEGRAL(x, mode));
}

long cocl_rounded_f64_to_s64(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(long, COCL_UNARY, "cvt", "i.s64.f64", "=l", "d")
    return isnan(x) ? LONG_MIN : convert_long_sat(COCL_TO_INTEGRAL(x, mode));
}

ulong cocl_rounded_f64_to_u64(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(ulong, COCL_UNARY, "cvt", "i.u64.f64", "=l", "d")
    return isnan(x) ? 1ul << 63 : convert_ulong_sat(COCL_TO_INTEGRAL(x, mode));
}

float cocl_rounded_s32_to_f32(int x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "cvt", ".f32.s32", "=f", "r")
    if (mode == COCL_RN) return (float)x;
    return as_float((uint)cocl_soft_from_integer(x < 0 ? -(long)x : x, x < 0, 32, mode));
}

float cocl_rounded_u32_to_f32(uint x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "cvt", ".f32.u32", "=f", "r")
    if (mode == COCL_RN) return (float)x;
    return as_float((uint)cocl_soft_from_integer(x, false, 32, mode));
}

float cocl_rounded_s64_to_f32(long x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "cvt", ".f32.s64", "=f", "l")
    if (mode == COCL_RN) return (float)x;
    return as_float((uint)cocl_soft_from_integer(x < 0 ? -(ulong)x : x, x < 0, 32, mode));
}

float cocl_rounded_u64_to_f32(ulong x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "cvt", ".f32.u64", "=f", "l")
    if (mode == COCL_RN) return (float)x;
    return as_float((uint)cocl_soft_from_integer(x, false, 32, mode));
}

double cocl_rounded_s64_to_f64(long x, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_UNARY, "cvt", ".f64.s64", "=d", "l")
    if (mode == COCL_RN) return (double)x;
    return as_double(cocl_soft_from_integer(x < 0 ? -(ulong)x : x, x < 0, 64, mode));
}

double cocl_rounded_u64_to_f64(ulong x, int mode) {
    COCL_RETURN_ROUNDED_PTX(double, COCL_UNARY, "cvt", ".f64.u64", "=d", "l")
    if (mode == COCL_RN) return (double)x;
    return as_double(cocl_soft_from_integer(x, false, 64, mode));
}

float cocl_rounded_f64_to_f32(double x, int mode) {
    COCL_RETURN_ROUNDED_PTX(float, COCL_UNARY, "cvt", ".f32.f64", "=f", "d")
    if (mode == COCL_RN || !isfinite(x)) return (float)x;
    return as_float((uint)cocl_soft_round(cocl_soft_unpack(as_ulong(x), 64), 32, mode));
}
