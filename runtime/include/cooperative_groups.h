// Cooperative groups: the grid, the block, and the groups that a block can be divided into.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#if defined(__cplusplus) && defined(__CUDACC__)
#include "cooperative_groups/partitions.h"
#endif

#endif
