/* Totals and expansions of masks and counts. A mask is read as words of 64 bits, whose set bits are
 * then visited, so a sparse one costs little more than reading it. Dense words are shuffled. Both
 * passes take a bool's lowest bit, and so agree whatever the bytes hold. */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/kernels/simd.h"

#define LOWEST_BITS 0x0101010101010101U

/* Copies that are made whatever the count, which saves a branch on it that could not be predicted.
 */
enum { BLIND_COPIES = 8 };

static i64 total_mask(const void *counts, i64 length) {
    _Static_assert(TALLY_BLOCK / VECTOR_BYTES <= HIGHEST_u8, "a lane's sum fits in a byte");
    const u8 *mask = counts;
    vector_u8 lanes = {0};
    i64 done = 0;
    for (; done + VECTOR_BYTES <= length; done += VECTOR_BYTES) lanes += load_u8(mask + done) & 1;
    u16 total = 0;
    for (int i = 0; i < VECTOR_BYTES; i++) total += lanes[i];
    for (; done < length; done++) total += mask[done] & 1;
    return total;
}

static i64 total_counts(const void *counts, i64 length) {
    const i64 *count = counts;
    i64 total = 0, signs = 0;
    for (i64 i = 0; i < length; i++) {
        total += clamp64(count[i], 0, TOO_MANY);
        signs |= count[i];
    }
    for (i64 i = 0; signs < 0; i++)
        if (count[i] < 0) return -1 - i;
    return min64(total, TOO_MANY);
}

INLINE u64 mask_word(const u8 *mask, i64 length) {
    u64 word = 0;
    if (length < 64) {
        for (int i = 0; i < length; i++) word |= (u64)(mask[i] & 1) << i;
        return word;
    }
#ifdef __AVX2__
    for (int i = 0; i < 64; i += 32)
        word |= (u64)(u32)_mm256_movemask_epi8(
                    _mm256_slli_epi16(_mm256_loadu_si256((const __m256i_u *)(mask + i)), 7))
                << i;
#else
#pragma GCC unroll 8
    for (int i = 0; i < 64; i += 8) {
        u64 bytes;
        memcpy(&bytes, mask + i, sizeof bytes);
        /* The product gathers each byte's bit in the top byte. */
        word |= (bytes & LOWEST_BITS) * 0x0102040810204080U >> 56 << i;
    }
#endif
    return word;
}

/* `size` is 0 for positions. */
INLINE char *put(char *restrict out, const char *restrict values, i64 position, i64 size) {
    memcpy(out, size ? values + position * size : (const char *)&position, size ? size : 8);
    return out + (size ? size : 8);
}

#ifdef __AVX2__
/* With more set bits in a word than these, shuffles beat visiting each. Measured on Zen 3. */
enum { DENSE_BITS = 6 };

/* The places of the set bits of each byte, one to a byte. */
#define PLACE(bits, i) \
    ((u64)((bits) >> (i)&1) * (i) << 8 * __builtin_popcount((bits) & ((1 << (i)) - 1)))
#define PLACES(bits)                                                                      \
    (PLACE(bits, 1) | PLACE(bits, 2) | PLACE(bits, 3) | PLACE(bits, 4) | PLACE(bits, 5) | \
     PLACE(bits, 6) | PLACE(bits, 7))
#define PLACES_4(bits) PLACES(bits), PLACES((bits) + 1), PLACES((bits) + 2), PLACES((bits) + 3)
#define PLACES_16(bits) \
    PLACES_4(bits), PLACES_4((bits) + 4), PLACES_4((bits) + 8), PLACES_4((bits) + 12)
#define PLACES_64(bits) \
    PLACES_16(bits), PLACES_16((bits) + 16), PLACES_16((bits) + 32), PLACES_16((bits) + 48)
static const u64 set_places[] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

