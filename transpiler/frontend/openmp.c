/* The calls that clang makes for OpenMP directives, carried out by GCC's libgomp.
 *
 * Build files link OpenMP programs with g++, and so with libgomp, which clang cannot target. Each
 * object gets a private copy of the functions that it calls. clang counts every loop upwards in
 * steps of one, and its upper bounds are inclusive.
 */
#include <stdarg.h>
#include <stdint.h>

typedef unsigned long long Index;

int omp_get_level(void);
int omp_get_num_threads(void);
int omp_get_thread_num(void);
void GOMP_parallel(void (*)(void *), void *, unsigned threads, unsigned flags);
void GOMP_parallel_start(void (*)(void *), void *, unsigned threads);
void GOMP_parallel_end(void);
void GOMP_barrier(void);
void GOMP_critical_start(void);
void GOMP_critical_end(void);
void GOMP_critical_name_start(void **);
void GOMP_critical_name_end(void **);
void GOMP_ordered_start(void);
void GOMP_ordered_end(void);
void GOMP_loop_end_nowait(void);
_Bool GOMP_single_start(void);
_Bool GOMP_loop_ull_dynamic_start(_Bool, Index, Index, Index, Index, Index *, Index *);
_Bool GOMP_loop_ull_ordered_dynamic_start(_Bool, Index, Index, Index, Index, Index *, Index *);
_Bool GOMP_loop_ull_dynamic_next(Index *, Index *);
_Bool GOMP_loop_ull_ordered_dynamic_next(Index *, Index *);

/* Every call starts with a source location and a thread's number, of which we need neither. */
#define CALLER void *location, int thread

enum { STATIC_CHUNKED = 33, FIRST_ORDERED = 64, SCHEDULE_MASK = 0xff };
enum { MAX_CAPTURES = 128, MAX_LEVELS = 64 };

/* ---- Parallel regions */

struct Region {
    void (*body)();
    void *captures[MAX_CAPTURES];
};

static _Thread_local unsigned requested_threads;

#define EIGHT(p) (p)[0], (p)[1], (p)[2], (p)[3], (p)[4], (p)[5], (p)[6], (p)[7]
#define THIRTY_TWO(p) EIGHT(p), EIGHT(p + 8), EIGHT(p + 16), EIGHT(p + 24)

/* The body takes one parameter for each captured variable, and never looks at any beyond. */
static void enter(void *data) {
    struct Region *region = data;
    void **all = region->captures;
    int thread = omp_get_thread_num();
    region->body(&thread, &thread, THIRTY_TWO(all), THIRTY_TWO(all + 32), THIRTY_TWO(all + 64),
                 THIRTY_TWO(all + 96));
}

void __kmpc_fork_call(void *location, int count, void (*body)(), ...) {
    struct Region region = {body};
    if (count > MAX_CAPTURES) __builtin_trap();
    va_list captures;
    va_start(captures, body);
    for (int i = 0; i < count; i++) region.captures[i] = va_arg(captures, void *);
    va_end(captures);
    unsigned threads = requested_threads;
    requested_threads = 0;
    GOMP_parallel(enter, &region, threads, 0);
}

void __kmpc_serialized_parallel(CALLER) {
    requested_threads = 0;
    GOMP_parallel_start(0, 0, 1);
}
void __kmpc_end_serialized_parallel(CALLER) { GOMP_parallel_end(); }
void __kmpc_push_num_threads(CALLER, int threads) { requested_threads = threads; }
void __kmpc_push_proc_bind(CALLER, int policy) {}
int __kmpc_global_thread_num(void *location) { return omp_get_thread_num(); }

/* ---- Synchronisation */

/* The lock of `#pragma omp critical` without a name, which code from g++ takes too. */
extern void *unnamed_lock __asm(".gomp_critical_user_.var") __attribute__((weak));

void __kmpc_critical(CALLER, void **lock) {
    lock == &unnamed_lock ? GOMP_critical_start() : GOMP_critical_name_start(lock);
}
void __kmpc_end_critical(CALLER, void **lock) {
    lock == &unnamed_lock ? GOMP_critical_end() : GOMP_critical_name_end(lock);
}
void __kmpc_barrier(CALLER) { GOMP_barrier(); }
void __kmpc_flush(void *location) { __sync_synchronize(); }
int __kmpc_master(CALLER) { return omp_get_thread_num() == 0; }
void __kmpc_end_master(CALLER) {}
int __kmpc_single(CALLER) { return GOMP_single_start(); }
void __kmpc_end_single(CALLER) {}
void __kmpc_ordered(CALLER) { GOMP_ordered_start(); }
void __kmpc_end_ordered(CALLER) { GOMP_ordered_end(); }

