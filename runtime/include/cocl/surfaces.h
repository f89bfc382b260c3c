// The surface functions of device code. Along x they count bytes, and they convert nothing.
#pragma once

#include "../surface_types.h"
#include "diagnostics.h"
#include "sampling.h"

namespace __cocl_sampling {

// Where a T is in a surface, or 0 if the access is to be left out.
template <class T>
__COCL_DEVICE Address locate(Address object, cudaSurfaceBoundaryMode mode, int x, int y = 0,
                             int z = 0) {
    static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                  "a surface is accessed 1, 2, 4, 8 or 16 bytes at a time");
    Descriptor d = describe(object);
    int columns = d.size[0] * d.texelBytes / int(sizeof(T));
    int column = x >> __builtin_ctz(sizeof(T));
    if (mode == cudaBoundaryModeClamp)
        column = clamp(column, columns), y = clamp(y, d.size[1]), z = clamp(z, d.size[2]);
    if (unsigned(column) < columns && unsigned(y) < d.size[1] && unsigned(z) < d.size[2])
        return address_of(d, 0, y, z) + column * sizeof(T);
    if (mode == cudaBoundaryModeTrap) __trap();
    return 0;
}

template <class T> __COCL_DEVICE T load(Address address) {
    return address ? *global<T>(address) : T();
}

template <class T> __COCL_DEVICE void store(Address address, const T &value) {
    if (address) *global<T>(address) = value;
}

}  // namespace __cocl_sampling

#define __COCL_LIST(...) __VA_ARGS__
#define __COCL_PLACE(parameters)                        \
    cudaSurfaceObject_t object, __COCL_LIST parameters, \
        cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define __COCL_SURFACE(name, parameters, ...)                                                     \
    template <class T> __COCL_DEVICE T name##read(__COCL_PLACE(parameters)) {                     \
        return __cocl_sampling::load<T>(__cocl_sampling::locate<T>(object, mode, __VA_ARGS__));   \
    }                                                                                             \
    template <class T> __COCL_DEVICE void name##read(T *value, __COCL_PLACE(parameters)) {        \
        *value = __cocl_sampling::load<T>(__cocl_sampling::locate<T>(object, mode, __VA_ARGS__)); \
    }                                                                                             \
    template <class T> __COCL_DEVICE void name##write(T value, __COCL_PLACE(parameters)) {        \
        __cocl_sampling::store(__cocl_sampling::locate<T>(object, mode, __VA_ARGS__), value);     \
    }

__COCL_SURFACE(surf1D, (int x), x)
__COCL_SURFACE(surf2D, (int x, int y), x, y)
__COCL_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__COCL_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__COCL_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
__COCL_SURFACE(surfCubemap, (int x, int y, int face), x, y, face)
__COCL_SURFACE(surfCubemapLayered, (int x, int y, int layer_face), x, y, layer_face)

#undef __COCL_SURFACE
#undef __COCL_PLACE
#undef __COCL_LIST
