// Collective operations in lock-step. All threads post, pass a barrier, read, and pass another.

typedef struct {
    uchar ayes[COCL_MAX_THREADS];
    uint count;
} cocl_votes;

void cocl_vote(__local cocl_votes *votes, uint rank, bool aye) { votes->ayes[rank] = aye; }

// The ayes in the block. All call it, as it holds the second barrier.
uint cocl_tally(__local cocl_votes *votes) {
    if (cocl_rank(0) == 0) {
        uint count = 0;
        for (uint rank = 0; rank < cocl_block_size(); rank++) count += votes->ayes[rank];
        votes->count = count;
    }
    cocl_barrier();
    return votes->count;
}

// The ayes in a thread's warp, among the lanes of `mask`.
uint cocl_ayes(__local cocl_votes *votes, uint rank, uint mask) {
    uint first = rank / 32 * 32, lanes = 0;
    for (uint lane = 0; lane < cocl_warp_size(first); lane++) lanes |= (uint)votes->ayes[first + lane] << lane;
    return lanes & mask;
}

uint cocl_warp_size(uint first) { return cocl_block_size() % 32 ? min(32u, cocl_block_size() - first) : 32; }

typedef struct {
    uint values[COCL_MAX_THREADS];
    uchar sources[COCL_MAX_THREADS];
} cocl_shuffles;

void cocl_offer(__local cocl_shuffles *shuffles, uint rank, uint value, uint source) {
    shuffles->values[rank] = value;
    shuffles->sources[rank] = cocl_block_size() % 32 ? min(source, cocl_warp_size(rank / 32 * 32) - 1) : source;
}

// A serial block permutes its values in vectors, which is much quicker than to gather them.
#if defined(COCL_SERIAL) && defined(__clang__)
void cocl_deliver(__local cocl_shuffles *shuffles) {
    for (uint first = 0; first < cocl_block_size(); first += 32) {
        uint16 low = vload16(0, shuffles->values + first), high = vload16(1, shuffles->values + first);
        for (uint part = 0; part < 2; part++) {
            uint16 sources = convert_uint16(vload16(part, shuffles->sources + first));
            uint16 lower = __builtin_shufflevector(low, sources), higher = __builtin_shufflevector(high, sources);
            vstore16(sources < 16u ? lower : higher, part, shuffles->values + first);
        }
    }
}
uint cocl_shuffled(__local cocl_shuffles *shuffles, uint rank) { return shuffles->values[rank]; }
#else
void cocl_deliver(__local cocl_shuffles *shuffles) { cocl_barrier(); }
uint cocl_shuffled(__local cocl_shuffles *shuffles, uint rank) {
    return shuffles->values[rank / 32 * 32 + shuffles->sources[rank]];
}
#endif

// For a match or a reduction, among the lanes that vote aye.
typedef struct {
    ulong values[COCL_MAX_THREADS];
} cocl_operands;

void cocl_post(__local cocl_operands *operands, uint rank, ulong value) { operands->values[rank] = value; }

uint cocl_combined(__local cocl_operands *operands, uint rank, uint lanes, uint operation) {
    return cocl_combine(operation, operands->values + rank / 32 * 32, lanes, rank % 32);
}

// The rest are whole operations, for kernels in which every thread takes part.

uint cocl_block_count(__local cocl_votes *votes, uint rank, bool predicate) {
    cocl_vote(votes, rank, predicate);
    cocl_barrier();
    return cocl_tally(votes);
}

uint cocl_warp_combine(__local cocl_operands *operands, uint rank, ulong value, uint mask, uint operation) {
    cocl_post(operands, rank, value);
    cocl_barrier();
    uint lanes = mask & UINT_MAX >> (32 - cocl_warp_size(rank / 32 * 32));
    uint result = cocl_combined(operands, rank, lanes, operation);
    cocl_barrier();
    return result;
}

uint cocl_warp_ballot(__local cocl_votes *votes, uint rank, bool predicate, uint mask) {
#ifdef COCL_SUBGROUPS
    return sub_group_reduce_add((uint)predicate << rank % 32) & mask;
#else
    cocl_vote(votes, rank, predicate);
    cocl_barrier();
    uint result = cocl_ayes(votes, rank, mask);
    cocl_barrier();
    return result;
#endif
}

uint cocl_warp_shuffle(__local cocl_shuffles *shuffles, uint rank, uint value, uint source) {
#ifdef COCL_SUBGROUPS
    return intel_sub_group_shuffle(value, source);
#else
    cocl_offer(shuffles, rank, value, source);
    cocl_deliver(shuffles);
    uint result = cocl_shuffled(shuffles, rank);
    cocl_barrier();
    return result;
#endif
}
