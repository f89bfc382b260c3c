// Written by tools/derive_math_f32.py from math_special_f64.cl, which explains it.

float cocl_horner_f32(__constant float *coefficients, int count, float t) {
    float sum = coefficients[count - 1];
    for (int i = count - 2; i >= 0; i--) sum = fma(sum, t, coefficients[i]);
    return sum;
}

#define COCL_FIT_F32(table, t) cocl_horner_f32(table, sizeof(table) / sizeof(float), t)

float cocl_erfcx_f32(float x) {
    float a = fmin(fabs(x), 0x1p60f), inverse = 1 / (a + 4), t = (a - 4) * inverse;
    t = fma(fma(-t, a, fma(-4.0f, t + 1, a)), inverse, t);
    float scale = 0.5f / (fabs(x) + 0.5f);
    float value = fma(COCL_FIT_F32(cocl_erfcx_fit_f32, t), scale, scale);
    if (!(x < 0)) return value;
    float square = a * a, growth = 2 * exp(square);
    return isinf(growth) ? growth : growth + fma(growth, fma(a, a, -square), -value);
}

float cocl_normcdf_f32(float x) {
    float z = -M_SQRT1_2_F * x, value = 0.5f * erfc(z);
    if (!(z > 0.5f && z < 30)) return value;
    float lost = fma(COCL_SQRT1_2_REST_F32, -x, fma(M_SQRT1_2_F, -x, -z));
    return fma(-value, (2 * z + 1 / (z + 0.5f)) * lost, value);
}

float cocl_erfinv_given_f32(float x, float gap) {
    float w = -log(gap);
    if (w < 4) return x * COCL_FIT_F32(cocl_erfinv_near_fit_f32, w);
    float s = sqrt(w);
    if (s < 4.25f) return fma(x, s, x * COCL_FIT_F32(cocl_erfinv_middle_fit_f32, s - 3));
    if (gap == 0) return x * INFINITY;
    return x * (s + COCL_FIT_F32(cocl_erfinv_far_fit_f32, 1 / s - 0.125f));
}

float cocl_erfinv_f32(float x) { return cocl_erfinv_given_f32(x, fma(-x, x, 1.0f)); }

float cocl_erfcinv_f32(float y) { return cocl_erfinv_given_f32(1 - y, y * (2 - y)); }

float cocl_normcdfinv_f32(float p) {
    return M_SQRT2_F * cocl_erfinv_given_f32(2 * p - 1, 4 * p * (1 - p));
}

float cocl_piecewise_f32(__constant float (*piece)[COCL_PIECE_LENGTH_F32], float x) {
    while (x > (*piece)[0]) piece++;
    return cocl_horner_f32(*piece + 3, COCL_PIECE_LENGTH_F32 - 3, x - (*piece)[1] - (*piece)[2]);
}

float2 cocl_hankel_f32(int order, float x) {
    if (isinf(x)) return 0.0f;
    float z = 64 / (x * x), sine = sin(x), cosine = cos(x);
    float p = order ? COCL_FIT_F32(cocl_hankel_p1_fit_f32, z)
                     : COCL_FIT_F32(cocl_hankel_p0_fit_f32, z);
    float q = order ? COCL_FIT_F32(cocl_hankel_q1_fit_f32, z)
                     : COCL_FIT_F32(cocl_hankel_q0_fit_f32, z);
    float2 wave = (float2)(sine + cosine, sine - cosine);
    if (order) wave = (float2)(wave.y, -wave.x);
    return (p * wave + q / x * (float2)(-wave.y, wave.x)) * (M_2_SQRTPI_F / 2 * rsqrt(x));
}

float cocl_j0_f32(float x) {
    float a = fabs(x);
    return a < 8 ? cocl_piecewise_f32(cocl_j0_pieces_f32, a) : cocl_hankel_f32(0, a).x;
}

float cocl_j1_f32(float x) {
    float a = fabs(x);
    float value = a < 8 ? cocl_piecewise_f32(cocl_j1_pieces_f32, a) : cocl_hankel_f32(1, a).x;
    return signbit(x) ? -value : value;
}

float cocl_y0_f32(float x) {
    if (x >= 8) return cocl_hankel_f32(0, x).y;
    if (x >= 0.625f) return cocl_piecewise_f32(cocl_y0_pieces_f32, x);
    if (!(x >= 0)) return NAN;
    float regular = COCL_FIT_F32(cocl_y0_near_fit_f32, x * x);
    return fma(M_2_PI_F * log(x), cocl_piecewise_f32(cocl_j0_pieces_f32, x), regular);
}

float cocl_y1_f32(float x) {
    if (x >= 8) return cocl_hankel_f32(1, x).y;
    if (x >= 1.5f) return cocl_piecewise_f32(cocl_y1_pieces_f32, x);
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    float regular = x * COCL_FIT_F32(cocl_y1_near_fit_f32, x * x), pole = M_2_PI_F / x;
    return fma(M_2_PI_F * log(x), cocl_piecewise_f32(cocl_j1_pieces_f32, x), regular) - pole;
}

float cocl_raise_order_f32(int n, float x, float lower, float upper) {
    for (int k = 1; k < n && !isinf(upper); k++) {
        float next = fma(2.0f * k / x, upper, -lower);
        lower = upper;
        upper = next;
    }
    return n == 0 ? lower : upper;
}

float cocl_jn_f32(int n, float x) {
    if (n < 0 || isnan(x)) return NAN;
    int stable = n <= 1 || fabs(x) >= n ? n : (int)fabs(x);
    float value = cocl_raise_order_f32(stable, x, cocl_j0_f32(x), cocl_j1_f32(x)), ratio = 0;
    if (stable == n) return value;
    for (uint k = n + (uint)(10 + 8 * cbrt((float)n)); k > stable && value != 0; k--) {
        ratio = x / fma(-x, ratio, 2.0f * k);
        if (k <= n) value *= ratio;
    }
    return value;
}

float cocl_yn_f32(int n, float x) {
    return n < 0 ? NAN : cocl_raise_order_f32(n, x, cocl_y0_f32(x), cocl_y1_f32(x));
}

float cocl_bessel_growth_f32(float a, float envelope) {
    if (a < COCL_LARGEST_LOG_F32) return envelope / sqrt(a) * exp(a);
    float root = exp(a / 2);
    return isinf(a) ? a : envelope / sqrt(a) * root * root;
}

float cocl_cyl_bessel_i0_f32(float x) {
    float a = fabs(x);
    if (a < 8) return COCL_FIT_F32(cocl_i0_near_fit_f32, x * x);
    return cocl_bessel_growth_f32(a, COCL_FIT_F32(cocl_i0_far_fit_f32, 8 / a - 0.5f));
}

float cocl_cyl_bessel_i1_f32(float x) {
    float a = fabs(x);
    if (a < 8) return x * COCL_FIT_F32(cocl_i1_near_fit_f32, x * x);
    return copysign(cocl_bessel_growth_f32(a, COCL_FIT_F32(cocl_i1_far_fit_f32, 8 / a - 0.5f)), x);
}
