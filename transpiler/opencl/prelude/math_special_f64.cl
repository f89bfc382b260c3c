// Double-precision functions that OpenCL lacks: relatives of erf, and Bessel functions.
// The polynomials are described in math_tables_f64.cl. After a change, run
// tools/derive_math_f32.py.

double cocl_horner_f64(__constant double *coefficients, int count, double t) {
    double sum = coefficients[count - 1];
    for (int i = count - 2; i >= 0; i--) sum = fma(sum, t, coefficients[i]);
    return sum;
}

#define COCL_FIT_F64(table, t) cocl_horner_f64(table, sizeof(table) / sizeof(double), t)

double cocl_erfcx_f64(double x) {
    double a = fmin(fabs(x), 0x1p60), inverse = 1 / (a + 4), t = (a - 4) * inverse;
    t = fma(fma(-t, a, fma(-4.0, t + 1, a)), inverse, t);  // undoes the rounding of a +- 4
    double scale = 0.5 / (fabs(x) + 0.5);
    double value = fma(COCL_FIT_F64(cocl_erfcx_fit_f64, t), scale, scale);
    if (!(x < 0)) return value;
    double square = a * a, growth = 2 * exp(square);
    return isinf(growth) ? growth : growth + fma(growth, fma(a, a, -square), -value);
}

// In the lower tail, erfc magnifies the rounding error of its argument z by about 2 z^2.
double cocl_normcdf_f64(double x) {
    double z = -M_SQRT1_2 * x, value = 0.5 * erfc(z);
    if (!(z > 0.5 && z < 30)) return value;
    double lost = fma(COCL_SQRT1_2_REST_F64, -x, fma(M_SQRT1_2, -x, -z));
    return fma(-value, (2 * z + 1 / (z + 0.5)) * lost, value);
}

// erfinv(x), given also 1 - x^2, which keeps its accuracy when x rounds to 1.
double cocl_erfinv_given_f64(double x, double gap) {
    double w = -log(gap);
    if (w < 4) return x * COCL_FIT_F64(cocl_erfinv_near_fit_f64, w);
    double s = sqrt(w);
    if (s < 4.25) return fma(x, s, x * COCL_FIT_F64(cocl_erfinv_middle_fit_f64, s - 3));
    if (gap == 0) return x * INFINITY;
    return x * (s + COCL_FIT_F64(cocl_erfinv_far_fit_f64, 1 / s - 0.125));
}

double cocl_erfinv_f64(double x) { return cocl_erfinv_given_f64(x, fma(-x, x, 1.0)); }

double cocl_erfcinv_f64(double y) { return cocl_erfinv_given_f64(1 - y, y * (2 - y)); }

double cocl_normcdfinv_f64(double p) {
    return M_SQRT2 * cocl_erfinv_given_f64(2 * p - 1, 4 * p * (1 - p));
}

// A Bessel function below 8, from the piece of its table that holds x.
double cocl_piecewise_f64(__constant double (*piece)[COCL_PIECE_LENGTH_F64], double x) {
    while (x > (*piece)[0]) piece++;
    return cocl_horner_f64(*piece + 3, COCL_PIECE_LENGTH_F64 - 3, x - (*piece)[1] - (*piece)[2]);
}

// J and Y of order 0 or 1 from 8 on: (P + iQ) exp(i (x - pi/4 - order pi/2)) sqrt(2 / (pi x)).
double2 cocl_hankel_f64(int order, double x) {
    if (isinf(x)) return 0.0;
    double z = 64 / (x * x), sine = sin(x), cosine = cos(x);
    double p = order ? COCL_FIT_F64(cocl_hankel_p1_fit_f64, z)
                     : COCL_FIT_F64(cocl_hankel_p0_fit_f64, z);
    double q = order ? COCL_FIT_F64(cocl_hankel_q1_fit_f64, z)
                     : COCL_FIT_F64(cocl_hankel_q0_fit_f64, z);
    double2 wave = (double2)(sine + cosine, sine - cosine);
    if (order) wave = (double2)(wave.y, -wave.x);
    return (p * wave + q / x * (double2)(-wave.y, wave.x)) * (M_2_SQRTPI / 2 * rsqrt(x));
}

