/* The name that this header has in NVTX 2. */
#include "nvtx3/nvToolsExt.h"
