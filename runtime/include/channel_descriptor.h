/* Channel formats, from their bits or from a type. */
#ifndef __CHANNEL_DESCRIPTOR_H__
#define __CHANNEL_DESCRIPTOR_H__

#include "cocl/array_types.h"

static __inline__ cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                              cudaChannelFormatKind kind) {
  cudaChannelFormatDesc format = {x, y, z, w, kind};
  return format;
}

#ifdef __cplusplus
extern "C++" {

/* What a texel of type T consists of. A type that is none has no channels. */
template <class T>
struct __cocl_texel {
  typedef T channel;
  enum { count = 0, kind = cudaChannelFormatKindNone };
};

#define COCL_TEXEL(T, Channel, Kind, channels, Floats)             \
  template <>                                                      \
  struct __cocl_texel<T> {                                         \
    typedef Channel channel;                                       \
    typedef Floats normalized;                                     \
    enum { count = channels, kind = cudaChannelFormatKind##Kind }; \
  };
#define COCL_TEXELS(name, Channel, Kind)        \
  COCL_TEXEL(Channel, Channel, Kind, 1, float)  \
  COCL_TEXEL(name##1, Channel, Kind, 1, float1) \
  COCL_TEXEL(name##2, Channel, Kind, 2, float2) \
  COCL_TEXEL(name##4, Channel, Kind, 4, float4)

#if CHAR_MIN < 0
COCL_TEXEL(char, char, Signed, 1, float)
#else
COCL_TEXEL(char, char, Unsigned, 1, float)
#endif
COCL_TEXELS(char, signed char, Signed)
COCL_TEXELS(uchar, unsigned char, Unsigned)
COCL_TEXELS(short, short, Signed)
COCL_TEXELS(ushort, unsigned short, Unsigned)
COCL_TEXELS(int, int, Signed)
COCL_TEXELS(uint, unsigned int, Unsigned)
COCL_TEXELS(float, float, Float)
#undef COCL_TEXELS
#undef COCL_TEXEL

inline cudaChannelFormatDesc __cocl_channels(int count, int bits, int kind) {
  return cudaCreateChannelDesc(count > 0 ? bits : 0, count > 1 ? bits : 0, count > 2 ? bits : 0,
                               count > 3 ? bits : 0, cudaChannelFormatKind(kind));
}

template <class T>
inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef __cocl_texel<T> Texel;
  return __cocl_channels(Texel::count, 8 * sizeof(typename Texel::channel), Texel::kind);
}

#define COCL_HALF_FORMAT(name, count)                              \
  inline cudaChannelFormatDesc name() {                            \
    return __cocl_channels(count, 16, cudaChannelFormatKindFloat); \
  }
COCL_HALF_FORMAT(cudaCreateChannelDescHalf, 1)
COCL_HALF_FORMAT(cudaCreateChannelDescHalf1, 1)
COCL_HALF_FORMAT(cudaCreateChannelDescHalf2, 2)
COCL_HALF_FORMAT(cudaCreateChannelDescHalf4, 4)
#undef COCL_HALF_FORMAT

} /* extern "C++" */
#endif

#endif
