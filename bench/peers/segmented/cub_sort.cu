// CUB's DeviceSegmentedSort on resident data, or with no segments its DeviceRadixSort.
// Each function returns a CUDA error code.
#include "key_types.h"
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>

#define TRY(call) \
    if (cudaError_t error = (call)) return error

// One piece of work at a time. Its output and scratch are reused, as Kiln's pool reuses them.
static struct {
    void *keys, *sorted, *offsets, *scratch;
    size_t scratch_bytes;
    int count, segments;
    cudaError_t (*sort)();
} held;

template <class Key> static cudaError_t sort_held() {
    auto offsets = static_cast<const int32_t *>(held.offsets);
    if (held.segments == 0)
        return cub::DeviceRadixSort::SortKeys(held.scratch, held.scratch_bytes,
                                              static_cast<const Key *>(held.keys),
                                              static_cast<Key *>(held.sorted), held.count);
    return cub::DeviceSegmentedSort::SortKeys(
        held.scratch, held.scratch_bytes, static_cast<const Key *>(held.keys),
        static_cast<Key *>(held.sorted), held.count, held.segments, offsets, offsets + 1);
}

static cudaError_t upload(void **buffer, const void *data, size_t bytes) {
    TRY(cudaMalloc(buffer, bytes));
    return cudaMemcpy(*buffer, data, bytes, cudaMemcpyHostToDevice);
}

template <class Key>
static int load(const Key *keys, int64_t count, const int32_t *offsets, int64_t segments) {
    for (void *buffer : {held.keys, held.sorted, held.offsets, held.scratch}) cudaFree(buffer);
    held = {nullptr, nullptr, nullptr, nullptr, 0, int(count), int(segments), sort_held<Key>};
    TRY(upload(&held.keys, keys, count * sizeof(Key)));
    if (segments > 0) TRY(upload(&held.offsets, offsets, (segments + 1) * sizeof *offsets));
    TRY(cudaMalloc(&held.sorted, count * sizeof(Key)));
    TRY(held.sort()); // with no scratch, it only says how much it needs
    return cudaMalloc(&held.scratch, held.scratch_bytes);
}

#define EXPORT(name, Key)                                                              \
    extern "C" int load_##name(const Key *keys, int64_t count, const int32_t *offsets, \
                               int64_t n) {                                            \
        return load(keys, count, offsets, n);                                          \
    }
EACH_KEY_TYPE(EXPORT)

extern "C" int sort_and_wait() {
    TRY(held.sort());
    return cudaDeviceSynchronize();
}
