// The fast float intrinsics. Only NVIDIA's instructions have a known accuracy, which OpenCL's
// native_ functions lack, so other devices get the precise functions.

float cocl_fast_exp2(float x, int flush) {
    COCL_RETURN_APPROXIMATE_PTX(COCL_UNARY, "ex2")
    return exp2(x);
}

float cocl_fast_log2(float x, int flush) {
    COCL_RETURN_APPROXIMATE_PTX(COCL_UNARY, "lg2")
    return log2(x);
}

float cocl_fast_rsqrt(float x, int flush) {
    COCL_RETURN_APPROXIMATE_PTX(COCL_UNARY, "rsqrt")
    return rsqrt(x);
}

// CUDA documents that the reciprocal of a divisor above 2^126 counts as zero.
float cocl_fast_quotient(float x, float y, int flush) {
    COCL_RETURN_APPROXIMATE_PTX(COCL_BINARY, "div")
    return fabs(y) > 0x1p126f ? x * copysign(0.0f, y) : x / y;
}

float cocl_fast_sin(float x) {
    COCL_RETURN_PTX(float, COCL_UNARY, "sin.approx.f32", "=f", "f")
    return sin(x);
}

float cocl_fast_cos(float x) {
    COCL_RETURN_PTX(float, COCL_UNARY, "cos.approx.f32", "=f", "f")
    return cos(x);
}

float cocl_fast_tanh(float x) {
    COCL_RETURN_PTX(float, COCL_UNARY, "tanh.approx.f32", "=f", "f")
    return tanh(x);
}

float cocl_saturate(float x) {
    COCL_RETURN_PTX(float, COCL_UNARY, "cvt.sat.f32.f32", "=f", "f")
    return x > 0 ? fmin(x, 1.0f) : 0.0f;
}
