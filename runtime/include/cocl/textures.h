// The texture functions of device code, for objects and for references.
#pragma once

#include "sampling.h"
#include "texture_references.h"

#define __COCL_LIST(...) __VA_ARGS__

// The two forms for an object: one returns the texel, and one stores it.
#define __COCL_FETCH(name, parameters, ...)                                                 \
    template <class T>                                                                      \
    __COCL_DEVICE T name(cudaTextureObject_t object, __COCL_LIST parameters) {              \
        return __cocl_sampling::__VA_ARGS__;                                                \
    }                                                                                       \
    template <class T>                                                                      \
    __COCL_DEVICE void name(T *texel, cudaTextureObject_t object, __COCL_LIST parameters) { \
        *texel = __cocl_sampling::__VA_ARGS__;                                              \
    }

// The form for a reference, which gives zeros while it is not bound.
#define __COCL_REFERENCE_FETCH(name, Type, parameters, ...)                                    \
    template <class Stored, cudaTextureReadMode Mode,                                          \
              class T = typename __cocl_fetched<Stored, Mode>::type>                           \
    __COCL_DEVICE T name(const __cocl_texture<Stored, cudaTextureType##Type, Mode> &reference, \
                         __COCL_LIST parameters) {                                             \
        cudaTextureObject_t object = reference.__object;                                       \
        return object ? __cocl_sampling::__VA_ARGS__ : T();                                    \
    }

#define __COCL_SAMPLE(Type, axes, parameters, place)                                     \
    __COCL_FETCH(tex##Type, parameters, sample<T, axes>(object, __cocl_sampling::place)) \
    __COCL_FETCH(tex##Type##Lod, (__COCL_LIST parameters, float level),                  \
                 sample<T, axes>(object, __cocl_sampling::place, level))                 \
    __COCL_REFERENCE_FETCH(tex##Type, Type, parameters,                                  \
                           sample<T, axes>(object, __cocl_sampling::place))

__COCL_FETCH(tex1Dfetch, (int x), fetch<T>(object, x))
__COCL_REFERENCE_FETCH(tex1Dfetch, 1D, (int x), fetch<T>(object, x))
__COCL_FETCH(tex2Dgather, (float x, float y, int channel = 0), gather<T>(object, x, y, channel))

__COCL_SAMPLE(1D, 1, (float x), point(x))
__COCL_SAMPLE(2D, 2, (float x, float y), point(x, y))
__COCL_SAMPLE(3D, 3, (float x, float y, float z), point(x, y, z))
__COCL_SAMPLE(1DLayered, 1, (float x, int layer), in_layer(x, 0, layer))
__COCL_SAMPLE(2DLayered, 2, (float x, float y, int layer), in_layer(x, y, layer))
__COCL_SAMPLE(Cubemap, 2, (float x, float y, float z), on_cube(x, y, z))
__COCL_SAMPLE(CubemapLayered, 2, (float x, float y, float z, int layer), on_cube(x, y, z, layer))

#undef __COCL_SAMPLE
#undef __COCL_REFERENCE_FETCH
#undef __COCL_FETCH
#undef __COCL_LIST
