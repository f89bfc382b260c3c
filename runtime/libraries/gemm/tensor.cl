// For NVIDIA's tensor cores, from compute capability 8.0. Each warp keeps WARP_M by WARP_N sums,
// and slices of 128 bytes along k pass through a ring of STAGES in local memory.
//
// There an operand is rows of 128 bytes, which run in the direction that is adjacent in memory.
// The pieces of each row are permuted by its number, so that a column meets every bank.

#define ROW (8 * PIECE)
#define STAGE_PIECES ((TILE_M + TILE_N) * 8)
#define OWN_PIECE (THREAD ^ THREAD / 8 % 8)  // of each THREADS pieces, the one that it fetches
#define LOCAL_BYTES MOST(STAGES * STAGE_PIECES * 16, TILE_N * SUMS_PITCH * sizeof(SUM))

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)
#define SHARED(pointer) ((uint)(size_t)(pointer))

// A thread's share of 16 by 8 sums: two neighbours in a row, and the two that are 8 rows below.
typedef PASTE(SUM, 4) Sums;

// The bytes from the start of an operand to an element.
INLINE uint offset(int side, uint line, uint k) {
    uint row = ALONG_K(side) ? line : line / ROW * ROW + k;
    return row * 128 + ((ALONG_K(side) ? k : line % ROW) * (uint)sizeof(INPUT) ^ row % 8 * 16);
}

INLINE __local const uchar *operand(int side, __local const uint4 *stage) {
    return (__local const uchar *)stage + side * TILE_M * 128;
}

#define IS_WIDE_float 1
#define IS_WIDE_double 2

INLINE uint tf32(float value) {
    uint bits;
#if COCL_PTX >= 90
    __asm__("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#else
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
#endif
    return bits;
}

// Either has multiply_stage. So many stages may still be in use when that returns: LAG.
#if WARP_GROUPS
#include "warp_groups.cl"
#else
#include "warps.cl"
#endif

// Starts a copy of 16 bytes, or else fills them with zeros.
INLINE void copy_later(__local uint4 *target, __global const uint4 *source, bool exists) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                     :: "r"(SHARED(target)), "l"((ulong)source), "r"(exists ? 16 : 0) : "memory");
}

INLINE void fetch(const Problem *p, int side, __local uint4 *stage, int first, int extent,
                  int start, int k) {
    UNROLL for (uint top = 0; top < LINES(side); top += THREADS / 8) {
        uint near = THREAD % 8 * PIECE;
        int line = first + (ALONG_K(side) ? top + THREAD / 8 : top / ROW * ROW + near);
        int depth = start + (ALONG_K(side) ? near : top % ROW + THREAD / 8);
        __local uint4 *target = stage + (side * TILE_M + top) * 8 + OWN_PIECE;
        if (VECTORS(side)) {
            __global const uint4 *piece = find_piece(p, side, line, extent, depth < k ? depth : 0);
            copy_later(target, piece, depth < k && (VECTORS(side) == 1 || piece));
        } else {
            INPUT values[PIECE];
            UNROLL for (int e = 0; e < PIECE; e++) {
                int2 at = (int2)(line, depth) + (ALONG_K(side) ? (int2)(0, e) : (int2)(e, 0));
                values[e] = at.y < k ? load(p, side, min(at.x, extent - 1), at.y) : 0;
            }
            UNROLL for (int e = 0; e < PIECE; e++) ((__local INPUT *)target)[e] = values[e];
        }
    }
}

INLINE void fill(const Problem *p, __local uint4 *stage, int2 origin, int m, int n, int start,
                 int k) {
    if (start < k) {
        fetch(p, SIDE_A, stage, origin.x, m, start, k);
        fetch(p, SIDE_B, stage, origin.y, n, start, k);
    }
    __asm__ volatile("cp.async.commit_group;" ::: "memory");
}

INLINE void multiply_tile(const Problem *p, __local uint4 *memory, int m, int n, int k) {
    int2 origin = tile_origin(m, n);
    uint warp = THREAD / 32, lane = THREAD % 32;
    uint top = warp % (TILE_M / WARP_M) * WARP_M, left = warp / (TILE_M / WARP_M) * WARP_N;

    Sums sums[WARP_M / 16][WARP_N / 8];
    UNROLL for (int i = 0; i < WARP_M / 16; i++)
        UNROLL for (int j = 0; j < WARP_N / 8; j++) sums[i][j] = 0;

    int current = 0, ahead = STAGES - 1 - LAG;
    _Pragma("unroll 1") for (int slice = 0; slice < ahead; slice++)
        fill(p, memory + slice * STAGE_PIECES, origin, m, n, slice * ROW, k);
    _Pragma("unroll 1") for (int start = 0; start < k; start += ROW) {
        __asm__ volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2 - LAG) : "memory");
        publish_stage(memory + current * STAGE_PIECES);
        fill(p, memory + ahead * STAGE_PIECES, origin, m, n, start + (STAGES - 1 - LAG) * ROW, k);
        multiply_stage(memory + current * STAGE_PIECES, top, left, sums);
        current = current + 1 == STAGES ? 0 : current + 1;
        ahead = ahead + 1 == STAGES ? 0 : ahead + 1;
    }
    await_sums(sums);

    barrier(CLK_LOCAL_MEM_FENCE);
    __local SUM *out = (__local SUM *)memory;
    UNROLL for (int i = 0; i < WARP_M / 16; i++) {
        UNROLL for (int j = 0; j < WARP_N / 8; j++) {
            __local SUM *corner =
                out + (left + 8 * j + lane % 4 * 2) * SUMS_PITCH + top + 16 * i + lane / 4;
            corner[0] = sums[i][j].x;
            corner[SUMS_PITCH] = sums[i][j].y;
            corner[8] = sums[i][j].z;
            corner[SUMS_PITCH + 8] = sums[i][j].w;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    put_out(p, out, TILE_N, origin, m, n);
}
