// The uniform form's collective operations. Every thread of the block calls each of them; `active`
// says whether it takes part.

typedef struct {
    ulong values[COCL_MAX_THREADS];
    uchar active[COCL_MAX_THREADS];
    uint count;
} cocl_exchange;

uint cocl_block_count(__local cocl_exchange *exchange, bool active, uint predicate) {
    if (cocl_rank() == 0) exchange->count = 0;
    cocl_barrier();
    if (active && predicate) atomic_inc(&exchange->count);
    cocl_barrier();
    uint count = exchange->count;
    cocl_barrier();
    return count;
}

uint cocl_warp_shuffle(__local cocl_exchange *exchange, uint value, uint source) {
#ifdef COCL_SUBGROUPS
    return intel_sub_group_shuffle(value, source);
#else
    uint rank = cocl_rank();
    exchange->values[rank] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = exchange->values[min(rank / 32 * 32 + source, cocl_block_size() - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
#endif
}

uint cocl_warp_combine(__local cocl_exchange *exchange, bool active, uint mask, ulong value, uint operation) {
    uint rank = cocl_rank(), first = rank / 32 * 32, lanes = 0;
    exchange->values[rank] = value;
    exchange->active[rank] = active;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint lane = 0; lane < min(32u, cocl_block_size() - first); lane++)
        lanes |= (uint)exchange->active[first + lane] << lane;
    uint result = cocl_combine(operation, exchange->values + first, lanes & mask, rank % 32);
    barrier(CLK_LOCAL_MEM_FENCE);
    return result;
}

uint cocl_warp_ballot(__local cocl_exchange *exchange, bool active, uint mask, uint predicate) {
#ifdef COCL_SUBGROUPS
    return sub_group_reduce_add((uint)(active && predicate) << cocl_lane()) & mask;
#else
    return cocl_warp_combine(exchange, active, mask, predicate, COCL_BALLOT);
#endif
}
