// A texture unit in software: addressing, conversion of channels, and filtering.
//
// Every fetch is inlined, and its modes are known only at run time. So each loop here has a single
// place that loads, and all branches on modes are the same for every thread.
#pragma once

#include "../channel_descriptor.h"
#include "../texture_types.h"
#include "threads.h"

namespace __cocl_sampling {

typedef cudaObjectDescriptor Descriptor;
typedef unsigned long long Address;

// No kernel changes a descriptor, so the optimiser may share these loads. It drops the unused ones.
__COCL_DEVICE Descriptor describe(Address object) {
    struct { Address words[sizeof(Descriptor) / sizeof(Address)]; } copy;
#pragma unroll
    for (size_t i = 0; i < sizeof copy / sizeof(Address); i++)
        copy.words[i] = __nvvm_ldg_ull((const Address *)object + i);
    return __builtin_bit_cast(Descriptor, copy);
}

// A pointer made from an integer would have its address space tested at each access.
template <class T> __COCL_DEVICE T *global(Address address) {
    return (T *)(__attribute__((address_space(1))) char *)address;
}

__COCL_DEVICE int clamp(int index, int size) {
    return index < 0 ? 0 : index < size ? index : size - 1;
}

__COCL_DEVICE float clamp(float x, float low, float high) {
    return __builtin_fminf(__builtin_fmaxf(x, low), high);
}

// Channels

template <class T> struct Texel {
    static_assert(__cocl_texel<T>::count != 0,
                  "a texel is 1, 2 or 4 floats, or as many integers of up to 32 bits");
    typedef typename __cocl_texel<T>::channel Channel;
    enum { count = __cocl_texel<T>::count, filters = __is_same(Channel, float) };
    alignas(T) Channel channels[count];
};

__COCL_DEVICE float from_half(unsigned half) {
    unsigned magnitude = half & 0x7fff, rebias = magnitude >= 0x7c00 ? 224 : 112;
    float normal = __builtin_bit_cast(float, (magnitude << 13) + (rebias << 23));
    float value = magnitude < 0x400 ? magnitude * 0x1p-24f : normal;
    return half & 0x8000 ? -value : value;
}

// An integer, or the bits of a float, as the type that the program asks for.
template <class Channel> __COCL_DEVICE Channel from_bits(unsigned bits) { return Channel(bits); }
template <> __device__ inline float from_bits<float>(unsigned bits) {
    return __builtin_bit_cast(float, bits);
}

// A channel of any format. It is cut out of the word that holds it.
template <class Channel>
__COCL_DEVICE Channel read_channel(const Descriptor &d, Address texel, int index) {
    int offset = index * d.channelBytes, spare = 32 - 8 * d.channelBytes;
    if (offset >= d.texelBytes) return 0;
    Address address = texel + offset;
    unsigned top = *global<unsigned>(address & ~3ull) << (spare - 8 * (address & 3));
    int value = d.isSigned ? int(top) >> spare : top >> spare;
    if (!__is_same(Channel, float) || d.conversion == cudaTexelConversionNone)
        return from_bits<Channel>(value);
    if (d.conversion == cudaTexelConversionHalf) return from_half(value);
    return __builtin_fmaxf(float(value) / float(~0u >> spare >> d.isSigned), -1);
}

template <class T> __COCL_DEVICE Texel<T> read_texel(const Descriptor &d, Address address) {
    typedef typename Texel<T>::Channel Channel;
    if (d.texelBytes == sizeof(T) && d.channelBytes == sizeof(Channel))
        return *global<Texel<T>>(address);
    Texel<T> texel;
#pragma unroll
    for (int c = 0; c < texel.count; c++) texel.channels[c] = read_channel<Channel>(d, address, c);
    return texel;
}

template <class Channel> __COCL_DEVICE Channel border_channel(const Descriptor &d, int index) {
    return from_bits<Channel>(__builtin_bit_cast(unsigned, d.border[index]));
}

template <class T> __COCL_DEVICE Texel<T> border_texel(const Descriptor &d) {
    Texel<T> texel;
#pragma unroll
    for (int c = 0; c < texel.count; c++)
        texel.channels[c] = border_channel<typename Texel<T>::Channel>(d, c);
    return texel;
}

// Adds a share of `texel`. The whole is taken as it is, since a float may hold any bits.
template <class T> __COCL_DEVICE void blend(Texel<T> &sum, const Texel<T> &texel, float weight) {
#pragma unroll
    for (int c = 0; c < sum.count; c++) {
        auto share = weight * texel.channels[c] + sum.channels[c];
        if (sum.filters && weight != 1) sum.channels[c] = share;
        else sum.channels[c] = texel.channels[c];
    }
}

// Addressing

// The texel that a whole coordinate stands for, or -1 for the border.
__COCL_DEVICE int resolve(float whole, int size, int mode) {
    if (mode == cudaAddressModeWrap || mode == cudaAddressModeMirror) {
        float period = mode == cudaAddressModeWrap ? size : 2 * size;
        whole -= period * __builtin_floorf((whole + 0.5f) / period);
        whole = whole < size ? whole : period - 1 - whole;
    }
    float inside = clamp(whole, 0, size - 1);
    return mode == cudaAddressModeBorder && inside != whole ? -1 : int(inside);
}

// The two texels around a coordinate. Without filtering, the first is the one that contains it.
struct Span {
    int first, second;
    float fraction;  // the weight of the second

