/* The headers whose functions libcocl exports. */
#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>
