/* Reduces contiguous rows. A row is dealt round a fixed number of accumulators, which are then
 * combined pairwise. That number depends on the row's length and not on the instruction set, so
 * every processor gives the same bits. */
#include "cpu/kernels/fused.h"
#include <string.h>

#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

/* Four of the widest vectors hide the latency of an addition. */
enum { WIDE_BYTES = 256, NARROW_BYTES = 64, SHORT_ROW = 12 };

/* Rows are often read in place, from memory. Measured on Zen 5. */
enum { FOLD_PREFETCH_BYTES = 8192 };

#define DEAL(op, type, name, bytes)                                                              \
    static inline type name(const type *row, int64_t count) {                                    \
        enum { WIDTH = (bytes) / sizeof(type) };                                                 \
        type sums[WIDTH];                                                                        \
        memcpy(sums, row, sizeof sums);                                                          \
        int64_t done = WIDTH;                                                                    \
        for (; done + WIDTH <= count; done += WIDTH) {                                           \
            _Pragma("GCC unroll 4") for (int part = 0; part < WIDTH;                             \
                                         part += NARROW_BYTES / sizeof(type)) {                  \
                __builtin_prefetch((const char *)&row[done + part] + FOLD_PREFETCH_BYTES);       \
                _Pragma("omp simd") for (int i = 0; i < (int)(NARROW_BYTES / sizeof(type)); i++) \
                    sums[part + i] = op##_##type(sums[part + i], row[done + part + i]);          \
            }                                                                                    \
        }                                                                                        \
        if (done < count) {                                                                      \
            const type *last = row + count - WIDTH;                                              \
            int fresh = (int)(done + WIDTH - count);                                             \
            _Pragma("omp simd") for (int i = 0; i < WIDTH; i++) {                                \
                type combined = op##_##type(sums[i], last[i]);                                   \
                sums[i] = i >= fresh ? combined : sums[i];                                       \
            }                                                                                    \
        }                                                                                        \
        _Pragma("GCC unroll 8") for (int half = WIDTH / 2; half > 0; half /= 2) {                \
            _Pragma("omp simd") for (int i = 0; i < half; i++) sums[i] =                         \
                op##_##type(sums[i], sums[half + i]);                                            \
        }                                                                                        \
        return sums[0];                                                                          \
    }

#define FOLD(op, type)                                                                           \
    DEAL(op, type, op##_wide_##type, WIDE_BYTES)                                                 \
    DEAL(op, type, op##_narrow_##type, NARROW_BYTES)                                             \
    static void op##_rows_##type(int64_t rows, int64_t columns, void *out, const void *values) { \
        type *results = out;                                                                     \
        const type *row = values;                                                                \
        int64_t bytes = columns * (int64_t)sizeof(type);                                         \
        for (int64_t index = 0; index < rows; index++, row += columns) {                         \
            type total = op##_identity_##type();                                                 \
            if (bytes >= 2 * (int64_t)WIDE_BYTES)                                                \
                total = op##_##type(total, op##_wide_##type(row, columns));                      \
            else if (bytes >= NARROW_BYTES && columns >= SHORT_ROW)                              \
                total = op##_##type(total, op##_narrow_##type(row, columns));                    \
            else                                                                                 \
                for (int64_t i = 0; i < columns; i++) total = op##_##type(total, row[i]);        \
            results[index] = total;                                                              \
        }                                                                                        \
    }

EACH_FOLD(FOLD)
#undef FOLD

#define FOLD(op, type) [FOLD_##op][DTYPE_##type] = op##_rows_##type,
const fold_kernels ISA_SYMBOL(fold_table) = {{EACH_FOLD(FOLD)}};
