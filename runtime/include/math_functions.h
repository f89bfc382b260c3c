/* The math library. Every .cu file already has it; other files get the C library's part. */
#ifndef __MATH_FUNCTIONS_H__
#define __MATH_FUNCTIONS_H__

#ifdef __CUDA__
#include "cocl/math.h"
#else
#include <math.h>
#endif

#endif
