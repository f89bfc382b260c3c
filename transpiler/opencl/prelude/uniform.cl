// Collective operations in lock-step. All threads post, pass a barrier, read, and pass another.

typedef struct {
    ulong values[COCL_MAX_THREADS];
    uchar active[COCL_MAX_THREADS];  // whether a thread takes part
    uint count;
} cocl_exchange;

void cocl_post(__local cocl_exchange *exchange, uint rank, bool active, ulong value) {
    exchange->values[rank] = value;
    exchange->active[rank] = active;
}

// How many threads take part with a value other than 0. All call it, as it holds the second barrier.
uint cocl_tally(__local cocl_exchange *exchange) {
    if (cocl_rank(0) == 0) {
        uint count = 0;
        for (uint rank = 0; rank < cocl_block_size(); rank++)
            count += exchange->active[rank] & (exchange->values[rank] != 0);
        exchange->count = count;
    }
    cocl_barrier();
    return exchange->count;
}

uint cocl_shuffled(__local cocl_exchange *exchange, uint rank, uint source) {
    return exchange->values[min(rank / 32 * 32 + source, cocl_block_size() - 1)];
}

uint cocl_combined(__local cocl_exchange *exchange, uint rank, uint mask, uint operation) {
    uint first = rank / 32 * 32, lanes = 0;
    for (uint lane = 0; lane < min(32u, cocl_block_size() - first); lane++)
        lanes |= (uint)exchange->active[first + lane] << lane;
    return cocl_combine(operation, exchange->values + first, lanes & mask, rank % 32);
}

// The rest are whole operations, for kernels in which every thread takes part.

uint cocl_block_count(__local cocl_exchange *exchange, uint rank, ulong predicate) {
    cocl_post(exchange, rank, true, predicate);
    cocl_barrier();
    return cocl_tally(exchange);
}

uint cocl_warp_combine(__local cocl_exchange *exchange, uint rank, ulong value, uint mask, uint operation) {
    cocl_post(exchange, rank, true, value);
    cocl_barrier();
    uint result = cocl_combined(exchange, rank, mask, operation);
    cocl_barrier();
    return result;
}

uint cocl_warp_ballot(__local cocl_exchange *exchange, uint rank, ulong predicate, uint mask) {
#ifdef COCL_SUBGROUPS
    return sub_group_reduce_add((uint)(predicate != 0) << rank % 32) & mask;
#else
    return cocl_warp_combine(exchange, rank, predicate, mask, COCL_BALLOT);
#endif
}

uint cocl_warp_shuffle(__local cocl_exchange *exchange, uint rank, ulong value, uint source) {
#ifdef COCL_SUBGROUPS
    return intel_sub_group_shuffle((uint)value, source);
#else
    cocl_post(exchange, rank, true, value);
    cocl_barrier();
    uint result = cocl_shuffled(exchange, rank, source);
    cocl_barrier();
    return result;
#endif
}
