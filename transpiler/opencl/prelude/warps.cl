// What warp operations compute, for the two forms that emulate them.

// What a thread is doing or waiting for. Those from COCL_WARP on have a mask.
enum {
    COCL_RUNNING, COCL_EXITED, COCL_BARRIER, COCL_COUNT, COCL_YIELD, COCL_CONVERGE, COCL_ACTIVE,
    COCL_WARP, COCL_SHUFFLE, COCL_BALLOT, COCL_MATCH,
    COCL_ADD, COCL_MIN, COCL_MAX, COCL_UMIN, COCL_UMAX, COCL_AND, COCL_OR, COCL_XOR
};

#ifndef COCL_MAX_THREADS
#define COCL_MAX_THREADS 1024
#endif

uint cocl_lowest(uint lanes) { return popcount(~lanes & (lanes - 1)); }

// The lane that a shuffle reads. `limits` holds the segment's mask in its second byte, and in its
// first the furthest lane of a segment that may be read; beyond that a lane reads itself.
uint cocl_source_within(uint lane, int source, uint limits, bool upward) {
    uint segment = limits >> 8 & 31;
    int bound = (lane & segment) | (limits & 31 & ~segment);
    return (upward ? source >= bound : source <= bound) ? source : lane;
}

uint cocl_source_idx(uint lane, uint wanted, uint limits) {
    uint segment = limits >> 8 & 31;
    return cocl_source_within(lane, (lane & segment) | (wanted & 31 & ~segment), limits, false);
}

uint cocl_source_up(uint lane, uint distance, uint limits) {
    return cocl_source_within(lane, lane - distance % 32, limits, true);
}

uint cocl_source_down(uint lane, uint distance, uint limits) {
    return cocl_source_within(lane, lane + distance % 32, limits, false);
}

uint cocl_source_bfly(uint lane, uint flipped, uint limits) {
    return cocl_source_within(lane, lane ^ flipped % 32, limits, false);
}

uint cocl_reduce(uint operation, uint a, uint b) {
    switch (operation) {
    case COCL_ADD: return a + b;
    case COCL_MIN: return min((int)a, (int)b);
    case COCL_MAX: return max((int)a, (int)b);
    case COCL_UMIN: return min(a, b);
    case COCL_UMAX: return max(a, b);
    case COCL_AND: return a & b;
    case COCL_OR: return a | b;
    default: return a ^ b;
    }
}

// What `lane` gets from a vote, match or reduction among `lanes`, which gave `values`.
uint cocl_combine(uint operation, __local const ulong *values, uint lanes, uint lane) {
    uint result = operation >= COCL_ADD ? values[lane] : 0;
    for (; lanes; lanes &= lanes - 1) {
        uint other = cocl_lowest(lanes);
        if (operation == COCL_MATCH)
            result |= (uint)(values[other] == values[lane]) << other;
        else if (operation < COCL_ADD)
            result |= (uint)(values[other] != 0) << other;
        else if (other != lane)
            result = cocl_reduce(operation, result, values[other]);
    }
    return result;
}
