/* Radix sort of the words of narrow values, a byte at a time from the lowest. It is stable, so the
 * places need no passes. Each worker counts and then moves one part. */
#include "cpu/sort/ranker.h"
#include <string.h>

enum { DIGITS = 256, LINE_WORDS = 8, MOST_PARTS = 32 /* more would only wait for memory */ };

typedef struct digit_pass {
    const ranking *order;
    int shift;
    int64_t parts;
    int64_t next[MOST_PARTS][DIGITS]; /* first a count, and then a place */
} digit_pass;

static const i64 *part_start(const digit_pass *self, int64_t part) {
    return self->order->words + self->order->count * part / self->parts;
}

static void count_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    digit_pass *self = context;
    for (int64_t part = begin, shift = self->shift; part < end; part++) {
        int64_t *counts = memset(self->next[part], 0, sizeof *self->next);
        const i64 *stop = part_start(self, part + 1);
        for (const i64 *word = part_start(self, part); word < stop; word++)
            counts[(u8)(*word >> shift)]++;
    }
}

static void move_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    digit_pass *self = context;
    i64 *target = self->order->spare;
    for (int64_t part = begin, shift = self->shift; part < end; part++) {
        int64_t *next = self->next[part];
        for (const i64 *word = part_start(self, part), *stop = part_start(self, part + 1);
             word < stop; word++) {
            i64 *place = target + next[(u8)(*word >> shift)]++;
            __builtin_prefetch(place + LINE_WORDS, 1); /* no processor follows so many streams */
            *place = *word;
        }
    }
}

void ranking_sort_by_digits(ranking *self, int workers) {
    digit_pass pass; /* not zeroed: few of its tables may be used */
    pass.order = self;
    pass.parts = min64(workers, MOST_PARTS);
    for (int byte = 0; byte < self->tools->value_bytes; byte++) {
        pass.shift = self->place_bits + 8 * byte;
        parallel_for(workers, pass.parts, count_parts, &pass);
        for (int64_t digit = 0, place = 0; digit < DIGITS; digit++)
            for (int64_t part = 0; part < pass.parts; part++) {
                int64_t count = pass.next[part][digit];
                pass.next[part][digit] = place;
                place += count;
            }
        parallel_for(workers, pass.parts, move_parts, &pass);
        i64 *moved = self->spare;
        self->spare = self->words;
        self->words = moved;
    }
}
