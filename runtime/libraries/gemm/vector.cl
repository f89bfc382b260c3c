// For GPUs, and a B of one column. The time goes to reading A once, so the threads of a group lie
// side by side in A's memory, with several loads in flight, and add up their sums at the end.

#define ROWS (A_ALONG_K ? 1 : WIDTH(SIDE_A))  // of one load
#define DEPTH (A_ALONG_K ? WIDTH(SIDE_A) : 1)
#define THREADS_M (TILE_M / ROWS)
#define THREADS_K (THREADS / THREADS_M)
#define AT_ONCE 8

// On NVIDIA, columns of A arrive sooner if the caches are told that they are read only once.
INLINE uint4 fetch(int side, __global const uint4 *piece) {
#ifdef COCL_PTX
    if (side == SIDE_A && !A_ALONG_K) {
        uint x, y, z, w;
        __asm__ volatile("ld.global.cs.v4.u32 {%0,%1,%2,%3}, [%4];"
                         : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"((ulong)piece));
        return (uint4)(x, y, z, w);
    }
#endif
    return *piece;
}

INLINE Piece read(const Problem *p, int side, int line, int extent, int k, int count) {
    Piece piece;
    if (VECTORS(side) && count == PIECE && (side == SIDE_A || B_ALONG_K))
        piece.bits = fetch(side, find_piece(p, side, line, extent, k));
    else
        UNROLL for (int e = 0; e < (side == SIDE_A ? 1 : DEPTH); e++)
            piece.elements[e] = load(p, side, min(line, extent - 1), k + e);
    return piece;
}

INLINE void accumulate(const Problem *p, SUM *sums, int row, int m, int start, int loads) {
    Piece a[AT_ONCE], b[AT_ONCE];
    UNROLL for (int each = 0; each < loads; each++) {
        a[each] = read(p, SIDE_A, row, m, start + each * THREADS_K * DEPTH, WIDTH(SIDE_A));
        b[each] = read(p, SIDE_B, 0, 1, start + each * THREADS_K * DEPTH, DEPTH);
    }
    UNROLL for (int each = 0; each < loads; each++)
        UNROLL for (int e = 0; e < WIDTH(SIDE_A); e++)
            sums[e % ROWS] =
                multiply_add(WIDEN(INPUT, a[each].elements[e]),
                             WIDEN(INPUT, b[each].elements[e % DEPTH]), sums[e % ROWS]);
}

INLINE void multiply_tile(const Problem *p, __local SUM parts[][TILE_M], int m, int k) {
    int top = (uint)get_group_id(0) % DIVIDE_UP(m, TILE_M) * TILE_M;
    int x = (A_ALONG_K ? THREAD / THREADS_K : THREAD % THREADS_M) * ROWS;
    int y = A_ALONG_K ? THREAD % THREADS_K : THREAD / THREADS_M;

    SUM sums[ROWS];
    UNROLL for (int e = 0; e < ROWS; e++) sums[e] = 0;
    int start = y * DEPTH, step = THREADS_K * DEPTH;
    _Pragma("unroll 1") for (; start < k - (AT_ONCE - 1) * step; start += AT_ONCE * step)
        accumulate(p, sums, top + x, m, start, AT_ONCE);
    _Pragma("unroll 1") for (; start < k; start += step) accumulate(p, sums, top + x, m, start, 1);

    UNROLL for (int e = 0; e < ROWS; e++) parts[y][x + e] = sums[e];
    __local SUM *flat = parts[0];
    UNROLL for (int count = THREADS_K * TILE_M; count > TILE_M; count /= 8) {
        int fewer = max(count / 8, TILE_M);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = THREAD; i < fewer; i += THREADS) {
            SUM sum = flat[i];
            UNROLL for (int part = 1; part < count / fewer; part++) sum += flat[i + part * fewer];
            flat[i] = sum;
        }
    }
    int row = top + THREAD;
    if (THREAD < TILE_M && row < m) store(p, row, 0, flat[THREAD], previous(p, row, 0));
}

#define MULTIPLY(p, m, n, k)                   \
    __local SUM gemm_parts[THREADS_K][TILE_M]; \
    multiply_tile(p, gemm_parts, m, k)
