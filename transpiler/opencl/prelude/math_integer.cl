// The integer intrinsics that LLVM has no operation for.

uint cocl_permute_bytes(uint x, uint y, uint z) {
    z &= 0x7777;  // the fourth bit of each selector means something to prmt, but not to CUDA
    COCL_RETURN_PTX(uint, COCL_TERNARY, "prmt.b32", "=r", "r")
    ulong bytes = upsample(y, x);
    uint picked = 0;
    for (int i = 0; i < 4; i++) picked |= (uint)(bytes >> 8 * (z >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

uint cocl_funnel_left_wrapped(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "shf.l.wrap.b32", "=r", "r")
    return (uint)(upsample(y, x) << (z & 31) >> 32);
}

uint cocl_funnel_left_clamped(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "shf.l.clamp.b32", "=r", "r")
    return (uint)(upsample(y, x) << min(z, 32u) >> 32);
}

uint cocl_funnel_right_wrapped(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "shf.r.wrap.b32", "=r", "r")
    return (uint)(upsample(y, x) >> (z & 31));
}

uint cocl_funnel_right_clamped(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "shf.r.clamp.b32", "=r", "r")
    return (uint)(upsample(y, x) >> min(z, 32u));
}

// The position of the |z|-th set bit of x, counting from position y up (z > 0) or down (z < 0).
uint cocl_find_nth_set(uint x, uint y, int z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "fns.b32", "=r", "r")
    if (z == 0) return x >> y & 1 ? y : UINT_MAX;
    int step = z > 0 ? 1 : -1;
    for (; y < 32; y += step)
        if ((x >> y & 1) && (z -= step) == 0) return y;
    return UINT_MAX;
}

uint cocl_add_distance_s32(int x, int y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "sad.s32", "=r", "r")
    return (uint)max(x, y) - (uint)min(x, y) + z;
}

uint cocl_add_distance_u32(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "sad.u32", "=r", "r")
    return max(x, y) - min(x, y) + z;
}

int cocl_high_product_s32(int x, int y) { return mul_hi(x, y); }

uint cocl_high_product_u32(uint x, uint y) { return mul_hi(x, y); }

long cocl_high_product_s64(long x, long y) { return mul_hi(x, y); }

ulong cocl_high_product_u64(ulong x, ulong y) { return mul_hi(x, y); }

int cocl_dot4_s32(int x, int y, int z) {
    COCL_RETURN_PTX(int, COCL_TERNARY, "dp4a.s32.s32", "=r", "r")
    int4 terms = convert_int4(as_char4(x)) * convert_int4(as_char4(y));
    return (uint)z + terms.x + terms.y + terms.z + terms.w;
}

int cocl_dot2_low_s32(int x, int y, int z) {
    COCL_RETURN_PTX(int, COCL_TERNARY, "dp2a.lo.s32.s32", "=r", "r")
    return (uint)z + as_short2(x).x * as_char4(y).x + as_short2(x).y * as_char4(y).y;
}

int cocl_dot2_high_s32(int x, int y, int z) {
    COCL_RETURN_PTX(int, COCL_TERNARY, "dp2a.hi.s32.s32", "=r", "r")
    return cocl_dot2_low_s32(x, y >> 16, z);
}

uint cocl_dot4_u32(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "dp4a.u32.u32", "=r", "r")
    int4 terms = convert_int4(as_uchar4(x)) * convert_int4(as_uchar4(y));
    return z + terms.x + terms.y + terms.z + terms.w;
}

uint cocl_dot2_low_u32(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "dp2a.lo.u32.u32", "=r", "r")
    return z + as_ushort2(x).x * as_uchar4(y).x + as_ushort2(x).y * as_uchar4(y).y;
}

uint cocl_dot2_high_u32(uint x, uint y, uint z) {
    COCL_RETURN_PTX(uint, COCL_TERNARY, "dp2a.hi.u32.u32", "=r", "r")
    return cocl_dot2_low_u32(x, y >> 16, z);
}
