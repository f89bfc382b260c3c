// `texture<T, type, mode>` variables. The host's copy holds the settings. The device's is one
// word, which binding sets to a texture object.
#pragma once

#include "../channel_descriptor.h"
#include "../cuda_runtime_api.h"

// The attribute puts a variable of this type on both sides, without __device__.
template <class T, int Type, cudaTextureReadMode Mode>
struct __attribute__((device_builtin_texture_type)) __cocl_texture : textureReference {
    __cocl_texture(int is_normalized = 0, cudaTextureFilterMode filter = cudaFilterModePoint,
                   cudaTextureAddressMode address = cudaAddressModeClamp,
                   cudaChannelFormatDesc format = cudaCreateChannelDesc<T>())
        : textureReference{0, is_normalized, filter, {address, address, address}, format, 0, Mode} {}

    __host__ __cocl_texture(const __cocl_texture &) = default;
    __device__ __cocl_texture(const __cocl_texture &other) { __object = other.__object; }
};

// CUDA 12 left this name to programs. The compiler hides it from one that declares its own.
template <class T, int Type = cudaTextureType1D, cudaTextureReadMode Mode = cudaReadModeElementType>
using texture = __cocl_texture<T, Type, Mode>;

// What a fetch returns.
template <class T, cudaTextureReadMode Mode> struct __cocl_fetched { typedef T type; };
template <class T> struct __cocl_fetched<T, cudaReadModeNormalizedFloat> {
    typedef typename __cocl_texel<T>::normalized type;
};

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *pointer, const cudaChannelFormatDesc &format,
                                   size_t size = UINT_MAX) {
    return cudaBindTexture(offset, &reference, pointer, &format, size);
}

inline cudaError_t cudaBindTexture(size_t *offset, const textureReference &reference,
                                   const void *pointer, size_t size = UINT_MAX) {
    return cudaBindTexture(offset, reference, pointer, reference.channelDesc, size);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *pointer, const cudaChannelFormatDesc &format,
                                     size_t width, size_t height, size_t pitch) {
    return cudaBindTexture2D(offset, &reference, pointer, &format, width, height, pitch);
}

inline cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &reference,
                                     const void *pointer, size_t width, size_t height,
                                     size_t pitch) {
    return cudaBindTexture2D(offset, reference, pointer, reference.channelDesc, width, height, pitch);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array,
                                          const cudaChannelFormatDesc &format) {
    return cudaBindTextureToArray(&reference, array, &format);
}

inline cudaError_t cudaBindTextureToArray(const textureReference &reference,
                                          cudaArray_const_t array) {
    return cudaBindTextureToArray(&reference, array, &reference.channelDesc);
}

inline cudaError_t cudaUnbindTexture(const textureReference &reference) {
    return cudaUnbindTexture(&reference);
}