/* The result 1 tells the thread to add its share to the total, which it does under the lock. */
int __kmpc_reduce_nowait(CALLER, int count, Index size, void *data, void *combine, void **lock) {
    GOMP_critical_name_start(lock);
    return 1;
}
int __kmpc_reduce(CALLER, int count, Index size, void *data, void *combine, void **lock) {
    return __kmpc_reduce_nowait(location, thread, count, size, data, combine, lock);
}
void __kmpc_end_reduce_nowait(CALLER, void **lock) { GOMP_critical_name_end(lock); }
void __kmpc_end_reduce(CALLER, void **lock) {
    GOMP_critical_name_end(lock);
    GOMP_barrier();
}

/* ---- Loops */

struct Share {
    Index begin, end, stride;
    int has_last;
};

/* This thread's first chunk of `count` iterations under a static schedule. */
static struct Share static_share(int schedule, Index count, Index chunk) {
    Index threads = omp_get_num_threads(), own = omp_get_thread_num();
    if ((schedule & SCHEDULE_MASK) == STATIC_CHUNKED) {
        int has_last = (count - 1) / chunk % threads == own;
        return (struct Share){own * chunk, (own + 1) * chunk, threads * chunk, has_last};
    }
    Index size = count / threads, longer = count % threads;
    Index begin = own * size + (own < longer ? own : longer), end = begin + size + (own < longer);
    return (struct Share){begin, end, count, begin < end && end == count};
}

/* A loop whose chunks are dealt out on demand. A thread is in one at each level of nesting. */
static _Thread_local struct Loop {
    Index begin, end, chunk;
    _Bool ordered, started;
} loops[MAX_LEVELS];

static struct Loop *current_loop(void) { return &loops[omp_get_level() % MAX_LEVELS]; }

static _Bool next_chunk(struct Loop *loop, Index *begin, Index *end) {
    _Bool found;
    if (loop->started) {
        found = (loop->ordered ? GOMP_loop_ull_ordered_dynamic_next : GOMP_loop_ull_dynamic_next)(
            begin, end);
    } else {
        found = (loop->ordered ? GOMP_loop_ull_ordered_dynamic_start : GOMP_loop_ull_dynamic_start)(
            1, loop->begin, loop->end, 1, loop->chunk, begin, end);
    }
    loop->started = 1;
    if (!found) GOMP_loop_end_nowait();
    return found;
}

#define LOOPS(suffix, Type)                                                                      \
    void __kmpc_for_static_init_##suffix(CALLER, int schedule, int *last, Type *lower,           \
                                         Type *upper, Type *stride, Type step, Type chunk) {     \
        struct Share share = static_share(schedule, (Index)*upper + 1 - *lower, chunk);          \
        *upper = *lower + share.end - 1, *lower += share.begin;                                  \
        *stride = share.stride, *last = share.has_last;                                          \
    }                                                                                            \
    void __kmpc_dispatch_init_##suffix(CALLER, int schedule, Type lower, Type upper, Type step,  \
                                       Type chunk) {                                             \
        _Bool ordered = (schedule & SCHEDULE_MASK) >= FIRST_ORDERED;                             \
        *current_loop() = (struct Loop){lower, (Index)upper + 1, chunk ? chunk : 1, ordered};    \
    }                                                                                            \
    int __kmpc_dispatch_next_##suffix(CALLER, int *last, Type *lower, Type *upper, Type *step) { \
        struct Loop *loop = current_loop();                                                      \
        Index begin, end;                                                                        \
        if (!next_chunk(loop, &begin, &end)) return 0;                                           \
        *lower = begin, *upper = end - 1, *step = 1, *last = end == loop->end;                   \
        return 1;                                                                                \
    }                                                                                            \
    void __kmpc_dispatch_fini_##suffix(CALLER) {}

LOOPS(4, int32_t)
LOOPS(4u, uint32_t)
LOOPS(8, int64_t)
LOOPS(8u, uint64_t)

void __kmpc_for_static_fini(CALLER) {}
void __kmpc_dispatch_deinit(CALLER) {}
