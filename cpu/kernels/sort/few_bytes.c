/* Counting sort of so few bytes that visiting the 256 bins is much of the work. Each bin only marks
 * the place where it starts, and a running maximum spreads the marks, so nothing branches. */
#include "cpu/kernels/simd.h"
#include "cpu/kernels/sort/kernels.h"

enum {
    BINS = 256,
    TABLES = 4, /* so that equal neighbours do not wait for each other's increments */
    PACK = 16   /* wider vectors cannot shift by bytes in one step */
};

typedef u8 pack __attribute__((vector_size(PACK)));

INLINE pack greater_bytes(pack a, pack b) {
#ifdef __x86_64__
    return (pack)_mm_max_epu8((__m128i)a, (__m128i)b);
#else
    return b ^ ((a ^ b) & (pack)(a > b));
#endif
}

#define PLACES_4(first) (first), (first) + 1, (first) + 2, (first) + 3
#define WITH_EARLIER(bytes, by)                                                                   \
    greater_bytes(bytes,                                                                          \
                  __builtin_shufflevector((pack){0}, bytes, PLACES_4(16 - by), PLACES_4(20 - by), \
                                          PLACES_4(24 - by), PLACES_4(28 - by)))

static void sort_bytes(void *target, const void *source, int64_t count, key_rule rule) {
    const u8 *values = source;
    u32 tables[TABLES][BINS] = {{0}};
    int64_t done = 0;
    for (; done + TABLES <= count; done += TABLES)
        for (int i = 0; i < TABLES; i++) tables[i][values[done + i]]++;
    for (; done < count; done++) tables[0][values[done]]++;
    for (int bin = 0; bin < BINS; bin++)
        tables[0][bin] += tables[1][bin] + tables[2][bin] + tables[3][bin];

    u8 marks[MOST_FEW_BYTES + PACK], *next = marks, flip = rule.flip; /* no byte is a float */
    memset(marks, 0, count + PACK);
    _Pragma("GCC unroll 8") for (size_t key = 0; key < BINS; key++) {
        *next = key;
        next += tables[0][key ^ flip];
    }
    pack carried = {0}, keys;
    for (next = marks; next < marks + count; next += PACK) {
        memcpy(&keys, next, PACK);
        keys = WITH_EARLIER(keys, 1);
        keys = WITH_EARLIER(keys, 2);
        keys = WITH_EARLIER(keys, 4);
        keys = WITH_EARLIER(keys, 8);
        pack sorted = greater_bytes(keys, carried) ^ flip;
        memcpy(next, &sorted, PACK);
        carried = greater_bytes(carried, keys[PACK - 1] - (pack){0});
    }
    memcpy(target, marks, count);
}

const few_bytes_kernels ISA_SYMBOL(sort_few_bytes) = {sort_bytes};
