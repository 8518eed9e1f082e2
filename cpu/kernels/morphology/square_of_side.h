/* Template: a band of medians of SIDE x SIDE windows, a vector's column at a time. It undefines
 * SIDE. */
#include "cl/common/median_square.h"

INLINE const char *SQUARE(load_rows)(const median_band *job, const char *keys, VALUE *upper,
                                     VALUE *lower) {
    EACH_OF(i, SIDE) {
        upper[i] = TYPED(load)(keys + i * job->step);
        lower[i] = TYPED(load)(keys + job->pitch + i * job->step);
    }
    return keys + 2 * job->pitch;
}

static void SQUARE(square)(const median_band *given) {
    const median_band job = *given;
    for (int64_t next = 0; next < job.bytes; next += VECTOR_BYTES) {
        int64_t at = min64(next, job.bytes - VECTOR_BYTES);
        const char *keys = job.keys + at;
        SQUARE(column) column;
        VALUE upper[SIDE], lower[SIDE], medians[2];
        EACH_OF(step, SIDE / 2) {
            keys = SQUARE(load_rows)(&job, keys, upper, lower);
            SQUARE(start)(&column, step, upper, lower);
        }
        for (int64_t y = 0; y < job.rows; y += 2) {
            keys = SQUARE(load_rows)(&job, keys, upper, lower);
            SQUARE(advance)(&column, upper, lower, medians);
            EACH_OF(i, 2)
            TYPED(store_decoded)
            (job.pixels + (y + i) * job.pixel_pitch + at, medians[i], &job.rule);
        }
    }
}

#undef SIDE