/* Writes as many elements as a group has, of which the chosen come first. */
INLINE void put_group(char *out, const char *values, i64 position, u32 bits, i64 size) {
    __m128i places = _mm_cvtsi64_si128((i64)set_places[bits]);
    const char *source = size ? values + position * size : NULL;
    if (size == 1) {
        _mm_storeu_si64(out, _mm_shuffle_epi8(_mm_loadu_si64(source), places));
    } else if (size == 2) {
        __m128i doubled = _mm_add_epi8(places, places);
        __m128i pattern = _mm_unpacklo_epi8(doubled, _mm_add_epi8(doubled, _mm_set1_epi8(1)));
        _mm_storeu_si128((__m128i_u *)out,
                         _mm_shuffle_epi8(_mm_loadu_si128((const __m128i_u *)source), pattern));
    } else if (size == 0) {
        _mm256_storeu_si256((__m256i_u *)out, _mm256_add_epi64(_mm256_cvtepu8_epi64(places),
                                                               _mm256_set1_epi64x(position)));
    } else {
        __m128i doubled = _mm_add_epi8(places, places);
        if (size == 8) places = _mm_unpacklo_epi8(doubled, _mm_add_epi8(doubled, _mm_set1_epi8(1)));
        _mm256_storeu_si256((__m256i_u *)out, _mm256_permutevar8x32_epi32(
                                                  _mm256_loadu_si256((const __m256i_u *)source),
                                                  _mm256_cvtepu8_epi32(places)));
    }
}

/* Takes a whole word if it is dense, and else leaves it. It may write BLIND_COPIES past its end. */
INLINE char *put_dense(char *out, const char *values, i64 position, u64 *word, i64 size) {
    const int group = size == 0 || size == 8 ? 4 : 8;
    if (size > 8 || __builtin_popcountll(*word) <= DENSE_BITS * 8 / group) return out;
#pragma GCC unroll 16
    for (int i = 0; i < 64; i += group) {
        u32 bits = *word >> i & ((1U << group) - 1);
        put_group(out, values, position + i, bits, size);
        out += __builtin_popcount(bits) * (size ? size : 8);
    }
    *word = 0;
    return out;
}
#endif

INLINE void expand_mask(char *out, i64 total, const u8 *mask, i64 length, const char *values,
                        i64 first, i64 size) {
    const i64 each = size ? size : 8;
    const char *end = out + total * each;
    for (i64 done = 0; out < end && done < length; done += 64) {
        u64 word = mask_word(mask + done, length - done);
#ifdef __AVX2__
        if (end - out >= (64 + BLIND_COPIES) * each)
            out = put_dense(out, values, first + done, &word, size);
#endif
        for (; word; word &= word - 1)
            out = put(out, values, first + done + __builtin_ctzll(word), size);
    }
}

INLINE void expand_counts(char *out, i64 room, const i64 *counts, i64 length, const char *values,
                          i64 first, i64 size) {
    for (i64 i = 0; i < length; i++) {
        i64 count = counts[i];
        char *next = out;
        if (count <= BLIND_COPIES && room >= BLIND_COPIES)
            for (int j = 0; j < BLIND_COPIES; j++) next = put(next, values, first + i, size);
        else
            for (i64 j = 0; j < count; j++) next = put(next, values, first + i, size);
        out += count * (size ? size : 8);
        room -= count;
    }
}

#define EXPANDERS(size)                                                             \
    static void mask_##size(void *out, i64 total, const void *counts, i64 length,   \
                            const void *values, i64 first) {                        \
        expand_mask(out, total, counts, length, values, first, size);               \
    }                                                                               \
    static void counts_##size(void *out, i64 total, const void *counts, i64 length, \
                              const void *values, i64 first) {                      \
        expand_counts(out, total, counts, length, values, first, size);             \
    }
/* clang-format off */
EXPANDERS(0) EXPANDERS(1) EXPANDERS(2) EXPANDERS(4) EXPANDERS(8) EXPANDERS(16)

const count_kernels ISA_SYMBOL(mask_table) = {
    total_mask, mask_0, {mask_1, mask_2, mask_4, mask_8, mask_16}};
const count_kernels ISA_SYMBOL(count_table) = {
    total_counts, counts_0, {counts_1, counts_2, counts_4, counts_8, counts_16}};
/* clang-format on */
