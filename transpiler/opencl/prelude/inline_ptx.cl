// What the translation of inline PTX needs.

// An `asm` statement as an expression, which only NVIDIA's GPUs evaluate. `order` is `volatile` or
// empty, and `statement` writes to `result_`, or to the words `x_` to `w_`.
#if COCL_PTX >= 80
#define COCL_HAS_PTX true
#define cocl_asm(T, order, statement) ({ T result_; asm order statement; result_; })
#define cocl_asm_words(order, statement) \
    ({ uint x_, y_, z_, w_; asm order statement; as_ulong2((uint4)(x_, y_, z_, w_)); })
#else
#define COCL_HAS_PTX false
#define cocl_asm(T, order, statement) (T)0
#define cocl_asm_words(order, statement) (ulong2)0
#endif

#define cocl_word(words, index) as_uint4(words)[index]

// A shared address is the low half of a pointer. A simulator numbers its arrays in the top bits.
// cocl_window_or leads into `array` if the address falls into it.
#ifdef COCL_PTX
#define cocl_to_window(address) (uint)(address)
#define cocl_from_window(address, array) ((__local uchar *)(size_t)(uint)(address))
#define cocl_window_or(address, array, size, otherwise) (otherwise)
#else
#define cocl_to_window(address) ((uint)(address) + (uint)(COCL_UNTAGGED(address) >> 48 << 24))
#define COCL_WITHIN(address, array) ((uint)(address) - cocl_to_window((size_t)(array)))
#define cocl_from_window(address, array) ((__local uchar *)(array) + (int)COCL_WITHIN(address, array))
#define cocl_window_or(address, array, size, otherwise) \
    (COCL_WITHIN(address, array) < (size) ? cocl_from_window(address, array) : (__local uchar *)(otherwise))
#endif

long cocl_global_timer(void) {
#ifdef COCL_PTX
    long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
#else
    return cocl_clock();
#endif
}

// %smid, and in the high half %nsmid. Other devices do not tell where a block runs.
ulong cocl_multiprocessor(void) {
    uint number = 0, count = 1;
#ifdef COCL_PTX
    asm volatile("mov.u32 %0, %%smid; mov.u32 %1, %%nsmid;" : "=r"(number), "=r"(count));
#endif
    return upsample(count, number);
}

typedef struct { uint words[16]; } cocl_named_barriers;

void cocl_reset_barriers(__local cocl_named_barriers *barriers, uint rank) {
    if (rank == 0)
        for (uint number = 0; number < 16; number++) barriers->words[number] = 0;
}

// CUDA promises a sleep of between no time and twice the time asked for.
void cocl_sleep(uint nanoseconds) {
#if COCL_PTX >= 70
    __asm__ volatile("nanosleep.u32 %0;" :: "r"(nanoseconds));
#endif
}
