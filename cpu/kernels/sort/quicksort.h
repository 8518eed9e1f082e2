/* Template of the key_kernels for signed keys of KEY_BITS bits.
 *
 * Quicksort partitions with vectors from one buffer into another and back, down to runs that a
 * network sorts. Each run carries bounds on its keys, so a run of equal keys is found and filled.
 * Pivots are medians of samples. After a lopsided partition the next one halves the range of the
 * keys instead, so no key passes through more than O(KEY_BITS + log count) of them. */
#include "cpu/kernels/sort/kernels.h"
#include "cpu/kernels/sort/network.h"

enum {
    /* From this many keys, a better pivot repays sorting a sample. */
    SAMPLED_FROM = 32 * NETWORK_KEYS,
    SAMPLE_KEYS = NETWORK_KEYS < 64 ? NETWORK_KEYS : 64,
    /* A median of nine leaves less than this part on one side about once in 1300 times. */
    LOPSIDED = 16,
    HANDS_AT_ONCE = DEAL_KEYS > 1 ? 8 : 4 /* as many as the registers hold */
};

/* Each hand is written whole at both ends of the gap between `*left` and `*right`, which then
 * closes over its two parts. All are read first, because a processor may hold a load back until it
 * knows where earlier stores go: that made single hands 2.5 times slower on Zen 5. */
INLINE void deal_hands(key **left, key **right, const key *source, key pivot, int count, int live) {
    hand hands[HANDS_AT_ONCE];
    int64_t above[HANDS_AT_ONCE];
    UNROLLED for (int i = 0; i < count; i++) above[i] =
        deal_keys(&hands[i], source + i * DEAL_KEYS, pivot, live);
    UNROLLED for (int i = 0; i < count; i++) {
        memcpy(*left, &hands[i], sizeof(hand));
        memcpy(*right - DEAL_KEYS, &hands[i], sizeof(hand));
        *left += live - above[i];
        *right -= above[i];
    }
}

/* Copies the keys with those up to the pivot first, and returns how many those are. */
INLINE int64_t partition(key *target, const key *source, int64_t count, key pivot) {
    key *left = target, *right = target + count;
    if (count < 2 * DEAL_KEYS) {
        for (int64_t i = 0; i < count; i++) {
            *left = right[-1] = source[i];
            left += source[i] <= pivot;
            right -= source[i] > pivot;
        }
        return left - target;
    }
    /* With the odd keys taken first, the gap stays a whole number of hands, so a hand's two copies
     * never overlap unless they coincide. */
    int64_t done = count % DEAL_KEYS;
    deal_hands(&left, &right, source, pivot, 1, (int)done);
    for (; done + HANDS_AT_ONCE * DEAL_KEYS <= count; done += HANDS_AT_ONCE * DEAL_KEYS)
        deal_hands(&left, &right, source + done, pivot, HANDS_AT_ONCE, DEAL_KEYS);
    for (; done < count; done += DEAL_KEYS)
        deal_hands(&left, &right, source + done, pivot, 1, DEAL_KEYS);
    return left - target;
}

INLINE key lesser(key a, key b) { return a < b ? a : b; }
INLINE key greater(key a, key b) { return a < b ? b : a; }
INLINE key median_of_three(key a, key b, key c) {
    return greater(lesser(a, b), lesser(greater(a, b), c));
}

static key median_of_sample(const key *keys, int64_t count) {
    key sample[SAMPLE_KEYS];
    int64_t step = count / SAMPLE_KEYS;
    for (int i = 0; i < SAMPLE_KEYS; i++)
        sample[i] = keys[i * step + scattered_place((uintptr_t)keys + count + i, step)];
    sort_by_network(sample, sample, SAMPLE_KEYS);
    return sample[SAMPLE_KEYS / 2];
}

INLINE key median_of_nine(const key *keys, int64_t count) {
    int64_t step = count / 9;
    keys += scattered_place((uintptr_t)keys + count, step);
    return median_of_three(median_of_three(keys[0], keys[3 * step], keys[6 * step]),
                           median_of_three(keys[step], keys[4 * step], keys[7 * step]),
                           median_of_three(keys[2 * step], keys[5 * step], keys[8 * step]));
}

static void fill_keys(void *target, const void *value, int64_t count) {
    key repeated = *(const key *)value;
    for (int64_t i = 0; i < count; i++) ((key *)target)[i] = repeated;
}

/* Keys that lie in `source` and belong in `target`, which is either that or `other`. */
typedef struct run {
    key *source, *other, *target;
    int64_t count;
    key low, high; /* no key is outside these */
    bool after_lopsided;
} run;

