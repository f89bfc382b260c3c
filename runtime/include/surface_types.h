/* The types of surface objects. */
#ifndef __SURFACE_TYPES_H__
#define __SURFACE_TYPES_H__

#include "cocl/array_types.h"

typedef unsigned long long cudaSurfaceObject_t;

typedef enum cudaSurfaceBoundaryMode {
  cudaBoundaryModeZero = 0,
  cudaBoundaryModeClamp = 1,
  cudaBoundaryModeTrap = 2
} cudaSurfaceBoundaryMode;

#endif
