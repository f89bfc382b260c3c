/* The header of CUDA's driver API. It declares no function: most programs that include it call
   none, and want only the version and the standard headers that come with it. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12040

#endif
