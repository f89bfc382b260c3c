// Elementary functions that OpenCL lacks, or defines otherwise than CUDA does.

int cocl_ilogb_f32(float x) {
    if (x == 0 || !isfinite(x)) return isinf(x) ? INT_MAX : INT_MIN;
    return cocl_soft_unpack(as_uint(x), 32).exponent + 63;
}

int cocl_ilogb_f64(double x) {
    if (x == 0 || !isfinite(x)) return isinf(x) ? INT_MAX : INT_MIN;
    return cocl_soft_unpack(as_ulong(x), 64).exponent + 63;
}

int cocl_quotient_bits_f32(float x, float y) {
    int quotient;
    remquo(x, y, &quotient);
    return quotient;
}

int cocl_quotient_bits_f64(double x, double y) {
    int quotient;
    remquo(x, y, &quotient);
    return quotient;
}

// One Newton step removes the errors of cbrt and of the division.
float cocl_rcbrt_f32(float x) {
    float y = 1 / cbrt(x);
    return x == 0 || isinf(x) ? y : fma(fma(-x * y, y * y, 1.0f), y * (1.0f / 3), y);
}

double cocl_rcbrt_f64(double x) {
    double y = 1 / cbrt(x);
    return x == 0 || isinf(x) ? y : fma(fma(-x * y, y * y, 1.0), y * (1.0 / 3), y);
}

// PoCL gives the zeros of sinpi and cospi the wrong sign.
float cocl_sinpi_f32(float x) { return x == rint(x) ? x * 0.0f : sinpi(x); }

double cocl_sinpi_f64(double x) { return x == rint(x) ? x * 0.0 : sinpi(x); }

float cocl_cospi_f32(float x) { return cospi(x) + 0.0f; }

double cocl_cospi_f64(double x) { return cospi(x) + 0.0; }

// Intel's CPU runtime returns x for fmod(x, x) when x is denormal.
float cocl_fmod_f32(float x, float y) {
    float rest = fmod(x, y);
    return fabs(rest) == fabs(y) ? copysign(0.0f, x) : rest;
}

double cocl_fmod_f64(double x, double y) {
    double rest = fmod(x, y);
    return fabs(rest) == fabs(y) ? copysign(0.0, x) : rest;
}

ulong cocl_packed_sincos(float x) {
    float cosine, sine = sincos(x, &cosine);
    return upsample(as_uint(cosine), as_uint(sine));
}
