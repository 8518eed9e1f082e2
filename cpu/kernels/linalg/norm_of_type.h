/* The norms of blocks of a float type T, by the rule of cl/common/norm.h. Squares are summed in the
 * lanes of several vectors, so a norm is within NORM_BLOCK / (4 x lanes) x epsilon / 4. */
#include "cpu/kernels/linalg/norm.h"

#include "cpu/kernels/linalg/lanes.h"
#include "src/core/common.h"

enum { SUMS = 4, PREFETCH_BYTES = 2 * KIB };

INLINE T sum_squares(const char *values, int64_t bytes, bool scaled, T scale) {
    vector sums[SUMS] = {0};
    int64_t done = 0;
    while (done + SUMS * VECTOR_BYTES <= bytes) {
        UNROLLED for (int i = 0; i < SUMS; i++, done += VECTOR_BYTES) {
            if (i * VECTOR_BYTES % CACHE_LINE_BYTES == 0)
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

static T scaled_norm(const char *values, int64_t bytes, T scale) {
    return TRAIT(MATHS)(sqrt)(sum_squares(values, bytes, true, scale)) / scale;
}

static void blocks(const norm_rows *rows, const void *input, void *output, int64_t begin,
                   int64_t end) {
    const T *row = (const T *)input + rows->offset + begin / rows->row_blocks * rows->row_step;
    int64_t start = begin % rows->row_blocks * NORM_BLOCK;
    for (int64_t block = begin; block < end; block++, start += NORM_BLOCK) {
        if (start >= rows->length) {
            start = 0;
            row += rows->row_step;
        }
        const char *values = (const char *)(row + start);
        int64_t bytes = min64(rows->length - start, NORM_BLOCK) * (int64_t)sizeof(T);
        T sum = sum_squares(values, bytes, false, 1);
        ((T *)output)[rows->result_offset + block] =
            sum < TRAIT(SAFE_SUM) ? scaled_norm(values, bytes, TRAIT(SCALE_UP))
            : sum == INFINITY     ? scaled_norm(values, bytes, TRAIT(SCALE_DOWN))
                                  : TRAIT(MATHS)(sqrt)(sum);
    }
}

const norm_kernels JOIN(JOIN(TYPED(norm), _), ISA) = {blocks};
