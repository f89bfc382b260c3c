// Floating-point operations that the transpiler itself calls.

// A conversion saturates. NaN gives 0 from float to 32 bits, and else only the top bit.
#ifdef COCL_PTX
#define COCL_TO_INTEGER(type, instruction, to, from, nan) \
    type result; \
    asm("cvt.rzi." instruction " %0, %1;" : "=" to(result) : from(x)); \
    return result
#else
#define COCL_TO_INTEGER(type, instruction, to, from, nan) \
    return isnan(x) ? (type)(nan) : convert_##type##_sat(x)
#endif

int cocl_f32_to_i32(float x) { COCL_TO_INTEGER(int, "s32.f32", "r", "f", 0); }

uint cocl_f32_to_u32(float x) { COCL_TO_INTEGER(uint, "u32.f32", "r", "f", 0); }

long cocl_f32_to_i64(float x) { COCL_TO_INTEGER(long, "s64.f32", "l", "f", LONG_MIN); }

ulong cocl_f32_to_u64(float x) { COCL_TO_INTEGER(ulong, "u64.f32", "l", "f", LONG_MIN); }

int cocl_f64_to_i32(double x) { COCL_TO_INTEGER(int, "s32.f64", "r", "d", INT_MIN); }

uint cocl_f64_to_u32(double x) { COCL_TO_INTEGER(uint, "u32.f64", "r", "d", INT_MIN); }

long cocl_f64_to_i64(double x) { COCL_TO_INTEGER(long, "s64.f64", "l", "d", LONG_MIN); }

ulong cocl_f64_to_u64(double x) { COCL_TO_INTEGER(ulong, "u64.f64", "l", "d", LONG_MIN); }

float cocl_approximate_divide(float a, float b) {
#ifdef COCL_PTX
    asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
#else
    return a / b;
#endif
}

float cocl_approximate_sqrt(float x) {
#ifdef COCL_PTX
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
#else
    return sqrt(x);
#endif
}

// Fused if the device can. A kernel fuses nothing else, so all of its builds round alike.
float cocl_mad_f32(float a, float b, float c) { return a * b + c; }

double cocl_mad_f64(double a, double b, double c) { return a * b + c; }

// Each returns x, but on NVIDIA only once `loaded` has arrived.
#ifdef COCL_PTX
#define COCL_AFTER(real, word) __asm__("" : real(x) : word(loaded));
#else
#define COCL_AFTER(real, word)
#endif

float cocl_f32_after_i32(float x, uint loaded) { COCL_AFTER("+f", "r") return x; }

float cocl_f32_after_i64(float x, ulong loaded) { COCL_AFTER("+f", "l") return x; }

double cocl_f64_after_i32(double x, uint loaded) { COCL_AFTER("+d", "r") return x; }

double cocl_f64_after_i64(double x, ulong loaded) { COCL_AFTER("+d", "l") return x; }
