// The resumable form's scheduler. Thread 0 runs it while all others wait at a barrier.

typedef struct {
    ulong values[COCL_MAX_THREADS];  // an operand while a thread waits, then its result
    uint masks[COCL_MAX_THREADS];
    uint positions[COCL_MAX_THREADS];  // in the kernel: a lane at a lower one lags behind
    uchar states[COCL_MAX_THREADS];
    uchar sources[COCL_MAX_THREADS];
    uint live;
} cocl_threads;

void cocl_start(__local cocl_threads *threads, uint rank) { threads->states[rank] = COCL_RUNNING; }

void cocl_exit(__local cocl_threads *threads, uint rank) { threads->states[rank] = COCL_EXITED; }

bool cocl_may_run(__local cocl_threads *threads, uint rank) {
    return threads->states[rank] == COCL_RUNNING;
}

void cocl_wait(__local cocl_threads *threads, uint rank, uint position, uint operation, uint mask,
               ulong value, uint source) {
    threads->positions[rank] = position;
    threads->states[rank] = operation;
    threads->masks[rank] = mask;
    threads->values[rank] = value;
    threads->sources[rank] = source;
}

uint cocl_result(__local cocl_threads *threads, uint rank) { return threads->values[rank]; }

// Completes the operation that `lanes` of the warp that starts at `first` wait for.
void cocl_release(__local cocl_threads *threads, uint first, uint lanes) {
    __local ulong *values = threads->values + first;
    uint operation = threads->states[first + cocl_lowest(lanes)], results[32];
    uint common = cocl_combine(operation, values, lanes, cocl_lowest(lanes));
    for (uint rest = lanes; rest; rest &= rest - 1) {
        uint lane = cocl_lowest(rest), source = threads->sources[first + lane];
        results[lane] = operation == COCL_SHUFFLE ? values[lanes >> source & 1 ? source : lane]
                        : operation == COCL_MATCH ? cocl_combine(operation, values, lanes, lane)
                                                  : common;
    }
    for (uint rest = lanes; rest; rest &= rest - 1) {
        values[cocl_lowest(rest)] = results[cocl_lowest(rest)];
        threads->states[first + cocl_lowest(rest)] = COCL_RUNNING;
    }
}

// Those of `candidates` that wait with `leader`: with its mask, or else at its position.
uint cocl_companions(__local cocl_threads *threads, uint first, uint candidates, uint leader) {
    uint state = threads->states[first + leader], lanes = 0;
    __local uint *keys = (state >= COCL_WARP ? threads->masks : threads->positions) + first;
    for (; candidates; candidates &= candidates - 1) {
        uint lane = cocl_lowest(candidates);
        if (threads->states[first + lane] == state && keys[lane] == keys[leader]) lanes |= 1u << lane;
    }
    return lanes;
}

// Releases what can go on in one warp, and says whether anything can. If `forced`, lanes go on
// without those in their mask that will never come, where a GPU might hang.
bool cocl_schedule_warp(__local cocl_threads *threads, uint first, uint size, bool forced) {
    uint live = 0, waiting = 0, yielding = 0;
    for (uint lane = 0; lane < size; lane++) {
        uint state = threads->states[first + lane];
        live |= (uint)(state != COCL_EXITED) << lane;
        waiting |= (uint)(state >= COCL_CONVERGE) << lane;
        yielding |= (uint)(state == COCL_YIELD) << lane;
    }
    uint moved = UINT_MAX;  // the lowest position that is being left
    uint hindmost = 0, hindmost_position = UINT_MAX;  // of the lanes that wait for no mask
    while (waiting) {
        uint leader = first + cocl_lowest(waiting), position = threads->positions[leader];
        uint lanes = cocl_companions(threads, first, waiting, leader - first);
        waiting &= ~lanes;
        if (threads->states[leader] >= COCL_WARP && !(threads->masks[leader] & live & ~lanes)) {
            cocl_release(threads, first, lanes);
            moved = min(moved, position);
        } else if ((forced || threads->states[leader] < COCL_WARP) && position < hindmost_position) {
            hindmost = lanes;
            hindmost_position = position;
        }
    }
    // Lanes that spin go last, so that they cannot starve a lane that holds their lock.
    uint next = hindmost ? (hindmost_position < moved ? hindmost : 0) : yielding;
    if (next) cocl_release(threads, first, next);
    return next || moved != UINT_MAX;
}

// Releases what can go on in the block, and says whether any thread is left.
bool cocl_schedule_block(__local cocl_threads *threads, uint size) {
    uint live = 0, arrived = 0, count = 0;
    for (uint rank = 0; rank < size; rank++) {
        uint state = threads->states[rank];
        live += state != COCL_EXITED;
        arrived += state == COCL_BARRIER || state == COCL_COUNT;
        count += state == COCL_COUNT && threads->values[rank];
    }
    if (arrived == live) {
        for (uint rank = 0; rank < size; rank++) {
            threads->values[rank] = count;
            if (threads->states[rank] != COCL_EXITED) threads->states[rank] = COCL_RUNNING;
        }
        return live;
    }
    bool moved = false;
    for (uint attempt = 0; attempt < 2 && !moved; attempt++)
        for (uint first = 0; first < size; first += 32)
            moved |= cocl_schedule_warp(threads, first, min(32u, size - first), attempt);
    return true;
}

bool cocl_schedule(__local cocl_threads *threads) {
    cocl_barrier();
    if (cocl_rank(0) == 0) threads->live = cocl_schedule_block(threads, cocl_block_size());
    cocl_barrier();
    return threads->live;
}
