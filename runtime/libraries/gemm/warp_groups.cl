// The tensor cores of compute capability 9.0, on 16-bit floats, or on TF32 that lies along k. Four
// warps have 64 rows multiplied straight from local memory, which goes on while they fetch the next
// stage. WARP_M is 16, and WARP_N 128.

#define LAG (STAGES > 3)

#if PASTE(IS_WIDE_, INPUT)
#define SHAPE "k8.f32.tf32.tf32"
#define TRANSPOSES ""
#else
#define SHAPE "k16.f32." QUOTE(INPUT) "." QUOTE(INPUT)
#define TRANSPOSES ", %66, %67"
#endif

// The tensor cores would cut floats short, so each thread rounds the pieces that it has fetched.
// The fence lets them see what it has written.
INLINE void publish_stage(__local uint4 *stage) {
#if PASTE(IS_WIDE_, INPUT)
    UNROLL for (int first = 0; first < STAGE_PIECES; first += THREADS) {
        float4 piece = as_float4(stage[first + OWN_PIECE]);
        stage[first + OWN_PIECE] =
            (uint4)(tf32(piece.x), tf32(piece.y), tf32(piece.z), tf32(piece.w));
    }
#endif
    __asm__ volatile("fence.proxy.async.shared::cta;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A descriptor has, in units of 16 bytes, the start, the step from 64 elements of a row to the next
// 64, and the step from 8 rows to the next 8. Its top bits say that pieces are permuted.
INLINE ulong descriptor(int side, __local const uint4 *stage, uint line, uint k) {
    uint start = SHARED(operand(side, stage) + line * 128 + offset(side, 0, k)) / 16 % (1 << 14);
    return start | (ALONG_K(side) ? 1 : ROW * 8) << 16 | 64UL << 32 | 1UL << 62;
}

#define FOUR(i) "+f"(s[i][0]), "+f"(s[i][1]), "+f"(s[i][2]), "+f"(s[i][3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 1), FOUR(i + 2), FOUR(i + 3)

// Runs an instruction whose first 64 operands are 16 Sums.
#define ON_SUMS(sums, text, a, b)                                                              \
    float s[16][4];                                                                            \
    UNROLL for (int i = 0; i < 16; i++)                                                        \
        s[i][0] = sums[i].x, s[i][1] = sums[i].y, s[i][2] = sums[i].z, s[i][3] = sums[i].w;    \
    __asm__ volatile(text : SIXTEEN(0), SIXTEEN(4), SIXTEEN(8), SIXTEEN(12)                    \
                     : "l"(a), "l"(b), "n"(!A_ALONG_K), "n"(!B_ALONG_K) : "memory");           \
    UNROLL for (int i = 0; i < 16; i++) sums[i] = (Sums)(s[i][0], s[i][1], s[i][2], s[i][3])

INLINE void start_product(ulong a, ulong b, Sums *sums) {
    ON_SUMS(sums,
            SM_90A "wgmma.mma_async.sync.aligned.m64n128" SHAPE
            " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,"
            "%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,"
            "%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"
            " %64, %65, 1, 1, 1" TRANSPOSES ";",
            a, b);
}

INLINE void multiply_stage(__local const uint4 *stage, uint top, uint left, Sums sums[][16]) {
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" ::: "memory");
    UNROLL for (int k = 0; k < ROW; k += 2 * PIECE)
        start_product(descriptor(SIDE_A, stage, top / 64 * 64, k),
                      descriptor(SIDE_B, stage, left, k), sums[0]);
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;" ::: "memory");
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned %0;" :: "n"(LAG) : "memory");
}

// As operands, the sums cannot be read too early.
INLINE void await_sums(Sums sums[][16]) {
    ON_SUMS(sums[0], SM_90A "wgmma.wait_group.sync.aligned 0;", 0UL, 0UL);
}