static void tighten_bounds(run *self) {
    key low = self->high, high = self->low;
    for (int64_t i = 0; i < self->count; i++) {
        low = lesser(low, self->source[i]);
        high = greater(high, self->source[i]);
    }
    self->low = low;
    self->high = high;
}

/* In [low, high), so that both parts have narrower bounds. */
INLINE key choose_pivot(const run *self) {
    if (self->after_lopsided)
        return self->low + (key)((unsigned_key)((unsigned_key)self->high - self->low) / 2);
    return lesser(self->high - 1, self->count >= SAMPLED_FROM
                                      ? median_of_sample(self->source, self->count)
                                      : median_of_nine(self->source, self->count));
}

/* Leaves the smaller part in `self`, and the larger in `larger`. */
INLINE void divide_run(run *self, run *larger) {
    key pivot = choose_pivot(self);
    int64_t count = self->count, below = partition(self->other, self->source, count, pivot);
    run left = {self->other, self->source, self->target, below, self->low, pivot, false};
    run right = {self->other + below,
                 self->source + below,
                 self->target + below,
                 count - below,
                 pivot + 1,
                 self->high,
                 false};
    bool was_sampled = !self->after_lopsided;
    *self = 2 * below < count ? left : right;
    *larger = 2 * below < count ? right : left;
    larger->after_lopsided = was_sampled && self->count < count / LOPSIDED;
}

static void sort_places(void *keys, void *spare, int64_t count, int64_t begin, int64_t end) {
    /* The run in hand at least halves for each one that waits. */
    run waiting[64], current = {keys, spare, keys, count, LOWEST_KEY, HIGHEST_KEY, false};
    for (int depth = 0;;) {
        int64_t first = current.target - (key *)keys;
        if (first >= end || first + current.count <= begin) current.count = 0;
        if (current.after_lopsided && current.count > NETWORK_KEYS) tighten_bounds(&current);
        if (current.low == current.high || current.count == 0) {
            key only = current.low;
            fill_keys(current.target, &only, current.count);
        } else if (current.count <= NETWORK_KEYS) {
            sort_by_network(current.target, current.source, (int)current.count);
        } else {
            divide_run(&current, &waiting[depth++]);
            continue;
        }
        if (depth == 0) return;
        current = waiting[--depth];
    }
}

static void sort_keys(void *keys, void *spare, int64_t count) {
    sort_places(keys, spare, count, 0, count);
}

static int64_t count_up_to(const void *keys, int64_t count, const void *limit) {
    key highest = *(const key *)limit;
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) total += ((const key *)keys)[i] <= highest;
    return total;
}

static void choose_splitters(void *result, bool *is_constant, const void *sample, int64_t buckets,
                             int64_t spacing) {
    key *splitters = result;
    for (int64_t i = 0; i < buckets - 1; i++)
        splitters[i] = ((const key *)sample)[(i + 1) * spacing];
    memset(is_constant, 0, buckets * sizeof *is_constant);
    for (int64_t first = 0, end = 0; first < buckets - 1; first = end) {
        while (end < buckets - 1 && splitters[end] == splitters[first]) end++;
        if (end - first == 1) continue;
        bool is_lowest = splitters[first] == LOWEST_KEY;
        is_constant[first + !is_lowest] = true;
        splitters[first] -= !is_lowest;
    }
}

static void split_from(key *source, key *other, int64_t begin, int64_t end, const key *splitters,
                       int64_t buckets, uint32_t *ends) {
    int64_t half = buckets / 2;
    int64_t middle =
        begin + partition(other + begin, source + begin, end - begin, splitters[half - 1]);
    ends[half - 1] = middle;
    if (half == 1) return;
    split_from(other, source, begin, middle, splitters, half, ends);
    split_from(other, source, middle, end, splitters + half, half, ends + half);
}

static void split_keys(void *keys, void *spare, int64_t count, const void *splitters, int levels,
                       uint32_t *ends) {
    split_from(keys, spare, 0, count, splitters, 1 << levels, ends);
    ends[(1 << levels) - 1] = count;
}

const key_kernels JOIN(JOIN(JOIN(sort_keys_, KEY_BITS), _),
                       ISA) = {.key_bytes = sizeof(key),
                               .lanes = KEY_LANES,
                               .longest_short_row = LONGEST_SHORT_ROW,
                               .sort = sort_keys,
                               .sort_places = sort_places,
                               .count_up_to = count_up_to,
                               .sort_short_rows = sort_short_rows,
                               .choose_splitters = choose_splitters,
                               .split = split_keys,
                               .fill = fill_keys};