    __device__ int at(bool is_second) const { return is_second ? second : first; }
};

// Weights have eight fractional bits.
__COCL_DEVICE float quantize(float x) { return __builtin_floorf(x * 256 + 0.5f) * (1.0f / 256); }

__COCL_DEVICE Span span(const Descriptor &d, int axis, float x, bool is_linear) {
    int size = d.size[axis], mode = d.addressMode[axis];
    x = x != x ? 0 : clamp(d.isNormalized ? x * size : x, -0x1p30f, 0x1p30f);
    if (is_linear) x = quantize(x - 0.5f);
    float whole = __builtin_floorf(x);
    Span found = {resolve(whole, size, mode), 0, 0};
    if (is_linear) found.second = resolve(whole + 1, size, mode), found.fraction = x - whole;
    return found;
}

__COCL_DEVICE Address address_of(const Descriptor &d, unsigned x, unsigned y, unsigned z) {
    return d.address + Address(x) * unsigned(d.texelBytes) + y * d.pitch[0] + z * d.pitch[1];
}

// A place in a texture. Layers have `faces` slices each.
struct Point {
    float coordinates[3];
    int layer, face, faces;
};

__COCL_DEVICE Point point(float x, float y = 0, float z = 0) { return {{x, y, z}, 0, 0, 1}; }
__COCL_DEVICE Point in_layer(float x, float y, int layer) { return {{x, y, 0}, layer, 0, 1}; }

// Where the ray towards (x, y, z) meets a cube.
__COCL_DEVICE Point on_cube(float x, float y, float z, int layer = 0) {
    float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
    int axis = az >= ax && az >= ay ? 2 : ay >= ax ? 1 : 0;
    float major = axis == 0 ? x : axis == 1 ? y : z, length = __builtin_fabsf(major);
    float s = axis == 0 ? -z / major : axis == 1 ? x / length : x / major;
    float t = axis == 1 ? z / major : -y / length;
    return {{(s + 1) / 2, (t + 1) / 2, 0}, layer, 2 * axis + (major < 0), 6};
}

// Fetches

template <class T> __COCL_DEVICE T fetch(Address object, int index) {
    Descriptor d = describe(object);
    if (unsigned(index) >= unsigned(d.size[0])) return T();
    return __builtin_bit_cast(T, read_texel<T>(d, address_of(d, index, 0, 0)));
}

template <class T, int Axes> __COCL_DEVICE Texel<T> filter(Address object, const Point &p) {
    Descriptor d = describe(object);
    bool is_linear = Texel<T>::filters && d.isLinear;
    Span spans[3] = {};
    spans[2].first = clamp(clamp(p.layer, d.size[2] / p.faces) * p.faces + p.face, d.size[2]);
#pragma unroll
    for (int axis = 0; axis < Axes; axis++)
        spans[axis] = span(d, axis, p.coordinates[axis], is_linear);

    Texel<T> sum = {};
#pragma nounroll
    for (int corner = 0; corner < (is_linear ? 1 << Axes : 1); corner++) {
        int at[3] = {0, 0, spans[2].first};
        float weight = 1;
#pragma unroll
        for (int axis = 0; axis < Axes; axis++) {
            bool is_second = corner >> axis & 1;
            at[axis] = spans[axis].at(is_second);
            weight *= is_second ? spans[axis].fraction : 1 - spans[axis].fraction;
        }
        if (weight == 0) continue;  // an infinite neighbour must not spoil the sum
        Address address = address_of(d, at[0], at[1], at[2]);
        bool is_border = (at[0] | at[1] | at[2]) < 0;
        blend(sum, is_border ? border_texel<T>(d) : read_texel<T>(d, address), weight);
    }
    return sum;
}

template <class T, int Axes> __COCL_DEVICE T sample(Address object, const Point &p) {
    return __builtin_bit_cast(T, filter<T, Axes>(object, p));
}

// The descriptors of a mipmap's levels follow one another.
template <class T, int Axes> __COCL_DEVICE T sample(Address object, const Point &p, float level) {
    Descriptor d = describe(object);
    level = quantize(clamp(level + d.levelBias, d.minLevel, d.maxLevel));
    if (!(Texel<T>::filters && d.blendsLevels)) level = __builtin_floorf(level + 0.5f);
    int first = level;
    float fraction = level - first;
    Texel<T> sum = {};
#pragma nounroll
    for (int next = 0; next <= (fraction != 0); next++) {
        Texel<T> texel = filter<T, Axes>(object + (first + next) * sizeof d, p);
        blend(sum, texel, next ? fraction : 1 - fraction);
    }
    return __builtin_bit_cast(T, sum);
}

// One channel of the four texels that filtering would blend.
template <class T> __COCL_DEVICE T gather(Address object, float x, float y, int channel) {
    typedef typename Texel<T>::Channel Channel;
    static_assert(Texel<T>::count == 4, "tex2Dgather returns a vector of four");
    Descriptor d = describe(object);
    Span columns = span(d, 0, x, true), rows = span(d, 1, y, true);
    Texel<T> four;
#pragma unroll
    for (int c = 0; c < 4; c++) {
        int column = columns.at(c == 1 || c == 2), row = rows.at(c < 2);
        four.channels[c] = (column | row) < 0
            ? border_channel<Channel>(d, channel & 3)
            : read_channel<Channel>(d, address_of(d, column, row, 0), channel & 3);
    }
    return __builtin_bit_cast(T, four);
}

}  // namespace __cocl_sampling
