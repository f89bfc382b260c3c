// __managed__ variables. The compiler rewrites each declaration to use __COCL_MANAGED.
#pragma once

#include <stdlib.h>

#ifdef __CUDA_ARCH__
#define __COCL_MANAGED(name) \
  __attribute__((unused)) static constexpr auto &name = __cocl_managed_##name
#else
#define __COCL_MANAGED(name) \
  __attribute__((unused)) static auto &name = __cocl_locate_managed(__cocl_managed_##name)
#endif

// This runs before main, where there is nobody to return an error to. The runtime has said why.
template <class T>
T &__cocl_locate_managed(T &shadow) {
  void *address;
  if (cudaGetSymbolAddress(&address, (const void *)__builtin_addressof(shadow))) exit(1);
  return *static_cast<T *>(address);
}
