/* Pixels of up to four bytes, one in each 32-bit lane. A segment is 16 bytes of a vector, within
 * which every instruction set but the first of x86-64 shuffles bytes in one step. */
#ifndef CPU_KERNELS_WARP_BYTES_H
#define CPU_KERNELS_WARP_BYTES_H

#include "cpu/kernels/simd.h"
#include "cpu/kernels/warp/kernels.h"

enum { WORDS = LANES(u32), SEGMENTS = VECTOR_BYTES / SEGMENT_BYTES };

/* rule(i, ...) for each segment of a vector, and for each word. */
#if VECTOR_BYTES == 16
#define EACH_SEGMENT(rule, ...) rule(0, __VA_ARGS__)
#elif VECTOR_BYTES == 32
#define EACH_SEGMENT(rule, ...) rule(0, __VA_ARGS__), rule(1, __VA_ARGS__)
#else
#define EACH_SEGMENT(rule, ...) \
    rule(0, __VA_ARGS__), rule(1, __VA_ARGS__), rule(2, __VA_ARGS__), rule(3, __VA_ARGS__)
#endif
#define WORDS_OF(i, rule, ...)                                                                  \
    rule(4 * (i), __VA_ARGS__), rule(4 * (i) + 1, __VA_ARGS__), rule(4 * (i) + 2, __VA_ARGS__), \
        rule(4 * (i) + 3, __VA_ARGS__)
#define EACH_WORD(...) EACH_SEGMENT(WORDS_OF, __VA_ARGS__)

#ifdef __x86_64__
#define INTEGERS(vector) ((__typeof__(X86(set1_epi8)(0)))(vector))
#endif

typedef u32 segment __attribute__((vector_size(SEGMENT_BYTES)));

INLINE segment load_segment(const void *bytes) {
    segment words;
    memcpy(&words, bytes, sizeof words);
    return words;
}

#define SAME_WORD(i, unused) (i)
#if VECTOR_BYTES == 64
typedef u32 segment_pair __attribute__((vector_size(2 * SEGMENT_BYTES)));
#define FROM_PAIRS(first, second) \
    __builtin_shufflevector((segment_pair)(first), (segment_pair)(second), EACH_WORD(SAME_WORD, 0))
#else
#define FROM_PAIRS(first, second) (first)
#endif

INLINE vector_u8 repeat_segment(const u8 *bytes) {
#if VECTOR_BYTES == 16
    return load_u8(bytes);
#else
    __m256i pair = _mm256_broadcastsi128_si256((__m128i)load_segment(bytes));
    return (vector_u8)FROM_PAIRS(pair, pair);
#endif
}

#define SEGMENT_PAIR(i)                                             \
    _mm256_set_m128i((__m128i)load_segment(row + sources[(i) + 1]), \
                     (__m128i)load_segment(row + sources[i]))
INLINE vector_u32 load_segments(const char *row, const int64_t *sources) {
#if VECTOR_BYTES == 16
    return load_u32(row + sources[0]);
#else
    return (vector_u32)FROM_PAIRS(SEGMENT_PAIR(0), SEGMENT_PAIR(2));
#endif
}

/* `targets` count in `size` bytes. */
INLINE void store_segments(vector_u32 values, void *row, const i32 *targets, int64_t size) {
#define PART(i, unused) \
    __builtin_shufflevector(values, values, 4 * (i), 4 * (i) + 1, 4 * (i) + 2, 4 * (i) + 3)
    const segment parts[] = {EACH_SEGMENT(PART, 0)};
    for (int i = 0; i < SEGMENTS; i++)
        memcpy((char *)row + targets[i] * size, &parts[i], SEGMENT_BYTES);
}

/* Places for segments that lie 12 bytes apart: four pixels of three bytes, or one of three words.
 */
#define TRIPLE(i, unused) (12 * (int64_t)(i))

