// Tensor cores, used by each warp alone: it loads fragments into registers, and multiplies them.
// A fragment is a thread's share of 16 lines by DEPTH of k, in the order in which mma takes it.

#define LAG 0
#define publish_stage(stage) barrier(CLK_LOCAL_MEM_FENCE)
#define await_sums(sums)

// The element that is a constant line and k away from the offset `own`, with which they share no
// bit. Put like this, most fragments need no register or instruction for their address.
INLINE __local const uchar *shifted(__local const uint4 *stage, uint own, int side, uint line,
                                    uint k) {
    uint shift = offset(side, line, k);
    return operand(side, stage) + (own ^ shift % 128) + shift / 128 * 128;
}

#if !PASTE(IS_WIDE_, INPUT)
#define DEPTH 16
#define SHAPE "m16n8k16.row.col.f32." QUOTE(INPUT) "." QUOTE(INPUT) ".f32"
typedef uint4 Fragment;

// Four matrices of 8 by 8, for which each lane names one row.
#define LOAD_MATRICES(form)                                                                  \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(row) : "memory")

INLINE Fragment fragment(int side, __local const uint4 *stage, uint first, uint line, uint k) {
    uint lane = THREAD % 32, odd = lane / 8 % 2 * 8, late = lane / 16 * 8, x, y, z, w;
    uint own = offset(side, first + (side == SIDE_A ? odd : late) + (ALONG_K(side) ? lane % 8 : 0),
                      (side == SIDE_A ? late : odd) + (ALONG_K(side) ? 0 : lane % 8));
    uint row = SHARED(shifted(stage, own, side, line, k));
    if (ALONG_K(side))
        LOAD_MATRICES("");
    else
        LOAD_MATRICES(".trans");
    return (uint4)(x, y, z, w);
}
#else
#define DEPTH 8

#if PASTE(IS_WIDE_, INPUT) == 1
#define SHAPE "m16n8k8.row.col.f32.tf32.tf32.f32"
typedef uint4 Fragment;
#define rounded tf32
#else
#define SHAPE "m16n8k8.row.col.f64.f64.f64.f64"
typedef double4 Fragment;
#define rounded(value) (value)
#endif

// Any order of k will do that both operands share. This one meets more banks than mma's own.
INLINE Fragment fragment(int side, __local const uint4 *stage, uint first, uint line, uint k) {
    uint own = offset(side, first + THREAD % 32 / 4, THREAD % 4 * 2);
#define ELEMENT(down, across) \
    rounded(*(__local const INPUT *)shifted(stage, own, side, line + down, k + across))
    Fragment parts = (Fragment)(ELEMENT(0, 0), ELEMENT(8, 0), ELEMENT(0, 1), ELEMENT(8, 1));
    return side == SIDE_A ? parts : parts.xzyw;
}
#endif

// S and I are the constraints for a sum and for a part of a fragment.
#define MMA(S, I)                                                                                 \
    __asm__ volatile("mma.sync.aligned." SHAPE " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "         \
                     "{%0,%1,%2,%3};"                                                             \
                     : S(x), S(y), S(z), S(w) : I(a.x), I(a.y), I(a.z), I(a.w), I(b.x), I(b.y))

// It takes the first 8 of b's lines.
INLINE Sums mma(Fragment a, Fragment b, Sums sums) {
    SUM x = sums.x, y = sums.y, z = sums.z, w = sums.w;
#if PASTE(IS_WIDE_, INPUT) == 2
    MMA("+d", "d");
#else
    MMA("+f", "r");
#endif
    return (Sums)(x, y, z, w);
}

INLINE void multiply_stage(__local const uint4 *stage, uint top, uint left,
                           Sums sums[][WARP_N / 8]) {
    UNROLL for (int k = 0; k < ROW; k += DEPTH) {
        Fragment a[WARP_M / 16], b[WARP_N / 16];
        UNROLL for (int i = 0; i < WARP_M; i += 16)
            a[i / 16] = fragment(SIDE_A, stage, top, i, k);
        UNROLL for (int j = 0; j < WARP_N; j += 16)
            b[j / 16] = fragment(SIDE_B, stage, left, j, k);
        UNROLL for (int i = 0; i < WARP_M / 16; i++)
            UNROLL for (int j = 0; j < WARP_N / 8; j++)
                sums[i][j] = mma(a[i], j % 2 ? b[j / 2].zwxy : b[j / 2], sums[i][j]);
    }
}
