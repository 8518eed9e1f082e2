/* Reduces short spans. Each is dealt round a fixed number of accumulators, with the identity in the
 * places past its end, so most take no branch on their length and every processor gives the same
 * bits. */
#include "cpu/kernels/sort/segment_kernels.h"

#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

/* From here on the row kernels, which have more accumulators, repay their branches. */
enum { LONG_SPAN_BYTES = 512 };

#define FOLD(op, type)                                                                        \
    static void op##_spans_##type(void *results, const void *values, const span *spans,       \
                                  int64_t count, fold_kernel fold_rows) {                     \
        for (type *result = results; count > 0; count--, spans++, result++) {                 \
            const type *next = (const type *)values + span_start(*spans);                     \
            int left = (int)span_length(*spans);                                              \
            if (left * sizeof(type) >= LONG_SPAN_BYTES) {                                     \
                fold_rows(1, left, result, next);                                             \
                continue;                                                                     \
            }                                                                                 \
            type totals[FOLDED_AT_ONCE];                                                      \
            EACH_LANE(FOLDED_AT_ONCE) totals[i] = TAKE(op, type);                             \
            while ((left -= FOLDED_AT_ONCE) > 0) {                                            \
                next += FOLDED_AT_ONCE;                                                       \
                EACH_LANE(FOLDED_AT_ONCE) totals[i] = op##_##type(totals[i], TAKE(op, type)); \
            }                                                                                 \
            _Pragma("GCC unroll 4") for (int half = FOLDED_AT_ONCE / 2; half > 0; half /= 2)  \
                EACH_LANE(half) totals[i] = op##_##type(totals[i], totals[half + i]);         \
            *result = totals[0];                                                              \
        }                                                                                     \
    }
#define TAKE(op, type) where_##type(i < left, next[i], op##_identity_##type())
#define EACH_LANE(lanes) _Pragma("omp simd") for (int i = 0; i < (lanes); i++)

EACH_FOLD(FOLD)
#undef FOLD

#define FOLD(op, type) [FOLD_##op][DTYPE_##type] = op##_spans_##type,
const span_fold_list ISA_SYMBOL(sort_span_folds) = {{EACH_FOLD(FOLD)}};
