// Tunes the scans of 32-bit numbers. CUB's are for GPUs of 2016, and on today's
// the blocks spend too long waiting for each other.
#pragma once

#include_next <cub/device/device_scan.cuh>

#if CUB_VERSION / 100 == 1017
CUB_NAMESPACE_BEGIN

template <class T> struct __cocl_scan_policy {
    struct MaxPolicy : ChainedPolicy<600, MaxPolicy, MaxPolicy> {
        typedef AgentScanPolicy<256, 23, T, BLOCK_LOAD_WARP_TRANSPOSE, LOAD_DEFAULT,
                                BLOCK_STORE_WARP_TRANSPOSE, BLOCK_SCAN_WARP_SCANS>
            ScanPolicyT;
    };
};

// An earlier tile's sum takes about a microsecond to arrive, and asking for it sooner delays it.
template <class T> __device__ void __cocl_await_tile(int2 *descriptor, int &status, T &value) {
    int2 words;
    unsigned pause = 800;
    do {
        __nanosleep(pause);
        pause = 400;
        __threadfence_block();
        words = ThreadLoad<LOAD_CG>(descriptor);
    } while (__any_sync(~0u, words.x == SCAN_TILE_INVALID));
    status = words.x;
    value = __builtin_bit_cast(T, words.y);
}

#define COCL_TUNE_SCAN(T)                                                                        \
    template <> struct DeviceScanPolicy<T> : __cocl_scan_policy<T> {};                           \
    template <>                                                                                  \
    __device__ inline void ScanTileState<T>::WaitForValid(int tile, int &status, T &value) {     \
        __cocl_await_tile(d_tile_descriptors + TILE_STATUS_PADDING + tile, status, value);       \
    }
COCL_TUNE_SCAN(int)
COCL_TUNE_SCAN(unsigned)
COCL_TUNE_SCAN(float)
#undef COCL_TUNE_SCAN

CUB_NAMESPACE_END
#endif
