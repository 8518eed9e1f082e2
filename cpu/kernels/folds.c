/* Reduces the rows or the columns of a matrix. A row is dealt round a fixed number of accumulators,
 * which are then combined pairwise. That number depends on the row's length and not on the
 * instruction set, so every processor gives the same bits. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"
#include "src/core/common.h"

#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

/* Four of the widest vectors hide the latency of an addition. */
enum { WIDE_BYTES = 256, NARROW_BYTES = 64, SHORT_ROW = 12 };

/* From here on, the accumulators take the four quarters of a row, which keeps more of the
 * hardware's prefetchers busy. Measured on Zen 3. */
enum { STREAMED_ROW_BYTES = 12288 };

/* Rows are often read in place, from memory. Asking for the next tile early helped on Zen 5, but
 * on Zen 3, which has AVX2, the hardware alone was a fifth faster. */
enum { FOLD_PREFETCH_BYTES = 16384 };
INLINE void prefetch_ahead(const void *place) {
    if (VECTOR_BYTES == 64) __builtin_prefetch((const char *)place + FOLD_PREFETCH_BYTES);
}

#define EACH_LANE(lanes) _Pragma("omp simd") for (int64_t i = 0; i < (int64_t)(lanes); i++)

/* The floats' own rules would branch on the data in a row's last steps. A comparison that picks b
 * when it is unordered is one instruction, and a word of ones is a NaN. */
#define EXTREMES(type, word, op, skipping_op, beats)                                        \
    INLINE type join_##op##_##type(type a, type b) {                                        \
        return from_bits_##type(to_bits_##type(a beats b ? a : b) | -(word)(a != a));       \
    }                                                                                       \
    INLINE type join_##skipping_op##_##type(type a, type b) {                               \
        word picked = to_bits_##type(a beats b ? a : b);                                    \
        return from_bits_##type(picked ^ ((picked ^ to_bits_##type(a)) & -(word)(b != b))); \
    }
#define SAME_RULE(op, type) \
    INLINE type join_##op##_##type(type a, type b) { return op##_##type(a, b); }
#define INTEGER_EXTREMES(type) SAME_RULE(minimum, type) SAME_RULE(maximum, type)

/* clang-format off */
/* NOLINTBEGIN(misc-redundant-expression) */
EXTREMES(f32, u32, minimum, fmin, <) EXTREMES(f32, u32, maximum, fmax, >)
EXTREMES(f64, u64, minimum, fmin, <) EXTREMES(f64, u64, maximum, fmax, >)
/* NOLINTEND(misc-redundant-expression) */
EACH_INTEGER_TYPE(INTEGER_EXTREMES) EACH_SUMMED_TYPE(SAME_RULE, add) EACH_SUMMED_TYPE(SAME_RULE, mul)
/* clang-format on */

#define DEAL(join, type, name, bytes)                                                         \
    static inline type name(const type *row, int64_t count) {                                 \
        enum {                                                                                \
            WIDTH = (bytes) / sizeof(type),                                                   \
            LINE = NARROW_BYTES / sizeof(type),                                               \
            PARTS = WIDTH / LINE                                                              \
        };                                                                                    \
        type sums[WIDTH];                                                                     \
        const int64_t done = count - count % WIDTH;                                           \
        const bool apart = PARTS > 1 && count * sizeof(type) >= STREAMED_ROW_BYTES;           \
        const int64_t gap = apart ? done / PARTS : LINE, step = apart ? LINE : WIDTH,         \
                      end = apart ? gap : done;                                               \
        for (int64_t part = 0; part < PARTS; part++)                                          \
            for (int at = 0; at < NARROW_BYTES; at += VECTOR_BYTES)                           \
                store_u8((char *)&sums[part * LINE] + at,                                     \
                         load_u8((const char *)&row[part * gap] + at));                       \
        for (int64_t at = step; at < end; at += step) {                                       \
            _Pragma("GCC unroll 4") for (int64_t part = 0; part < PARTS; part++) {            \
                const type *next = row + at + part * gap;                                     \
                prefetch_ahead(next);                                                         \
                EACH_LANE(LINE) sums[part * LINE + i] = join(sums[part * LINE + i], next[i]); \
            }                                                                                 \
        }                                                                                     \
        if (done < count) {                                                                   \
            const type *last = row + count - WIDTH;                                           \
            int fresh = (int)(done + WIDTH - count);                                          \
            _Pragma("omp simd") for (int i = 0; i < WIDTH; i++) {                             \
                type combined = join(sums[i], last[i]);                                       \
                sums[i] = i >= fresh ? combined : sums[i];                                    \
            }                                                                                 \
        }                                                                                     \
        _Pragma("GCC unroll 8") for (int half = WIDTH / 2; half > 0; half /= 2) {             \
            EACH_LANE(half) sums[i] = join(sums[i], sums[half + i]);                          \
        }                                                                                     \
        return sums[0];                                                                       \
    }

