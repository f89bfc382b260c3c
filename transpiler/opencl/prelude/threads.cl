// A thread's place in its block, barriers, and the clock.

uint cocl_rank(void) {
    return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}

uint cocl_block_size(void) { return get_local_size(0) * get_local_size(1) * get_local_size(2); }

uint cocl_lane(void) {
#ifdef COCL_PTX
    uint lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
#else
    return cocl_rank() % 32;
#endif
}

#define cocl_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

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
