#include "cpu/fft/method.h"

/* Cycles for each bundle, measured with AVX2. */
#define CYCLES_TO_TRANSPOSE 3.2
#define CYCLES_IN_A_GRID 7.5 /* to transpose with twiddles, and to read and write arrays twice */
#define CYCLES_TO_STRADDLE 0.5
#define CYCLES_TO_MULTIPLY 3.0
#define CYCLES_PER_PRIME_LEG 0.58
#define CYCLES_PER_UNROLLED_LEG 0.4 /* of 11 and 13 */

enum {
    CYCLES_PER_GRID = 200,
    SPLITS_TRIED = 12, /* the most nearly square */
    PAGE_BYTES = 4 * KIB,
    FIRST_CACHE_BYTES = 32 * KIB,
    SECOND_CACHE_BYTES = 512 * KIB
};

#define RADIX_ROW(a, b, cycles) {(a) * (b), cycles},
static const struct {
    int radix;
    double cycles;
} unrolled[] = {EACH_RADIX(RADIX_ROW)};

/* Tries every way to finish `partial` with radices in descending order. */
static void search(lane_method *partial, int64_t rest, int from, lane_method *best) {
    const double cycles = partial->cycles;
    if (cycles >= best->cycles) return;
    if (rest == 1) *best = *partial;
    for (int i = from; unrolled[i].radix > 1 && rest > 1; i++) {
        if (rest % unrolled[i].radix != 0) continue;
        partial->radices[partial->stage_count++] = unrolled[i].radix;
        partial->cycles = cycles + unrolled[i].cycles;
        search(partial, rest / unrolled[i].radix, i, best);
        partial->stage_count--;
    }
}

/* Its cycles are infinite if a prime factor is too large. */
static lane_method factorise(int64_t length) {
    if (length == 1) return (lane_method){.stage_count = 1, .radices = {1}};
    lane_method partial = {0}, best = {.cycles = INFINITY};
    int64_t rough = fft_rough_part(length, 7), smooth = length / rough;
    for (int prime = 11; prime <= LARGEST_RADIX && rough > 1; prime += 2)
        for (; rough % prime == 0; rough /= prime) {
            partial.radices[partial.stage_count++] = prime;
            partial.cycles += CYCLES_TO_MULTIPLY +
                              prime * (prime > 13 ? CYCLES_PER_PRIME_LEG : CYCLES_PER_UNROLLED_LEG);
        }
    if (rough == 1) search(&partial, smooth, 0, &best);
    best.cycles *= (double)length;
    return best;
}

static double cache_penalty(int64_t bytes) {
    return bytes <= FIRST_CACHE_BYTES ? 1 : bytes <= SECOND_CACHE_BYTES ? 1.1 : 1.6;
}

lane_method choose_lane_method(const fft_kernels *kernels, int64_t length) {
    lane_method direct = factorise(length);
    direct.cycles *= cache_penalty(length * kernels->bundle_bytes);
    if (fft_rough_part(length, 7) == 1) return direct;
    int64_t padded = fft_fast_length(2 * length - 1);
    lane_method chirped = factorise(padded);
    chirped.padded = padded;
    chirped.cycles = (2 * chirped.cycles + CYCLES_TO_MULTIPLY * (double)(2 * padded + length)) *
                     cache_penalty(2 * padded * kernels->bundle_bytes);
    return direct.cycles <= chirped.cycles ? direct : chirped;
}

/* Rows that are not whole vectors straddle cache lines: the input's once, the output's thrice. */
static line_method grid_of(const fft_kernels *kernels, int64_t first, int64_t second) {
    const int64_t lanes = kernels->lanes;
    double straddles = (second % lanes != 0) + 3 * (first % lanes != 0);
    double cycles = (double)divide_up(second, lanes) *
                        (choose_lane_method(kernels, first).cycles +
                         (CYCLES_IN_A_GRID + CYCLES_TO_STRADDLE * straddles) * (double)first) +
                    (double)divide_up(first, lanes) * choose_lane_method(kernels, second).cycles;
    return (line_method){cycles + CYCLES_PER_GRID, 0, first, second};
}

static line_method cheaper(line_method a, line_method b) { return b.cycles < a.cycles ? b : a; }

static line_method split(const fft_kernels *kernels, int64_t length) {
    line_method best = {.cycles = INFINITY};
    int tried = 0;
    for (int64_t side = (int64_t)sqrt((double)length);
         side >= kernels->lanes && tried < SPLITS_TRIED; side--) {
        if (length % side != 0) continue;
        tried++;
        best = cheaper(best, grid_of(kernels, side, length / side));
        best = cheaper(best, grid_of(kernels, length / side, side));
    }
    return best;
}

line_method choose_line_method(const fft_kernels *kernels, plan_key key) {
    if (key.lines == 0) return (line_method){0};
    const int64_t length = key.length, lanes = kernels->lanes;
    /* Lines that are a multiple of a page apart compete for one set of the cache. */
    const bool collide = length * kernels->number_bytes % PAGE_BYTES == 0;
    double moving = (2 + collide) * CYCLES_TO_TRANSPOSE * (double)length *
                    cache_penalty(2 * length * kernels->bundle_bytes);
    line_method best = {(choose_lane_method(kernels, length).cycles + moving) / (double)key.lines};
    if (length < 2 * lanes) return best;
    best = cheaper(best, split(kernels, length));
    if (fft_rough_part(length, 7) == 1) return best;
    int64_t padded = fft_fast_length(2 * length - 1);
    line_method chirped = split(kernels, padded);
    chirped.padded = padded;
    chirped.cycles =
        2 * (chirped.cycles + CYCLES_TO_MULTIPLY * (double)(2 * padded + length) / (double)lanes);
    return cheaper(best, chirped);
}
