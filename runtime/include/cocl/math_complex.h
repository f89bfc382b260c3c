// The functions that clang calls to multiply and divide complex numbers. As in Annex G of the C
// standard, a number with one infinite part is infinite even if its other part is NaN.
#pragma once

#include <cmath>

#include "../host_defines.h"

namespace __cocl_complex {

template <class _Tp>
struct Number {
    _Tp re, im;

    __device__ bool is_infinite() const { return std::isinf(re) || std::isinf(im); }
    __device__ bool is_finite() const { return std::isfinite(re) && std::isfinite(im); }
    __device__ bool is_lost() const { return std::isnan(re) && std::isnan(im); }
    __device__ Number conjugate() const { return {re, -im}; }
    __device__ Number scaled(_Tp factor) const { return {re * factor, im * factor}; }
    __device__ Number shifted(int bits) const {
        return {std::ldexp(re, bits), std::ldexp(im, bits)};
    }
    __device__ Number times(Number z) const {
        return {re * z.re - im * z.im, re * z.im + im * z.re};
    }

    // A finite number that points the same way.
    __device__ Number direction() const {
        if (!is_infinite()) return {std::isnan(re) ? 0 : re, std::isnan(im) ? 0 : im};
        return {std::copysign(_Tp(std::isinf(re)), re), std::copysign(_Tp(std::isinf(im)), im)};
    }

    // The exponent of the larger part, or 0 if there is none.
    __device__ int exponent() const {
        _Tp larger = std::fmax(std::fabs(re), std::fabs(im));
        return larger > 0 && std::isfinite(larger) ? std::ilogb(larger) : 0;
    }
};

template <class _Tp>
__device__ Number<_Tp> multiply(Number<_Tp> x, Number<_Tp> y) {
    Number<_Tp> product = x.times(y);
    if (product.is_lost() && (x.is_infinite() || y.is_infinite()))
        return x.direction().times(y.direction()).scaled(INFINITY);
    return product;
}

template <class _Tp>
__device__ Number<_Tp> divide(Number<_Tp> x, Number<_Tp> y) {
    int shift = -y.exponent();  // keeps the square of the divisor in range
    Number<_Tp> unit = y.shifted(shift), numerator = x.times(unit.conjugate());
    _Tp square = unit.re * unit.re + unit.im * unit.im;
    Number<_Tp> quotient = Number<_Tp>{numerator.re / square, numerator.im / square}.shifted(shift);
    if (!quotient.is_lost()) return quotient;
    if (square == 0) return x.scaled(std::copysign(_Tp(INFINITY), y.re));
    if (x.is_infinite() && y.is_finite())
        return x.direction().times(unit.conjugate()).scaled(INFINITY);
    if (x.is_finite() && y.is_infinite()) return x.times(y.direction().conjugate()).scaled(0);
    return quotient;
}

}  // namespace __cocl_complex

#define COCL_COMPLEX_OPERATION(T, name, operation)                                \
    extern "C" __device__ inline __complex__ T name(T __a, T __b, T __c, T __d) { \
        auto __result = __cocl_complex::operation<T>({__a, __b}, {__c, __d});     \
        return __builtin_complex(__result.re, __result.im);                       \
    }

COCL_COMPLEX_OPERATION(float, __mulsc3, multiply)
COCL_COMPLEX_OPERATION(double, __muldc3, multiply)
COCL_COMPLEX_OPERATION(float, __divsc3, divide)
COCL_COMPLEX_OPERATION(double, __divdc3, divide)

#undef COCL_COMPLEX_OPERATION
