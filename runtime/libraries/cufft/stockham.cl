// Stockham's transform for powers of two, on two levels. A launch is one pass over an axis: it
// transforms lines of POINTS, which are spread over the axis. Within a line, each thread holds
// RADIX points, and exchanges them through local memory between stages.
//
// The axis has LENGTH points that lie INNER apart, and earlier passes have made transforms of the
// length DONE. A pitch leads from one array of LENGTH * INNER points to the next.
// Real numbers are transformed in pairs. Their last pass SPLITS the pairs' spectrum into their own,
// and the first pass of the inverse JOINS that again.

#include "numbers.cl"

#define THREADS (POINTS / RADIX)  // of a line. Thread t holds the points t + r * THREADS.
#define LINES (GROUP_X / THREADS)
#define SPREAD (LENGTH / POINTS)
#define READ_STEP (SPREAD * INNER)
#define WRITE_STEP (DONE * INNER)
#define MIRRORED (JOINS || SPLITS ? SPREAD : 1)

// Local memory serves so many points at once, if their places differ modulo this.
#define BANKS (128 / (uint)sizeof(SUM))
#define ROOM (POINTS + POINTS / (RADIX < BANKS ? RADIX : BANKS))
#define SKEW (READ_STEP > 1 || WRITE_STEP > 1 ? (BANKS + LINES - 1) / LINES : THREADS % BANKS)
#define LINE_PITCH ((ROOM + BANKS - 1) / BANKS * BANKS + SKEW)

#define FENCES (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)  // a pass may work in place

// exp(-2 pi i k / n)
INLINE SUM root(uint k, uint n) {
    REAL angle = (int)(k * (0x80000000u / n * 2)) * (REAL)0x1p-31f;
    return (SUM)(cospi(angle), -sinpi(angle));
}

// Of k / 32 pi.
__constant REAL cosines[17] = {
    1, 0.99518472667219689, 0.98078528040323045, 0.95694033573220886, 0.92387953251128676,
    0.88192126434835503, 0.83146961230254524, 0.77301045336273696, 0.70710678118654752,
    0.63439328416364550, 0.55557023301960222, 0.47139673682599765, 0.38268343236508977,
    0.29028467725446237, 0.19509032201612827, 0.09801714032956060, 0};

// a * root(k, n), for constants with k < n / 2 and n <= 64.
INLINE SUM rotated(SUM a, int k, int n) {
    int step = k * 64 / n;
    if (step >= 16) a = (SUM)(a.y, -a.x), step -= 16;
    return step ? times(a, (SUM)(cosines[step], -cosines[16 - step])) : a;
}

// Multiplies x[r] by root(first + r * step, n). Few products lie between that and an exact root.
INLINE void twiddle(SUM *x, bool has_first, uint first, uint step, uint n) {
    SUM powers[2 * RADIX], factors[RADIX];
    UNROLL for (int r = 1; r < RADIX; r *= 4) {
        powers[r] = root(r * step, n);
        powers[2 * r] = times(powers[r], powers[r]);
    }
    if (has_first) x[0] = times(x[0], factors[0] = root(first, n));
    UNROLL for (int r = 1; r < RADIX; r++) {
        int rest = r & r - 1;
        factors[r] = rest || has_first ? times(factors[rest], powers[r - rest]) : powers[r];
        x[r] = times(x[r], factors[r]);
    }
}

// RADIX / radix transforms of the length `radix`, which are interleaved in x.
INLINE void butterflies(SUM *x, int radix) {
    UNROLL for (int level = 0; level < 5; level++) {
        int done = 1 << level, run = RADIX / radix * done;
        if (done >= radix) continue;
        SUM y[RADIX];
        UNROLL for (int r = 0; r < RADIX / 2; r++) {
            SUM odd = rotated(x[r + RADIX / 2], r % run / (RADIX / radix), 2 * done);
            y[2 * r - r % run] = x[r] + odd;
            y[2 * r - r % run + run] = x[r] - odd;
        }
        UNROLL for (int r = 0; r < RADIX; r++) x[r] = y[r];
    }
}

// A thread's line within the group, and its rank in that line. Neighbours are adjacent in memory.
INLINE uint2 role_for(uint step) {
    uint id = get_local_id(0);
    return step > 1 ? (uint2)(id % LINES, id / LINES) : (uint2)(id / THREADS, id % THREADS);
}

// The number of one of the group's lines. For real numbers, a group needs line MIRRORED - k along
// with line k, and has it in its second half. The lines 0 and MIRRORED / 2 need only themselves.
INLINE uint line_of(uint slot) {
#if MIRRORED > 1
    uint pair = get_group_id(0) * (LINES / 2) + slot % (LINES / 2), k = pair % (MIRRORED / 2);
    return 2 * (pair - k) + (slot < LINES / 2 ? k : k ? MIRRORED - k : MIRRORED / 2);
#else
    return get_group_id(0) * LINES + slot;
#endif
}

