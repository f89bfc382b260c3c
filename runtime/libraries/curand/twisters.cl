// The Mersenne twisters. In a lane's sequence, each word follows from the STATE words before it.
// The lane's row holds that many, and then the ROUND words that are being handed out.

#define WORD uint
#include "distributions.cl"

#define PITCH (STATE + ROUND)
#define INDEPENDENT 208  // so many words in a row do not depend on each other

#if STATE == 624
// MT19937: Matsumoto and Nishimura, "Mersenne twister", 1998.

INLINE uint following(__global const uint *x, __global const uint *constants) {
    uint joined = x[0] & 0x80000000u | x[1] & 0x7fffffffu;
    return x[397] ^ joined >> 1 ^ (joined & 1) * 0x9908b0dfu;
}

INLINE uint tempered(__global const uint *x, __global const uint *constants) {
    uint y = x[STATE] ^ x[STATE] >> 11;
    y ^= y << 7 & 0x9d2c5680u;
    y ^= y << 15 & 0xefc60000u;
    return y ^ y >> 18;
}

// cuRAND hands out these words of a round first, and the others as tables of 8 by 7, by columns.
__constant uint first_words[TURN] = {0, 113, 170, 283, 340, 397, 510, 567};

INLINE uint word_in_round(uint turn, uint place) {
    if (turn-- == 0) return first_words[place];
    uint word = turn / 7 * 56 + place * 7 + turn % 7;
    for (int i = 0; i < TURN; ++i) word += word >= first_words[i];
    return word;
}
#else
// MTGP32. A lane's constants are a line of mtgp32.txt.

INLINE uint times_matrix(uint bits, __global const uint *rows) {
    uint sum = 0;
    UNROLL for (int i = 0; i < 4; ++i) sum ^= (bits >> i & 1) * rows[i];
    return sum;
}

INLINE uint following(__global const uint *x, __global const uint *constants) {
    uint joined = x[0] & 0xfff80000u ^ x[1];
    uint y = joined ^ joined << constants[1] ^ x[constants[0]] >> constants[2];
    return y ^ times_matrix(y, constants + 3);
}

INLINE uint tempered(__global const uint *x, __global const uint *constants) {
    uint y = x[constants[0] - 1];
    return x[STATE] ^ times_matrix(y ^ y >> 8 ^ y >> 16 ^ y >> 24, constants + 7);
}

INLINE uint word_in_round(uint turn, uint place) { return turn * TURN + place; }
#endif

// They lie after all the rows.
#define CONSTANTS(rows, lanes, lane) (AT(uint, rows) + (lanes) * PITCH + (lane) * 11)

// Each group fills a target row of `length` words, with a lane's last state and what follows it.
KERNEL(extend, Address rows, Address targets, int length) {
    size_t lane = get_group_id(0);
    __global const uint *constants = CONSTANTS(rows, get_num_groups(0), lane);
    __global uint *state = AT(uint, rows) + lane * PITCH + ROUND;
    __global uint *x = AT(uint, targets) + lane * length;
    for (int i = get_local_id(0); i < STATE; i += GROUP_X) x[i] = state[i];
    for (int first = 0; first < length - STATE; first += INDEPENDENT) {
        if (GROUP_X > 1) barrier(CLK_GLOBAL_MEM_FENCE);
        int end = min(first + INDEPENDENT, length - STATE);
        for (int i = first + get_local_id(0); i < end; i += GROUP_X)
            x[i + STATE] = following(x + i, constants);
    }
}

// A state far ahead is a sum of some of the states in a long row. The exponents say which.
KERNEL(jump, Address long_rows, int length, Address exponents, int count, Address rows) {
    size_t lane = get_group_id(0);
    __global const uint *x = AT(uint, long_rows) + lane * length;
    for (int part = get_local_id(0); part < STATE / 16; part += GROUP_X) {
        uint16 sum = 0;
        for (int i = 0; i < count; ++i) sum ^= vload16(part, x + AT(int, exponents)[i]);
        vstore16(sum, part, AT(uint, rows) + lane * PITCH + ROUND);
    }
}

// Lanes take turns of TURN words. `first` counts from the start of the round.
KERNEL(hand_out, Address rows, uint lanes, uint first, Address output, uint count, REAL mean,
       REAL deviation) {
    if (get_global_id(0) >= count) return;
    uint place = first + get_global_id(0), lane = place / TURN % lanes;
    uint word = lane * PITCH + word_in_round(place / TURN / lanes, place % TURN);
    uint bits = tempered(AT(uint, rows) + word, CONSTANTS(rows, lanes, lane));
    AT(T, output)[get_global_id(0)] = quantile(bits, mean, deviation);
}
