/* Totals and expansions of masks and counts. A mask is read as words of 64 bits, whose set bits are
 * then visited, so a sparse one costs little more than reading it. Both passes take a bool's lowest
 * bit, and so agree whatever the bytes hold. */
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
#pragma GCC unroll 8
    for (int i = 0; i < 64; i += 8) {
        u64 bytes;
        memcpy(&bytes, mask + i, sizeof bytes);
        /* The product gathers each byte's bit in the top byte. */
        word |= (bytes & LOWEST_BITS) * 0x0102040810204080U >> 56 << i;
    }
    return word;
}

/* `size` is 0 for positions. */
INLINE char *put(char *restrict out, const char *restrict values, i64 position, i64 size) {
    memcpy(out, size ? values + position * size : (const char *)&position, size ? size : 8);
    return out + (size ? size : 8);
}

INLINE void expand_mask(char *out, const u8 *mask, i64 length, const char *values, i64 first,
                        i64 size) {
    for (i64 done = 0; done < length; done += 64)
        for (u64 word = mask_word(mask + done, length - done); word; word &= word - 1)
            out = put(out, values, first + done + __builtin_ctzll(word), size);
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
        if (total > 0) expand_mask(out, counts, length, values, first, size);       \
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
