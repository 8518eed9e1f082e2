// A threaded loop of std::sort over segments, and of std::stable_sort for pairs.
#include "key_types.h"
#include <algorithm>
#include <omp.h>
#include <utility>
#include <vector>

// Small enough to even out the threads, and large enough that taking one costs nothing.
static int64_t chunk_of(int64_t segments) { return 1 + segments / (256 * omp_get_max_threads()); }

// Each chunk is copied just before it is sorted, so that it is in cache.
template <class Key>
static void sort_keys(Key *out, const Key *keys, const int32_t *offsets, int64_t segments) {
    const int64_t chunk = chunk_of(segments);
#pragma omp parallel for schedule(dynamic)
    for (int64_t first = 0; first < segments; first += chunk) {
        const int64_t end = std::min(first + chunk, segments);
        std::copy(keys + offsets[first], keys + offsets[end], out + offsets[first]);
        for (int64_t i = first; i < end; i++) std::sort(out + offsets[i], out + offsets[i + 1]);
    }
}

template <class Key, class Value>
static void sort_pairs(Key *sorted, Value *moved, const Key *keys, const Value *values,
                       const int32_t *offsets, int64_t segments) {
    std::vector<std::pair<Key, Value>> pairs;
#pragma omp parallel for schedule(dynamic, chunk_of(segments)) firstprivate(pairs)
    for (int64_t i = 0; i < segments; i++) {
        pairs.clear();
        for (int64_t j = offsets[i]; j < offsets[i + 1]; j++)
            pairs.emplace_back(keys[j], values[j]);
        std::stable_sort(pairs.begin(), pairs.end(),
                         [](auto a, auto b) { return a.first < b.first; });
        for (size_t j = 0; j < pairs.size(); j++) {
            sorted[offsets[i] + j] = pairs[j].first;
            moved[offsets[i] + j] = pairs[j].second;
        }
    }
}

// Values are only moved, so they are named by their size.
#define EXPORT_PAIRS(name, Key, Value)                                                      \
    extern "C" void sort_##name(Key *sorted, Value *moved, const Key *keys, const Value *values, \
                                const int32_t *offsets, int64_t n) {                        \
        sort_pairs(sorted, moved, keys, values, offsets, n);                                \
    }
#define EXPORT(name, Key)                                                                       \
    extern "C" void sort_##name(Key *out, const Key *keys, const int32_t *offsets, int64_t n) { \
        sort_keys(out, keys, offsets, n);                                                       \
    }                                                                                           \
    EXPORT_PAIRS(name##_4, Key, uint32_t)                                                       \
    EXPORT_PAIRS(name##_8, Key, uint64_t)
EACH_KEY_TYPE(EXPORT)
