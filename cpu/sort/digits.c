/* Words start in the order of their places, so a stable radix sort of their keys alone sorts them.
 * That beats comparing where one or two digits hold a key. Each worker counts and deals one part.
 */
#include "cpu/kernels/indexing/kernels.h"
#include "cpu/sort/ranker.h"
#include <string.h>

enum {
    MOST_DIGIT_BITS = 11, /* a line for each value still fits the second-level cache */
    MOST_DIGITS = 2,
    WORDS_PER_COUNTER = 4, /* the fewest that repay clearing and summing it */
    MOST_DEALERS = 8       /* from twice as many workers on, they are better used comparing */
};

typedef struct digit_pass {
    const i64 *source;
    i64 *target;
    int64_t count, parts;
    int shift;
    u64 mask;
    u32 places[MOST_DEALERS][1 << MOST_DIGIT_BITS];
} digit_pass;

static void count_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    digit_pass *self = context;
    const i64 *words = self->source;
    const u64 mask = self->mask;
    const int shift = self->shift;
    for (int64_t part = begin; part < end; part++) {
        u32 *counts = self->places[part];
        memset(counts, 0, (mask + 1) * sizeof *counts);
        int64_t stop = self->count * (part + 1) / self->parts;
        int64_t done = self->count * part / self->parts;
        for (; done + ADDRESS_BATCH <= stop; done += ADDRESS_BATCH) {
            u64 digits[ADDRESS_BATCH];
            EACH_IN_BATCH(i) digits[i] = words[done + i] >> shift & mask;
            EACH_IN_BATCH(i) counts[digits[i]]++;
        }
        for (; done < stop; done++) counts[words[done] >> shift & mask]++;
    }
}

static void deal_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    digit_pass *self = context;
    const i64 *words = self->source;
    i64 *target = self->target;
    const u64 mask = self->mask;
    const int shift = self->shift;
    for (int64_t part = begin; part < end; part++) {
        u32 *places = self->places[part];
        int64_t stop = self->count * (part + 1) / self->parts;
        int64_t done = self->count * part / self->parts;
        for (; done + ADDRESS_BATCH <= stop; done += ADDRESS_BATCH) {
            u64 found[ADDRESS_BATCH];
            EACH_IN_BATCH(i) found[i] = words[done + i] >> shift & mask;
            EACH_IN_BATCH(i) found[i] = places[found[i]]++;
            EACH_IN_BATCH(i) target[found[i]] = words[done + i];
        }
        for (; done < stop; done++) target[places[words[done] >> shift & mask]++] = words[done];
    }
}

static void find_places(digit_pass *self) {
    u32 before = 0;
    for (u64 digit = 0; digit <= self->mask; digit++)
        for (int64_t part = 0; part < self->parts; part++) {
            u32 count = self->places[part][digit];
            self->places[part][digit] = before;
            before += count;
        }
}

static void copy_back(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const digit_pass *self = context;
    memcpy(self->target + begin, self->source + begin, (end - begin) * sizeof(i64));
}

bool ranking_deal(const ranking *self, int workers) {
    unsigned __int128 spread = self->range.high - self->range.low;
    if (spread >> MOST_DIGITS * MOST_DIGIT_BITS || self->count > UINT32_MAX ||
        workers > 2 * MOST_DEALERS)
        return false;
    int bits = 64 - __builtin_clzll((u64)spread | 1),
        digits = (int)divide_up(bits, MOST_DIGIT_BITS);
    int digit_bits = (int)divide_up(bits, digits);
    if (self->count < WORDS_PER_COUNTER << digit_bits) return false;
    digit_pass pass;
    pass.count = self->count;
    pass.parts = min64(workers, MOST_DEALERS);
    pass.mask = (1U << digit_bits) - 1;
    for (int i = 0; i < MOST_DIGITS; i++) {
        pass.source = i % 2 ? self->spare : self->words;
        pass.target = i % 2 ? self->words : self->spare;
        pass.shift = self->place_bits + i * digit_bits;
        if (i == digits) {
            parallel_for(workers, pass.count, copy_back, &pass);
            break;
        }
        parallel_for(workers, pass.parts, count_parts, &pass);
        find_places(&pass);
        parallel_for(workers, pass.parts, deal_parts, &pass);
    }
    return true;
}