/* Each byte of `order` picks one of its own segment, or is NO_BYTE for 0. */
#ifdef __AVX2__
#define SHUFFLES_BYTES 1
INLINE vector_u32 shuffle_bytes(vector_u32 words, vector_u8 order) {
    return (vector_u32)X86(shuffle_epi8)(INTEGERS(words), INTEGERS(order));
}
#elif defined(__aarch64__)
#define SHUFFLES_BYTES 1
INLINE vector_u32 shuffle_bytes(vector_u32 words, vector_u8 order) {
    return (vector_u32)vqtbl1q_u8((vector_u8)words, order);
}
#else
#define SHUFFLES_BYTES 0
/* Not inlined: its many copies take half a minute to compile. */
static __attribute__((noinline, unused)) vector_u32 shuffle_bytes(vector_u32 words,
                                                                  vector_u8 order) {
    u8 table[2 * NO_BYTE], result[SEGMENT_BYTES];
    store_u32(table, words);
    store_u32(table + NO_BYTE, splat_u32(0));
    for (int i = 0; i < SEGMENT_BYTES; i++)
        result[i] = table[order[i] & (NO_BYTE | (SEGMENT_BYTES - 1))];
    return load_u32(result);
}
#endif

/* The same, but any order beyond the segment gives 0. */
INLINE vector_u32 look_up_bytes(vector_u32 words, vector_u8 order) {
#ifdef __x86_64__
    order = (vector_u8)X86(adds_epu8)(INTEGERS(order), X86(set1_epi8)(NO_BYTE - SEGMENT_BYTES));
#endif
    return shuffle_bytes(words, order);
}

/* The dot product of the two i16 in each lane. */
INLINE vector_i32 dot_pairs(vector_u32 a, vector_u32 b) {
#ifdef __x86_64__
    return (vector_i32)X86(madd_epi16)(INTEGERS(a), INTEGERS(b));
#else
    return ((vector_i32)(a << 16) >> 16) * ((vector_i32)(b << 16) >> 16) +
           ((vector_i32)a >> 16) * ((vector_i32)b >> 16);
#endif
}

/* Each segment has the four lanes of a's, then of b's, c's and d's, saturated to u8. */
INLINE vector_u32 saturate_bytes(vector_i32 a, vector_i32 b, vector_i32 c, vector_i32 d) {
#ifdef __x86_64__
    return (vector_u32)X86(packus_epi16)(X86(packs_epi32)(INTEGERS(a), INTEGERS(b)),
                                         X86(packs_epi32)(INTEGERS(c), INTEGERS(d)));
#elif defined(__aarch64__)
    return (vector_u32)vqmovun_high_s16(vqmovun_s16(vqmovn_high_s32(vqmovn_s32(a), b)),
                                        vqmovn_high_s32(vqmovn_s32(c), d));
#else
    vector_u8 result;
    for (int i = 0; i < SEGMENT_BYTES; i++) {
        i32 value = (i < 4 ? a : i < 8 ? b : i < 12 ? c : d)[i % 4];
        result[i] = value < 0 ? 0 : value > UINT8_MAX ? UINT8_MAX : value;
    }
    return (vector_u32)result;
#endif
}

/* The lanes of four vectors in order, saturated to u8. */
#define IN_SEQUENCE(i, unused) ((i) % (WORDS / 4) * 4 + (i) / (WORDS / 4))
INLINE vector_u32 saturate_in_order(const vector_i32 *parts) {
    vector_u32 bytes = saturate_bytes(parts[0], parts[1], parts[2], parts[3]);
    return __builtin_shufflevector(bytes, bytes, EACH_WORD(IN_SEQUENCE, 0));
}

/* Stores the first 3 or all 4 words of each segment, and unless `exact` is set, junk after them up
 * to the length of a vector. */
#define THIRD_QUARTER(i, unused) (WORDS / 2 + (i))
#define WITHOUT_GAPS(i, unused) (((i) / 3 * 4 + (i) % 3) % WORDS)
INLINE void write_pixels(void *target, vector_u32 words, int channels, bool exact) {
    if (channels == 4) {
        store_u32(target, words);
    } else if (!exact && SEGMENTS <= 2) {
        /* Faster than a permutation across segments, on Zen. */
        store_segments(words, target, (i32[]){EACH_SEGMENT(TRIPLE, 0)}, 1);
    } else {
        words = __builtin_shufflevector(words, words, EACH_WORD(WITHOUT_GAPS, 0));
        /* In two parts that are powers of two, or GCC would pass it through the stack. */
        u32 __attribute__((vector_size(VECTOR_BYTES / 4))) third =
            __builtin_shufflevector(words, words, EACH_SEGMENT(THIRD_QUARTER, 0));
        memcpy(target, &words, exact ? VECTOR_BYTES / 2 : VECTOR_BYTES);
        if (exact) memcpy((char *)target + VECTOR_BYTES / 2, &third, sizeof third);
    }
}

#endif
