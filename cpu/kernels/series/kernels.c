/* A scan goes four or eight elements at a time: their own prefixes do not wait for the running
 * total, so one step for each group is on the critical path. Sums of values of one sign stay
 * monotonic. A recurrence is evaluated exactly as it is written, with each product and sum rounded.
 */
#include "cpu/kernels/series/kernels.h"
#include "cpu/kernels/simd.h"

#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

#define SCAN_LINE(op, type)                                                                     \
    INLINE void op##_scan_line_##type(type *out, const type *in, int64_t count, int64_t step) { \
        type total = out[0] = in[0];                                                            \
        int64_t i = 1;                                                                          \
        for (; i + 4 <= count; i += 4) {                                                        \
            type first = in[i * step], second = op##_##type(first, in[(i + 1) * step]);         \
            type third = op##_##type(second, in[(i + 2) * step]),                               \
                 fourth = op##_##type(third, in[(i + 3) * step]);                               \
            out[i * step] = op##_##type(total, first);                                          \
            out[(i + 1) * step] = op##_##type(total, second);                                   \
            out[(i + 2) * step] = op##_##type(total, third);                                    \
            out[(i + 3) * step] = total = op##_##type(total, fourth);                           \
        }                                                                                       \
        for (; i < count; i++) out[i * step] = total = op##_##type(total, in[i * step]);        \
    }

typedef f32 four_f32 __attribute__((vector_size(16)));

/* A vector's prefixes, in the direction of the scan. The fourth is that of the two pairs. */
#define PICK(x, other, ...) __builtin_shufflevector(x, other, __VA_ARGS__)
#define FOUR_LINE(op, sign)                                                                      \
    INLINE four_f32 op##_prefixes(const f32 *in, int64_t i, int64_t step) {                      \
        const four_f32 none = op##_identity_f32() - (four_f32){0};                               \
        four_f32 x;                                                                              \
        memcpy(&x, in + (step > 0 ? i : -i - 3), sizeof x);                                      \
        x = x sign(step > 0 ? PICK(x, none, 4, 0, 4, 2) : PICK(x, none, 1, 4, 3, 4));            \
        return x sign(step > 0 ? PICK(x, none, 4, 4, 1, 1) : PICK(x, none, 2, 2, 4, 4));         \
    }                                                                                            \
    INLINE void op##_scan_line_f32(f32 *out, const f32 *in, int64_t count, int64_t step) {       \
        four_f32 total = op##_identity_f32() - (four_f32){0};                                    \
        int64_t i = 0;                                                                           \
        for (; i + 8 <= count; i += 8) {                                                         \
            four_f32 near = op##_prefixes(in, i, step),                                          \
                     far = last_of(near, step) sign op##_prefixes(in, i + 4, step);              \
            store_four(out, i, step, total sign near);                                           \
            store_four(out, i + 4, step, total sign far);                                        \
            total = total sign last_of(far, step);                                               \
        }                                                                                        \
        for (f32 rest = total[0]; i < count; i++) out[i * step] = rest = rest sign in[i * step]; \
    }

INLINE four_f32 last_of(four_f32 x, int64_t step) {
    return step > 0 ? PICK(x, x, 3, 3, 3, 3) : PICK(x, x, 0, 0, 0, 0);
}

INLINE void store_four(f32 *out, int64_t i, int64_t step, four_f32 x) {
    memcpy(out + (step > 0 ? i : -i - 3), &x, sizeof x);
}

/* A comparison that ignores NaN is one instruction, where the scalar rule would branch on the data.
 */
#define BEATS_minimum <
#define BEATS_maximum >
#define EXTREME_LINE(op, type)                                                                  \
    INLINE void op##_scan_line_##type(type *out, const type *in, int64_t count, int64_t step) { \
        type best = in[0];                                                                      \
        int64_t nan = count;                                                                    \
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++) {                           \
            type x = in[i * step];                                                              \
            if (__builtin_expect(isnan_##type(x), 0)) {                                         \
                nan = i;                                                                        \
                break;                                                                          \
            }                                                                                   \
            best = best BEATS_##op x ? best : x;                                                \
            out[i * step] = best;                                                               \
        }                                                                                       \
        for (int64_t i = nan; i < count; i++) out[i * step] = in[nan * step];                   \
    }

#define SCAN(op, type)                                                                     \
    static void op##_scan_##type(const line_tile *tile, const void *values, bool reversed, \
                                 const void *carries) {                                    \
        const int64_t count = tile->columns, pitch = tile->pitch, rows = tile->rows;       \
        for (int64_t row = 0; row < rows; row++) {                                         \
            type *out = (type *)tile->result + row * pitch;                                \
            const type *in = (const type *)values + row * pitch;                           \
            if (reversed)                                                                  \
                op##_scan_line_##type(out + count - 1, in + count - 1, count, -1);         \
            else                                                                           \
                op##_scan_line_##type(out, in, count, 1);                                  \
            if (!carries) continue;                                                        \
            const type carry = ((const type *)carries)[row];                               \
            _Pragma("omp simd") for (int64_t i = 0; i < count; i++) out[i] =               \
                op##_##type(carry, out[i]);                                                \
        }                                                                                  \
    }

