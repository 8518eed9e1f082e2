/* Transposes in registers. A strip is one or two square blocks side by side, each with rows of 16
 * bytes, within which every instruction set shuffles in one step. */
#ifndef CPU_KERNELS_TRANSPOSE_H
#define CPU_KERNELS_TRANSPOSE_H

#include "cpu/kernels/simd.h"

#define BLOCK_BYTES 16
#ifdef __AVX2__
#define STRIP_BYTES 32
#else
#define STRIP_BYTES 16
#endif
typedef u8 strip_row __attribute__((vector_size(STRIP_BYTES)));

/* Interleaves one half of each block of `a` with the same half of `b`. */
#define ZIP_BYTE(i, size, half)                                                                  \
    ((i) / (size) % 2 * STRIP_BYTES + (i) / BLOCK_BYTES * BLOCK_BYTES + (half)*BLOCK_BYTES / 2 + \
     (i) % BLOCK_BYTES / (2 * (size)) * (size) + (i) % (size))
#define ZIP_4(i, ...)                                                                         \
    ZIP_BYTE(i, __VA_ARGS__), ZIP_BYTE((i) + 1, __VA_ARGS__), ZIP_BYTE((i) + 2, __VA_ARGS__), \
        ZIP_BYTE((i) + 3, __VA_ARGS__)
#define ZIP_16(i, ...)                                                               \
    ZIP_4(i, __VA_ARGS__), ZIP_4((i) + 4, __VA_ARGS__), ZIP_4((i) + 8, __VA_ARGS__), \
        ZIP_4((i) + 12, __VA_ARGS__)
#define ZIP_32(i, ...) ZIP_16(i, __VA_ARGS__), ZIP_16((i) + 16, __VA_ARGS__)
#define ZIP(a, b, size, half) __builtin_shufflevector(a, b, JOIN(ZIP_, STRIP_BYTES)(0, size, half))
#define ZIP_ANY(a, b, size, half)       \
    ((size) == 1   ? ZIP(a, b, 1, half) \
     : (size) == 2 ? ZIP(a, b, 2, half) \
     : (size) == 4 ? ZIP(a, b, 4, half) \
                   : ZIP(a, b, 8, half))

INLINE strip_row load_blocks(const char *source, int64_t next_block) {
#if STRIP_BYTES == 32
    return (strip_row)_mm256_loadu2_m128i((const __m128i_u *)(source + next_block),
                                          (const __m128i_u *)source);
#else
    (void)next_block;
    return load_u8(source);
#endif
}

/* Interleaving the first half of the rows with the second, log2(side) times, is a transpose. */
INLINE void transpose_blocks(strip_row *lines, int size) {
    const int side = BLOCK_BYTES / size;
    strip_row zipped[BLOCK_BYTES];
#pragma GCC unroll 4
    for (int reach = 1; reach < side; reach *= 2) {
#pragma GCC unroll 16
        for (int i = 0; i < side; i += 2) {
            zipped[i] = ZIP_ANY(lines[i / 2], lines[(side + i) / 2], size, 0);
            zipped[i + 1] = ZIP_ANY(lines[i / 2], lines[(side + i) / 2], size, 1);
        }
#pragma GCC unroll 16
        for (int i = 0; i < side; i++) lines[i] = zipped[i];
    }
}

INLINE void load_transposed(strip_row *lines, const char *source, int64_t source_column, int size) {
    const int side = BLOCK_BYTES / size;
#pragma GCC unroll 16
    for (int i = 0; i < side; i++)
        lines[i] = load_blocks(source + i * source_column, side * source_column);
    transpose_blocks(lines, size);
}

INLINE void transpose_strip(char *target, int64_t target_row, const char *source,
                            int64_t source_column, int size) {
    strip_row lines[BLOCK_BYTES];
    const int count = BLOCK_BYTES / size;
    load_transposed(lines, source, source_column, size);
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) memcpy(target + i * target_row, &lines[i], STRIP_BYTES);
}

#endif
