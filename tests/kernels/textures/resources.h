// Arrays and texture objects for the programs of this folder.
#pragma once

#include <algorithm>

#include "../check.h"

// A copy between packed host memory and a whole array, but for its direction.
inline cudaMemcpy3DParms whole_array(cudaArray_t array) {
  cudaMemcpy3DParms copy = {};
  CHECK_CUDA(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  copy.extent.height = std::max<size_t>(copy.extent.height, 1);
  copy.extent.depth = std::max<size_t>(copy.extent.depth, 1);
  copy.kind = cudaMemcpyDefault;
  return copy;
}

template <class T>
cudaPitchedPtr packed(const T* texels, cudaExtent extent) {
  return make_cudaPitchedPtr((void*)texels, extent.width * sizeof(T), extent.width, extent.height);
}

template <class T>
void upload(cudaArray_t array, const std::vector<T>& texels) {
  cudaMemcpy3DParms copy = whole_array(array);
  copy.srcPtr = packed(texels.data(), copy.extent);
  copy.dstArray = array;
  CHECK_CUDA(cudaMemcpy3D(&copy));
}

template <class T>
std::vector<T> download(cudaArray_t array) {
  cudaMemcpy3DParms copy = whole_array(array);
  std::vector<T> texels(copy.extent.width * copy.extent.height * copy.extent.depth);
  copy.srcArray = array;
  copy.dstPtr = packed(texels.data(), copy.extent);
  CHECK_CUDA(cudaMemcpy3D(&copy));
  return texels;
}

template <class T>
cudaArray_t array_of(const std::vector<T>& texels, cudaExtent extent, unsigned flags = 0,
                     cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaArray_t array;
  check::require(cudaMalloc3DArray(&array, &format, extent, flags), "allocating an array");
  upload(array, texels);
  return array;
}

inline cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource = {};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

inline cudaTextureObject_t texture_of(const cudaResourceDesc& resource,
                                      const cudaTextureDesc& sampling = {}) {
  cudaTextureObject_t texture;
  check::require(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr), "a texture");
  return texture;
}
