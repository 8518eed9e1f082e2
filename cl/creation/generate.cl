/* Ranges and random numbers of type T. An item makes WIDTH neighbouring elements, which for random
 * numbers are one Philox block of WORDs, and stores them as one vector. The host defines one of
 * RANGE, UNIFORM, NORMAL and INTEGERS. */
#include "cl/common/philox.h"
#include "cl/common/random.h"
#include "cl/common/range.h"

#define EACH_LANE _Pragma("unroll") for (int lane = 0; lane < WIDTH; lane++)

#if defined(RANGE) && T_IS_FLOAT

typedef TYPED(range) rule;

INLINE void make(const rule *range, i64 item, T *values) {
    EACH_LANE values[lane] =
        TYPED(range_value)(range, (T)(item * WIDTH + lane - range->anchor_index));
}

#elif defined(RANGE)

typedef integer_range rule;

INLINE void make(const rule *range, i64 item, T *values) {
    EACH_LANE values[lane] = (T)integer_range_value(range, item * WIDTH + lane);
}

#else

typedef random_draw rule;

INLINE void make(const rule *draw, i64 item, T *values) {
    u64 block = item, pairs[2];
    WORD words[WIDTH];
    philox(draw->seed, draw->stream, &block, &pairs);
    EACH_LANE words[lane] = (WORD)(WIDTH == 2 ? pairs[lane % 2] : pairs[lane / 2] >> lane % 2 * 32);
#if defined(UNIFORM)
    EACH_LANE values[lane] = TYPED(uniform)(words[lane]);
#elif defined(NORMAL)
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane += 2) {
        T radius = sqrt(-2 * log(TYPED(normal_unit)(words[lane])));
        T angle = TYPED(normal_angle)(words[lane + 1]);
        values[lane] = radius * cos(angle);
        values[lane + 1] = radius * sin(angle);
    }
#else
    EACH_LANE {
        for (u64 attempt = 1; JOIN(is_refused_, WORD)(draw, words[lane]); attempt++) {
            block = retry_block(item * WIDTH + lane, attempt);
            philox(draw->seed, draw->stream, &block, &pairs);
            words[lane] = (WORD)pairs[0];
        }
        values[lane] = (T)JOIN(integer_from_, WORD)(draw, words[lane]);
    }
#endif
}

#endif

__kernel void generate(__global T *out, i64 offset, i64 count, rule parameters) {
    i64 item = get_global_id(0), left = count - item * WIDTH;
    if (left <= 0) return;
    T values[WIDTH];
    make(&parameters, item, values);
    out += offset + item * WIDTH;
    if (left >= WIDTH)
        JOIN(vstore, WIDTH)(JOIN(vload, WIDTH)(0, values), 0, out);
    else
        EACH_LANE if (lane < left) out[lane] = values[lane];
}
