/* Comparisons of 32- and 64-bit values. AVX2 has no mask registers, and the compiler narrows each
 * lane of a result to a byte in over twice the steps that saturating packs take. */
#include "cpu/kernels/fused.h"
#include "cpu/kernels/simd.h"

#if VECTOR_BYTES == 32

#define REAL_TYPES_ONLY
#define TEMPLATE "cl/common/scalar.h"
#include "src/core/each_type.h"

/* 32 truths from the masks of as many values of `size` bytes. */
INLINE __m256i narrow_masks(const __m256i *masks, int size) {
    __m256i words[4];
    for (ptrdiff_t i = 0; i < 4; i++)
        words[i] = size == 4 ? masks[i] : _mm256_packs_epi32(masks[2 * i], masks[2 * i + 1]);
    __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(words[0], words[1]),
                                       _mm256_packs_epi32(words[2], words[3]));
    /* The packs work within each half of a vector. */
    bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    if (size == 8)
        bytes =
            _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                           0, 1, 4, 5, 2, 3, 6, 7, 8, 9, 12, 13, 10, 11, 14, 15)));
    return _mm256_abs_epi8(bytes);
}

#define LOOP(name, type, operand, mask, ...)                                          \
    static void name##_loop_##type(int64_t count, void *out, const void *first,       \
                                   const void *second, const void *third) {           \
        const type *a = first, *b = operand;                                          \
        int64_t done = 0;                                                             \
        for (; done + VECTOR_BYTES <= count; done += VECTOR_BYTES) {                  \
            __m256i masks[sizeof(type)];                                              \
            _Pragma("GCC unroll 8") for (int64_t i = 0; i < (int)sizeof(type); i++) { \
                vector_##type x = load_##type(a + done + i * LANES(type)),            \
                              y = load_##type(b + done + i * LANES(type));            \
                masks[i] = (__m256i)(mask);                                           \
                (void)y;                                                              \
            }                                                                         \
            store_u8((u8 *)out + done, (vector_u8)narrow_masks(masks, sizeof(type))); \
        }                                                                             \
        for (; done < count; done++) ((u8 *)out)[done] = name##_##type(__VA_ARGS__);  \
        (void)second, (void)third;                                                    \
    }
#define BINARY(name, type, mask) LOOP(name, type, second, mask, a[done], b[done])
#define UNARY(name, type, mask) LOOP(name, type, first, mask, a[done])

/* clang-format off */
#define RELATIONS(type) \
    BINARY(equal, type, x == y) BINARY(not_equal, type, x != y) BINARY(less, type, x < y) \
    BINARY(less_equal, type, x <= y) BINARY(greater, type, x > y) BINARY(greater_equal, type, x >= y)
#define CLASSES(type, word) \
    UNARY(isnan, type, x != y) UNARY(signbit, type, (vector_##word)x < 0) \
    UNARY(isinf, type, (vector_##type)((vector_##word)x & HIGHEST_##word) == INFINITY) \
    UNARY(isfinite, type, (vector_##type)((vector_##word)x & HIGHEST_##word) < INFINITY)
#define COMPARISONS \
    RELATIONS(i32) RELATIONS(i64) RELATIONS(f32) RELATIONS(f64) CLASSES(f32, i32) CLASSES(f64, i64)
/* clang-format on */

COMPARISONS
#undef LOOP
#define LOOP(name, type, ...) {OP_##name, DTYPE_##type, 0, name##_loop_##type},
#else
#define COMPARISONS
#endif

static const map_entry entries[] = {COMPARISONS{0}};

const map_list ISA_SYMBOL(vector_comparisons) = {entries};