double cocl_j0_f64(double x) {
    double a = fabs(x);
    return a < 8 ? cocl_piecewise_f64(cocl_j0_pieces_f64, a) : cocl_hankel_f64(0, a).x;
}

double cocl_j1_f64(double x) {
    double a = fabs(x);
    double value = a < 8 ? cocl_piecewise_f64(cocl_j1_pieces_f64, a) : cocl_hankel_f64(1, a).x;
    return signbit(x) ? -value : value;
}

double cocl_y0_f64(double x) {
    if (x >= 8) return cocl_hankel_f64(0, x).y;
    if (x >= 0.625) return cocl_piecewise_f64(cocl_y0_pieces_f64, x);
    if (!(x >= 0)) return NAN;
    double regular = COCL_FIT_F64(cocl_y0_near_fit_f64, x * x);
    return fma(M_2_PI * log(x), cocl_piecewise_f64(cocl_j0_pieces_f64, x), regular);
}

double cocl_y1_f64(double x) {
    if (x >= 8) return cocl_hankel_f64(1, x).y;
    if (x >= 1.5) return cocl_piecewise_f64(cocl_y1_pieces_f64, x);
    if (!(x > 0)) return x == 0 ? -INFINITY : NAN;
    double regular = x * COCL_FIT_F64(cocl_y1_near_fit_f64, x * x), pole = M_2_PI / x;
    return fma(M_2_PI * log(x), cocl_piecewise_f64(cocl_j1_pieces_f64, x), regular) - pole;
}

// The recurrence of J and Y, from orders 0 and 1 up to order n. It stops at an overflow.
double cocl_raise_order_f64(int n, double x, double lower, double upper) {
    for (int k = 1; k < n && !isinf(upper); k++) {
        double next = fma(2.0 * k / x, upper, -lower);
        lower = upper;
        upper = next;
    }
    return n == 0 ? lower : upper;
}

// Going up is stable only to order |x|. Beyond, the ratios of neighbours come from going down,
// starting so far above n that the start is forgotten.
double cocl_jn_f64(int n, double x) {
    if (n < 0 || isnan(x)) return NAN;
    int stable = n <= 1 || fabs(x) >= n ? n : (int)fabs(x);
    double value = cocl_raise_order_f64(stable, x, cocl_j0_f64(x), cocl_j1_f64(x)), ratio = 0;
    if (stable == n) return value;
    for (uint k = n + (uint)(10 + 8 * cbrt((float)n)); k > stable && value != 0; k--) {
        ratio = x / fma(-x, ratio, 2.0 * k);
        if (k <= n) value *= ratio;
    }
    return value;
}

double cocl_yn_f64(int n, double x) {
    return n < 0 ? NAN : cocl_raise_order_f64(n, x, cocl_y0_f64(x), cocl_y1_f64(x));
}

// envelope * exp(a) / sqrt(a), which is finite a little longer than exp(a) is.
double cocl_bessel_growth_f64(double a, double envelope) {
    if (a < COCL_LARGEST_LOG_F64) return envelope / sqrt(a) * exp(a);
    double root = exp(a / 2);
    return isinf(a) ? a : envelope / sqrt(a) * root * root;
}

double cocl_cyl_bessel_i0_f64(double x) {
    double a = fabs(x);
    if (a < 8) return COCL_FIT_F64(cocl_i0_near_fit_f64, x * x);
    return cocl_bessel_growth_f64(a, COCL_FIT_F64(cocl_i0_far_fit_f64, 8 / a - 0.5));
}

double cocl_cyl_bessel_i1_f64(double x) {
    double a = fabs(x);
    if (a < 8) return x * COCL_FIT_F64(cocl_i1_near_fit_f64, x * x);
    return copysign(cocl_bessel_growth_f64(a, COCL_FIT_F64(cocl_i1_far_fit_f64, 8 / a - 0.5)), x);
}