#define RECURRENCE(unused, type)                                                            \
    INLINE void recur_rows_##type(type *out, const type *a, const type *b, type *state,     \
                                  int64_t columns, int rows) {                              \
        type h[INTERLEAVED_LINES];                                                          \
        for (int row = 0; row < rows; row++) h[row] = state[row];                           \
        for (int64_t i = 0; i < columns; i++) {                                             \
            _Pragma("GCC unroll 4") for (int row = 0; row < rows; row++) {                  \
                int64_t at = row * columns + i;                                             \
                out[at] = h[row] = add_##type(mul_##type(a[at], h[row]), b[at]);            \
            }                                                                               \
        }                                                                                   \
        for (int row = 0; row < rows; row++) state[row] = h[row];                           \
    }                                                                                       \
    static void recur_##type(const line_tile *tile, const void *factors, const void *terms, \
                             bool along_rows, void *state) {                                \
        const int64_t columns = tile->columns;                                              \
        type *h = state;                                                                    \
        for (int64_t row = 0; row < tile->rows; row++) {                                    \
            type *out = (type *)tile->result + row * columns;                               \
            const type *a = (const type *)factors + row * columns,                          \
                       *b = (const type *)terms + row * columns;                            \
            if (!along_rows) {                                                              \
                _Pragma("omp simd") for (int64_t i = 0; i < columns; i++) out[i] = h[i] =   \
                    add_##type(mul_##type(a[i], h[i]), b[i]);                               \
            } else if (row + INTERLEAVED_LINES <= tile->rows) {                             \
                recur_rows_##type(out, a, b, h + row, columns, INTERLEAVED_LINES);          \
                row += INTERLEAVED_LINES - 1;                                               \
            } else {                                                                        \
                recur_rows_##type(out, a, b, h + row, columns, 1);                          \
            }                                                                               \
        }                                                                                   \
    }

#define SPREAD(type)                                                                 \
    static void spread_##type(const line_tile *tile, const void *values) {           \
        const int64_t rows = tile->rows, columns = tile->columns;                    \
        char *out = tile->result;                                                    \
        for (int64_t row = 0; row < rows; row++, out += columns * sizeof(type)) {    \
            type value;                                                              \
            memcpy(&value, (const char *)values + row * sizeof value, sizeof value); \
            for (int64_t i = 0; i < columns; i++)                                    \
                memcpy(out + i * sizeof value, &value, sizeof value);                \
        }                                                                            \
    }

#define EACH_RESULT _Pragma("omp simd") for (int64_t i = 0; i < count; i++)
#define WINDOWS(type)                                                                         \
    INLINE void merge_##type(int64_t count, const window_state *joined, const type *x,        \
                             const window_state *shorter, int64_t shift, int long_parts) {    \
        const type *m = (type *)shorter->first, *q = (type *)shorter->squares;                \
        type *means = (type *)joined->first, *squares = (type *)joined->squares;              \
        const type share = (type)(joined->length - shorter->length) / (type)joined->length,   \
                   weight = share * (type)shorter->length;                                    \
        EACH_RESULT {                                                                         \
            type gap = x[i + shift] - x[i];                                                   \
            if (long_parts > 0) gap += long_parts > 1 ? m[i + shift] - m[i] : -m[i];          \
            type mean = gap * share, spread = gap * gap * weight;                             \
            if (long_parts > 0) spread += long_parts > 1 ? q[i] + q[i + shift] : q[i];        \
            means[i] = long_parts > 0 ? m[i] + mean : mean;                                   \
            squares[i] = spread;                                                              \
        }                                                                                     \
    }                                                                                         \
    static void moments_##type(int64_t count, const window_state *joined, const void *values, \
                               const window_state *shorter, int64_t shift) {                  \
        if (shorter->length == 1)                                                             \
            merge_##type(count, joined, values, shorter, shift, 0);                           \
        else if (joined->length == shorter->length + 1)                                       \
            merge_##type(count, joined, values, shorter, shift, 1);                           \
        else                                                                                  \
            merge_##type(count, joined, values, shorter, shift, 2);                           \
    }                                                                                         \
    static void statistic_##type(int64_t count, const window_state *windows, bool disperses,  \
                                 double divisor) {                                            \
        type *out = (type *)windows->first;                                                   \
        const type *squares = (type *)windows->squares;                                       \
        /* The product is NaN for a window with an infinity. */                               \
        if (disperses)                                                                        \
            EACH_RESULT out[i] = squares[i] / (type)divisor + 0 * out[i];                     \
        else                                                                                  \
            EACH_RESULT out[i] /= (type)divisor;                                              \
    }

/* clang-format off */
WINDOWS(f32) WINDOWS(f64)
SCAN_LINE(add, i64) SCAN_LINE(add, u64) SCAN_LINE(add, f64) SCAN_LINE(add, c64) SCAN_LINE(add, c128)
SCAN_LINE(mul, i64) SCAN_LINE(mul, u64) SCAN_LINE(mul, f64) SCAN_LINE(mul, c64) SCAN_LINE(mul, c128)
FOUR_LINE(add, +) FOUR_LINE(mul, *)
EACH_ORDERED_TYPE(EXTREME_LINE, minimum)
EACH_ORDERED_TYPE(EXTREME_LINE, maximum)
EACH_FOLD(SCAN)
EACH_SUMMED_TYPE(RECURRENCE, add)
SPREAD(u8) SPREAD(u16) SPREAD(u32) SPREAD(u64) SPREAD(u128)

#undef SCAN
#undef RECURRENCE
#define SCAN(op, type) [FOLD_##op][DTYPE_##type] = op##_scan_##type,
#define RECURRENCE(unused, type) [DTYPE_##type] = recur_##type,
const series_kernels ISA_SYMBOL(series_table) = {
    {EACH_FOLD(SCAN)},
    {EACH_SUMMED_TYPE(RECURRENCE, add)},
    {spread_u8, spread_u16, spread_u32, spread_u64, spread_u128},
    {moments_f32, moments_f64},
    {statistic_f32, statistic_f64},
};
/* clang-format on */
