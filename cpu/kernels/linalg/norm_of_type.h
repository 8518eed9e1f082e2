/* The norms of blocks of a float type T, by the rule of cl/common/norm.h. Squares are summed in the
 * lanes of several vectors, so a norm is within NORM_BLOCK / (4 x lanes) x epsilon / 4. */
#include "cpu/kernels/linalg/norm.h"

#include "cpu/kernels/linalg/lanes.h"
#include "src/core/common.h"

enum {
    SUMS = 4,                 /* keep up with L2 at a latency of 4 */
    PREFETCH_BYTES = 2 * KIB, /* about one memory latency of reading */
    SHORT_ROW = 4             /* is summed sooner than the lanes of a vector are */
};

INLINE T sum_squares(const T *first, int64_t count, bool scaled, T scale) {
    const char *values = (const char *)first;
    const int64_t bytes = count * (int64_t)sizeof(T);
    vector sums[SUMS] = {0};
    int64_t done = 0;
    while (done + SUMS * VECTOR_BYTES <= bytes) {
        UNROLLED for (int i = 0; i < SUMS; i++, done += VECTOR_BYTES) {
            if (i * VECTOR_BYTES % CACHE_LINE == 0)
                __builtin_prefetch(values + done + PREFETCH_BYTES);
            vector next = scaled ? load(values + done) * scale : load(values + done);
            sums[i] = multiply_add(next, next, sums[i]);
        }
    }
    vector total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (; done < bytes; done += VECTOR_BYTES) {
        vector next = load_some(values + done, true, prefix_of(min64(bytes - done, VECTOR_BYTES)));
        if (scaled) next *= scale;
        total = multiply_add(next, next, total);
    }
    return sum_lanes(total);
}

static T scaled_norm(const T *values, int64_t count, T scale) {
    return TRAIT(MATHS)(sqrt)(sum_squares(values, count, true, scale)) / scale;
}

INLINE T norm_from_sum(T sum, const T *values, int64_t count) {
    return sum < TRAIT(SAFE_SUM) ? scaled_norm(values, count, TRAIT(SCALE_UP))
           : sum == INFINITY     ? scaled_norm(values, count, TRAIT(SCALE_DOWN))
                                 : TRAIT(MATHS)(sqrt)(sum);
}

INLINE void short_rows(const T *row, int64_t step, int length, T *results, int64_t count) {
    for (int64_t index = 0; index < count; index++, row += step) {
        T sum = 0;
        UNROLLED for (int i = 0; i < SHORT_ROW; i++) if (i < length) sum += row[i] * row[i];
        results[index] = norm_from_sum(sum, row, length);
    }
}

static void blocks(const norm_rows *rows, const void *input, void *output, int64_t begin,
                   int64_t end) {
    const T *row = (const T *)input + rows->offset + begin / rows->row_blocks * rows->row_step;
    T *results = (T *)output + rows->result_offset;
    if (rows->length <= SHORT_ROW) {
        short_rows(row, rows->row_step, (int)rows->length, results + begin, end - begin);
        return;
    }
    int64_t start = begin % rows->row_blocks * NORM_BLOCK;
    for (int64_t block = begin; block < end; block++, start += NORM_BLOCK) {
        if (start >= rows->length) {
            start = 0;
            row += rows->row_step;
        }
        int64_t count = min64(rows->length - start, NORM_BLOCK);
        results[block] =
            norm_from_sum(sum_squares(row + start, count, false, 1), row + start, count);
    }
}

const norm_kernels JOIN(JOIN(TYPED(norm), _), ISA) = {blocks};
