// A thread's place in its block, barriers, and the clock.

// A work-item carries one thread, in slot 0, or with COCL_SERIAL a whole block of the size
// COCL_BLOCK_X, _Y and _Z.
#ifdef COCL_SERIAL
#define COCL_SLOTS (COCL_BLOCK_X * COCL_BLOCK_Y * COCL_BLOCK_Z)
#define cocl_block_dim(axis) ((axis) == 0 ? COCL_BLOCK_X : (axis) == 1 ? COCL_BLOCK_Y : COCL_BLOCK_Z)
#define cocl_thread_index(slot, axis) \
    ((uint)(slot) / ((axis) > 0 ? COCL_BLOCK_X : 1) / ((axis) > 1 ? COCL_BLOCK_Y : 1) % cocl_block_dim(axis))
#define cocl_rank(slot) (slot)
#else
#define COCL_SLOTS 1
#define cocl_block_dim(axis) (uint)get_local_size(axis)
#define cocl_thread_index(slot, axis) (uint)get_local_id(axis)
#define cocl_rank(slot) \
    (uint)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#endif

uint cocl_block_size(void) { return cocl_block_dim(0) * cocl_block_dim(1) * cocl_block_dim(2); }

#ifdef COCL_SERIAL
#define cocl_barrier()
#else
#define cocl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// The control block of a cooperative launch.
typedef struct {
    uint size[3], tickets, arrivals;
} cocl_grid_control;

uint cocl_grid_ticket(__global void *control) {
    return atomic_inc(&((__global cocl_grid_control *)control)->tickets);
}

// One thread of each block waits here for the others.
void cocl_grid_wait(__global void *control) {
    __global cocl_grid_control *grid = (__global cocl_grid_control *)control;
    uint blocks = grid->size[0] * grid->size[1] * grid->size[2];
    cocl_fence();
    // The last to arrive leaves the count at 0 and flips the top bit.
    uint before = atomic_inc(&grid->arrivals);
    if ((before & 0x7fffffffu) == blocks - 1) atomic_add(&grid->arrivals, 0x80000000u - blocks);
    while (!((atomic_or(&grid->arrivals, 0u) ^ before) & 0x80000000u)) {
    }
    cocl_fence();
}

long cocl_clock(void) {
#ifdef COCL_PTX
    long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles));
    return cycles;
#elif defined(__clang__)
    return __builtin_readcyclecounter();
#else
#error "this device has no counter for clock() and clock64()"
#endif
}