// With gaps, so that the stores of a stage meet all banks. It is a sum over the bits of `place`.
INLINE uint padded(uint place, uint done, uint radix) {
    uint run = done * radix < BANKS ? BANKS : done * radix;
    return done < BANKS ? place + place / run * done : place;
}

// Hands on the results of a stage, which has joined `radix` transforms of the length `done`.
INLINE void exchange(SUM *x, __local SUM *lines, uint2 from, uint2 to, uint done, uint radix) {
    uint k = from.y % done, count = RADIX / radix;
    __local SUM *out = lines + from.x * LINE_PITCH + padded((from.y - k) * radix + k, done, radix);
    __local SUM *in = lines + to.x * LINE_PITCH + padded(to.y, done, radix);
    if (done > 1) barrier(FENCES);
    UNROLL for (uint r = 0; r < RADIX; r++)
        out[padded(r % count * THREADS * radix + r / count * done, done, radix)] = x[r];
    barrier(FENCES);
    UNROLL for (uint r = 0; r < RADIX; r++) x[r] = in[padded(r * THREADS, done, radix)];
}

// Between the spectrum of real numbers and that of their pairs, in either direction and doubled.
// Each point is mixed with its mirror image. The line starts at the point k, and if that is 0,
// `last` is the point LENGTH.
INLINE void untangle(SUM *x, SUM last, __local SUM *lines, uint2 role, uint k) {
    __local SUM *own = lines + role.x * LINE_PITCH;
    __local SUM *other = 2 * k % MIRRORED ? lines + (role.x ^ LINES / 2) * LINE_PITCH : own;
    if (SPLITS) barrier(FENCES);
    UNROLL for (int r = 0; r < RADIX; r++) own[role.y + r * THREADS] = x[r];
    if (role.y == 0) own[POINTS] = last;
    barrier(FENCES);
    SUM turn = root(k + role.y * MIRRORED, 2 * LENGTH);
    UNROLL for (int r = 0; r < RADIX; r++) {
        SUM image = conjugate_if(true, (other + POINTS - (k > 0) - role.y)[-r * THREADS]);
        x[r] += image + rotated(times(x[r] - image, rotated(turn, r, 2 * RADIX)), 1, 4);
    }
    if (JOINS) barrier(FENCES);
}

// The inverse is the conjugate of the forward transform of the conjugate.
KERNEL(pass, Address source, Address target, uint count) {
    __local SUM lines[THREADS > 1 || JOINS || SPLITS ? LINES * LINE_PITCH : 1];
    uint2 reader = role_for(READ_STEP), writer = role_for(WRITE_STEP);

    uint line = line_of(reader.x), first = line % READ_STEP + reader.y * READ_STEP;
    __global const SUM *in = AT(SUM, source) + (ulong)(line / READ_STEP) * SOURCE_PITCH + first;
    SUM x[RADIX], last = 0;
    UNROLL for (int r = 0; r < RADIX; r++) x[r] = 0;
    if (line < count) {
        UNROLL for (uint r = 0; r < RADIX; r++)
            x[r] = conjugate_if(IS_INVERSE, in[r * THREADS * READ_STEP]);
        if (JOINS && first == 0) x[0].y = 0, last.x = in[LENGTH].x;
    }
    if (JOINS) untangle(x, last, lines, reader, line % MIRRORED);
    uint k = line / INNER % DONE;
    if (DONE > 1) twiddle(x, true, k * reader.y, k * THREADS, DONE * POINTS);

    butterflies(x, FIRST_RADIX);
    UNROLL for (uint done = FIRST_RADIX; done < POINTS; done *= RADIX) {
        if (done == FIRST_RADIX) exchange(x, lines, reader, writer, 1, FIRST_RADIX);
        else exchange(x, lines, writer, writer, done / RADIX, RADIX);
        twiddle(x, false, 0, writer.y % done, done * RADIX);
        butterflies(x, RADIX);
    }

    line = line_of(writer.x);
    uint near = line % WRITE_STEP, far = line % READ_STEP - near;
    first = far * POINTS + near + writer.y * WRITE_STEP;
    __global SUM *out = AT(SUM, target) + (ulong)(line / READ_STEP) * TARGET_PITCH + first;
    last = x[0];
    if (SPLITS) untangle(x, last, lines, writer, near);
    if (line < count) {
        UNROLL for (uint r = 0; r < RADIX; r++)
            out[r * THREADS * WRITE_STEP] = conjugate_if(IS_INVERSE, SPLITS ? x[r] / 2 : x[r]);
        if (SPLITS && first == 0) out[LENGTH] = from_real(last.x - last.y);
    }
}
