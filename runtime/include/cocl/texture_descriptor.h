/* What a texture or surface object points to, in device memory. The runtime writes it and compiled
   programs read it, so the layout never changes. docs/textures.md specifies it. */
#ifndef COCL_TEXTURE_DESCRIPTOR_H
#define COCL_TEXTURE_DESCRIPTOR_H

enum cudaTexelConversion {
  cudaTexelConversionNone = 0,
  cudaTexelConversionNormalize = 1,
  cudaTexelConversionHalf = 2
};

struct cudaObjectDescriptor {
  unsigned long long address, pitch[2];
  int size[3];
  int texelBytes, channelBytes, isSigned, conversion;
  int isLinear, isNormalized, addressMode[3];
  float border[4];
  int blendsLevels;
  float levelBias, minLevel, maxLevel;
  int reserved[38];
};

#endif