/* A row from each quarter at a time, which `inner` joins as the type `between`. */
#define DOWN(name, from, between, inner, type, op)                                 \
    static void name(int64_t rows, int64_t columns, void *out, const void *values, \
                     int64_t pitch) {                                              \
        type *totals = out;                                                        \
        const from *row = values;                                                  \
        EACH_LANE(columns) totals[i] = op##_identity_##type();                     \
        const int64_t gap = rows / 4 * pitch;                                      \
        for (; rows >= 4; rows -= 4, row += pitch) EACH_LANE(columns) {            \
                between upper = inner(row[i], row[gap + i]),                       \
                        lower = inner(row[2 * gap + i], row[3 * gap + i]);         \
                totals[i] = join_##op##_##type(totals[i], inner(upper, lower));    \
            }                                                                      \
        for (row += 3 * gap; rows > 0; rows--, row += pitch)                       \
            EACH_LANE(columns) totals[i] = join_##op##_##type(totals[i], row[i]);  \
    }

#define FOLD(op, type)                                                                           \
    DEAL(join_##op##_##type, type, op##_wide_##type, WIDE_BYTES)                                 \
    DEAL(join_##op##_##type, type, op##_narrow_##type, NARROW_BYTES)                             \
    DOWN(op##_columns_##type, type, type, join_##op##_##type, type, op)                          \
    static void op##_rows_##type(int64_t rows, int64_t columns, void *out, const void *values) { \
        type *results = out;                                                                     \
        const type *row = values;                                                                \
        int64_t bytes = columns * (int64_t)sizeof(type);                                         \
        for (int64_t index = 0; index < rows; index++, row += columns) {                         \
            type total = op##_identity_##type();                                                 \
            if (bytes >= 2 * (int64_t)WIDE_BYTES)                                                \
                total = join_##op##_##type(total, op##_wide_##type(row, columns));               \
            else if (bytes >= NARROW_BYTES && columns >= SHORT_ROW)                              \
                total = join_##op##_##type(total, op##_narrow_##type(row, columns));             \
            else                                                                                 \
                for (int64_t i = 0; i < columns; i++) total = join_##op##_##type(total, row[i]); \
            results[index] = total;                                                              \
        }                                                                                        \
    }

/* Each lane of the unsigned type `pair` holds two values, which are biased to be unsigned. The sum
 * of the lanes and that of their upper halves give the sum of the lower halves. */
#define WIDENING(type, pair, between)                                                           \
    DOWN(sum_columns_##type, type, between, add_##between, i64, add)                            \
    INLINE u64 sum_vectors_##type(const type *values, int64_t count) {                          \
        const pair bias = (pair)(UNSIGNED_##type)LOWEST_##type;                                 \
        vector_##pair whole = {0}, upper = {0};                                                 \
        _Pragma("GCC unroll 2") for (int64_t i = 0; i < count; i += LANES(type)) {              \
            prefetch_ahead(&values[i]);                                                         \
            vector_##pair both = load_##pair(values + i) ^ (pair)(bias << BITS_##type | bias);  \
            whole += both;                                                                      \
            upper += both >> BITS_##type;                                                       \
        }                                                                                       \
        whole += upper - (upper << BITS_##type);                                                \
        u64 total = 0;                                                                          \
        for (int i = 0; i < LANES(pair); i++) total += whole[i];                                \
        return total - (u64)count * bias;                                                       \
    }                                                                                           \
    static void sum_rows_##type(int64_t rows, int64_t columns, void *out, const void *values) { \
        const int64_t most = BITS_##type == 8 ? 128 * LANES(type) : 1 << 16,                    \
                      vectored = columns - columns % LANES(type);                               \
        const type *row = values;                                                               \
        for (int64_t index = 0; index < rows; index++, row += columns) {                        \
            u64 total = 0;                                                                      \
            for (int64_t done = 0; done < vectored; done += most)                               \
                total += sum_vectors_##type(row + done, min64(most, vectored - done));          \
            between rest = 0;                                                                   \
            for (int i = 0; i < columns % LANES(type); i++)                                     \
                rest = add_##between(rest, row[vectored + i]);                                  \
            ((u64 *)out)[index] = total + (u64)(i64)rest;                                       \
        }                                                                                       \
    }

/* clang-format off */
#define EACH_WIDENED_TYPE(X) \
    X(i8, u16, i16) X(u8, u16, i16) X(i16, u32, i32) X(u16, u32, i32) X(i32, u64, i64) X(u32, u64, i64)
#define EVERY_FOLD(X) EACH_FOLD(X) X(fmin, f32) X(fmin, f64) X(fmax, f32) X(fmax, f64)

EVERY_FOLD(FOLD)
EACH_WIDENED_TYPE(WIDENING)

#define ROWS(op, type) [FOLD_##op][DTYPE_##type] = op##_rows_##type,
#define COLUMNS(op, type) [FOLD_##op][DTYPE_##type] = op##_columns_##type,
#define SUM_ROWS(type, ...) [FOLD_widening][DTYPE_##type] = sum_rows_##type,
#define SUM_COLUMNS(type, ...) [FOLD_widening][DTYPE_##type] = sum_columns_##type,
const fold_kernels ISA_SYMBOL(fold_table) = {
    {EVERY_FOLD(ROWS) EACH_WIDENED_TYPE(SUM_ROWS)},
    {EVERY_FOLD(COLUMNS) EACH_WIDENED_TYPE(SUM_COLUMNS)},
};
/* clang-format on */
