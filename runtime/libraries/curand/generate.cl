// Fills an array with random values. ENGINE names a generator of rand_engines.h; for Sobol's
// sequences, WORD is the type of a point.

#include "distributions.cl"

#ifdef ENGINE
#define OF_ENGINE(name) PASTE(ENGINE, PASTE(_, name))
#define WIDTH (DISTRIBUTION >= NORMAL ? 2 : 1)

INLINE void draw(ENGINE *g, T *values, REAL mean, REAL deviation) {
#if DISTRIBUTION == BITS
    values[0] = OF_ENGINE(next)(g);
#elif DISTRIBUTION == UNIFORM
    values[0] = OF_ENGINE(REAL)(g);
#elif DISTRIBUTION == POISSON
    values[0] = poisson_quantile(double_of_word(OF_ENGINE(next)(g)), mean);
#else
    REAL u = OF_ENGINE(REAL)(g), v = OF_ENGINE(REAL)(g);
    PASTE(REAL, _normals)(u, v, &u, &v);
    values[0] = scaled(u, mean, deviation), values[1] = scaled(v, mean, deviation);
#endif
}
#endif

// Turn n belongs to lane n % lanes, which is a subsequence. It is one draw, or for Philox a run of
// four values.

KERNEL(start_lanes, Address states, ulong seed, ulong turn, uint words_in_turn) {
    uint lane = get_global_id(0), lanes = get_global_size(0);
    ENGINE g;
    OF_ENGINE(start)(&g, seed, lane, (turn / lanes + (lane < turn % lanes)) * words_in_turn);
    AT(ENGINE, states)[lane] = g;
}

KERNEL(fill_by_draws, Address states, uint lanes, ulong position, Address output, ulong draws,
       REAL mean, REAL deviation) {
    __global ENGINE *state = AT(ENGINE, states) + (position + get_global_id(0)) % lanes;
    ENGINE g = *state;
    for (ulong index = get_global_id(0); index < draws; index += lanes) {
        T values[WIDTH];
        draw(&g, values, mean, deviation);
        for (int i = 0; i < WIDTH; ++i) AT(T, output)[index * WIDTH + i] = values[i];
    }
    *state = g;
}

// A run that the output ends within is made again by the next call.
KERNEL(fill_by_runs, Address states, uint lanes, ulong position, Address output, long count,
       REAL mean, REAL deviation) {
    __global philox *state = AT(philox, states) + (position / 4 + get_global_id(0)) % lanes;
    philox g = *state;
    g.used = 0;  // as it is, but now the compiler knows
    for (long first = 4 * get_global_id(0) - position % 4; first < count; first += 4 * lanes) {
        philox ahead = g;
        T values[4];
        UNROLL for (int i = 0; i < 4; i += WIDTH) draw(&ahead, values + i, mean, deviation);
        Address run = output + first * sizeof(T);
        if (first >= 0 && first + 4 <= count && run % (4 * sizeof(T)) == 0)
            *AT(PASTE(T, 4), run) = vload4(0, values);
        else
            UNROLL for (int i = 0; i < 4; ++i)
                if (first + i >= 0 && first + i < count) AT(T, output)[first + i] = values[i];
        if (first + 4 <= count) g = ahead;
    }
    *state = g;
}

// A row of the table holds the direction vectors of a dimension, and then its first point.
KERNEL(fill_from_sobol, Address table, ulong position, Address output, ulong points, REAL mean,
       REAL deviation) {
    const int bits = 8 * sizeof(WORD);
    if (get_global_id(0) >= points) return;
    __global const WORD *row = AT(WORD, table) + get_global_id(1) * (bits + 1);
    WORD index = position + get_global_id(0), point = row[bits];
    for (WORD gray = index ^ index >> 1; gray; gray >>= 1, ++row) point ^= gray & 1 ? *row : 0;

    AT(T, output)[get_global_id(1) * points + get_global_id(0)] = quantile(point, mean, deviation);
}
