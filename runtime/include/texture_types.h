/* The types of texture objects and texture references. Zero is the default of each mode. */
#ifndef __TEXTURE_TYPES_H__
#define __TEXTURE_TYPES_H__

#include "cocl/array_types.h"
#include "cocl/texture_descriptor.h"

typedef unsigned long long cudaTextureObject_t;

typedef enum cudaTextureAddressMode {
  cudaAddressModeWrap = 0,
  cudaAddressModeClamp = 1,
  cudaAddressModeMirror = 2,
  cudaAddressModeBorder = 3
} cudaTextureAddressMode;

typedef enum cudaTextureFilterMode {
  cudaFilterModePoint = 0,
  cudaFilterModeLinear = 1
} cudaTextureFilterMode;

typedef enum cudaTextureReadMode {
  cudaReadModeElementType = 0,
  cudaReadModeNormalizedFloat = 1
} cudaTextureReadMode;

typedef struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned int maxAnisotropy;
  cudaTextureFilterMode mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
  int disableTrilinearOptimization, seamlessCubemap;
  int reserved[14];
} cudaTextureDesc;

/* Views are not supported, so the type is incomplete. */
typedef struct cudaResourceViewDesc cudaResourceViewDesc;

/* The second argument of `texture<...>`, where programs also write 1, 2 and 3. */
#define cudaTextureType1D 1
#define cudaTextureType2D 2
#define cudaTextureType3D 3
#define cudaTextureTypeCubemap 4
#define cudaTextureType1DLayered 5
#define cudaTextureType2DLayered 6
#define cudaTextureTypeCubemapLayered 7

/* On the device, only the first field exists. */
typedef struct textureReference {
  cudaTextureObject_t __object;
  int normalized;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
  int sRGB;
  cudaTextureReadMode __readMode;
  int reserved[18];
} textureReference;

#endif
