/* Every result is checked whole, by properties that only the right one has. No key is NaN. */
#include "bench/points.h"
#include "bench/segmented/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_less(const sample_array *keys, int64_t a, int64_t b) {
    if (keys->dtype != KILN_I128) return sample_get(keys, a) < sample_get(keys, b);
    return ((const __int128 *)keys->data)[a] < ((const __int128 *)keys->data)[b];
}

static uint64_t hash_at(const sample_array *array, int64_t index) {
    uint64_t words[2] = {0};
    size_t size = kiln_dtype_size(array->dtype);
    memcpy(words, (const char *)array->data + index * size, size);
    return scramble(words[0] + scramble(words[1]));
}

/* The segments cover the keys. Values, if there are any, must stay with their keys. */
int64_t check_segmented_sort(const row *self, const sample_array *inputs,
                             const sample_array *outputs) {
    const sample_array *offsets = &inputs[self->input_count - 1];
    int last = self->result_count - 1;
    for (int64_t segment = 0; segment + 1 < offsets->shape[0]; segment++) {
        int64_t first = integer_at(offsets, segment), end = integer_at(offsets, segment + 1);
        uint64_t difference = 0;
        for (int64_t i = first; i < end; i++) {
            if (i > first && is_less(outputs, i, i - 1)) return i;
            difference += hash_at(inputs, i) * (hash_at(&inputs[last], i) | 1) -
                          hash_at(outputs, i) * (hash_at(&outputs[last], i) | 1);
        }
        if (difference != 0) return first;
    }
    return -1;
}

static int64_t row_length(const sample_array *array) { return array->shape[array->rank - 1]; }

/* In a stable sort. */
static bool comes_before(const sample_array *keys, int64_t a, int64_t b, bool descending) {
    return (descending ? is_less(keys, b, a) : is_less(keys, a, b)) ||
           (a < b && sample_get(keys, a) == sample_get(keys, b));
}

/* The first place that is outside its row, or not after the one before it. */
static int64_t check_places(const sample_array *keys, const sample_array *places, bool descending) {
    int64_t length = row_length(keys), kept = row_length(places);
    for (int64_t i = 0, count = sample_count(places); i < count; i++) {
        int64_t place = integer_at(places, i), first = i / kept * length;
        if (place < 0 || place >= length) return i;
        if (i % kept > 0 &&
            !comes_before(keys, first + integer_at(places, i - 1), first + place, descending))
            return i;
    }
    return -1;
}

int64_t check_argsort(const row *self, const sample_array *inputs, const sample_array *outputs) {
    (void)self;
    return check_places(inputs, outputs, false);
}

int64_t check_top_k(const row *self, const sample_array *inputs, const sample_array *outputs) {
    (void)self;
    int64_t length = row_length(inputs), kept = row_length(outputs);
    int64_t wrong = check_places(inputs, &outputs[1], true);
    for (int64_t i = 0; wrong < 0 && i < sample_count(outputs); i++) {
        int64_t first = i / kept * length, place = first + integer_at(&outputs[1], i), ahead = 0;
        if (sample_get(outputs, i) != sample_get(inputs, place)) return i;
        if (i % kept < kept - 1) continue;
        for (int64_t j = first; j < first + length; j++)
            ahead += comes_before(inputs, j, place, true);
        if (ahead != kept - 1) return i;
    }
    return wrong;
}

/* The middle keys are the nearest on each side of a median, which at most half the keys pass. */
int64_t check_median(const row *self, const sample_array *inputs, const sample_array *outputs) {
    (void)self;
    int64_t length = row_length(inputs);
    for (int64_t i = 0; i < sample_count(outputs); i++) {
        long double median = sample_get(outputs, i), below = -INFINITY, above = INFINITY;
        int64_t lower = 0, higher = 0;
        for (int64_t j = i * length; j < (i + 1) * length; j++) {
            long double key = sample_get(inputs, j);
            lower += key < median;
            higher += key > median;
            if (key <= median && key > below) below = key;
            if (key >= median && key < above) above = key;
        }
        verdict middle = {(below + above) / 2, 0x1p-23L * fabsl(median)};
        if (2 * lower > length || 2 * higher > length || !agrees(median, middle)) return i;
    }
    return -1;
}

static int64_t check_inverse(const sample_array *keys, const sample_array *outputs, int64_t *seen) {
    int64_t distinct = outputs->shape[0];
    for (int64_t i = 0; i < keys->shape[0]; i++) {
        int64_t run = integer_at(&outputs[2], i);
        if (run < 0 || run >= distinct || sample_get(outputs, run) != sample_get(keys, i)) return i;
        if (seen[run]++ == 0 && integer_at(&outputs[1], run) != i) return i;
    }
    for (int64_t run = 0; run < distinct; run++)
        if (seen[run] == 0 || seen[run] != integer_at(&outputs[3], run)) return run;
    return -1;
}

/* Without the inverse, each key is looked up. */
static int64_t check_members(const sample_array *keys, const sample_array *values, int64_t *seen) {
    for (int64_t i = 0; i < keys->shape[0]; i++) {
        int64_t run = 0;
        long double key = sample_get(keys, i);
        for (int64_t size = values->shape[0]; size > 1; size -= size / 2)
            run += sample_get(values, run + size / 2) <= key ? size / 2 : 0;
        if (sample_get(values, run) != key) return run;
        seen[run] = 1;
    }
    for (int64_t run = 0; run < values->shape[0]; run++)
        if (!seen[run]) return run;
    return -1;
}

int64_t check_unique(const row *self, const sample_array *inputs, const sample_array *outputs) {
    for (int64_t run = 1; run < outputs->shape[0]; run++)
        if (!is_less(outputs, run - 1, run)) return run;
    int64_t *seen = calloc(outputs->shape[0], sizeof *seen);
    if (!seen) return 0;
    int64_t wrong = (self->result_count > 1 ? check_inverse : check_members)(inputs, outputs, seen);
    free(seen);
    return wrong;
}

/* Sums and maxima. */
int64_t check_segmented_fold(const row *self, const sample_array *inputs,
                             const sample_array *outputs) {
    bool is_sum = !strcmp(self->op, "segmented_sum");
    for (int64_t segment = 0; segment < outputs->shape[0]; segment++) {
        long double total = is_sum ? 0 : -INFINITY, size = 0;
        for (int64_t i = integer_at(&inputs[1], segment); i < integer_at(&inputs[1], segment + 1);
             i++) {
            total = is_sum ? total + sample_get(inputs, i) : fmaxl(total, sample_get(inputs, i));
            size += fabsl(sample_get(inputs, i));
        }
        bool rounds = is_sum && inputs->dtype == KILN_F32;
        if (!agrees(sample_get(outputs, segment), (verdict){total, rounds * 0x1p-21L * size}))
            return segment;
    }
    return -1;
}
