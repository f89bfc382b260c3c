// Conversions between pointers and addresses, whose top two bits tell the space.

#define COCL_TAG_SHIFT 62
#define COCL_SHARED_TAG 1UL
#define COCL_PRIVATE_TAG 2UL
#define COCL_UNTAGGED(address) ((ulong)(address) & ((1UL << COCL_TAG_SHIFT) - 1))

// Outside heap mode the origin is 0. Adding it still keeps a driver from deciding that a pointer
// with a null base is null.
#ifdef COCL_HEAP
#define cocl_pointer(address) ((__global void *)(cocl_heap + ((ulong)(address) - cocl_origin)))
#define cocl_address(pointer) ((ulong)(pointer) - (ulong)cocl_heap + cocl_origin)
#else
#define cocl_pointer(address) ((__global void *)(ulong)(address))
#define cocl_address(pointer) ((ulong)(pointer) + cocl_origin)
#endif

#define cocl_constant_address(constants, data, pointer) \
    ((data) + (ulong)((__constant uchar *)(pointer) - (constants)))

#define cocl_shared_pointer(address) ((__local void *)(size_t)COCL_UNTAGGED(address))
#define cocl_shared_address(pointer) ((ulong)(size_t)(pointer) + (COCL_SHARED_TAG << COCL_TAG_SHIFT))

#define cocl_private_pointer(arena, address) ((__private uchar *)(arena) + COCL_UNTAGGED(address))

// The same index, below 2^32 - 2^16, in the signed terms that Intel's vectoriser follows. It takes
// a vector's address from the first lane, whose index may have wrapped if that lane is idle.
#ifdef COCL_SHORT_ARRAYS
#define cocl_unsigned(index) ((int)((uint)(index) - 0x7fff0000u) + 0x7fff0000L)
#else
#define cocl_unsigned(index) (index)
#endif
