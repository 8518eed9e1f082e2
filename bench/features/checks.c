#include "bench/features/checks.h"

#include <math.h>
#include <stdlib.h>

enum { RADIUS = 3, RING = 16, CHECKED_QUERIES = 200 };

static const int ring_x[RING] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};

typedef struct grey_image {
    const sample_array *pixels;
    int64_t first, height, width;
    double threshold;
    int arc;
    bool suppress;
} grey_image;

static float pixel(const grey_image *self, int64_t y, int64_t x) {
    return (float)sample_get(self->pixels, self->first + y * self->width + x);
}

static float difference(const grey_image *self, int64_t y, int64_t x, int place) {
    return pixel(self, y + ring_x[(place + 4) % RING], x + ring_x[place]) - pixel(self, y, x);
}

/* 0 unless it is over the threshold. */
static float corner_score(const grey_image *self, int64_t y, int64_t x) {
    if (y < RADIUS || x < RADIUS || y >= self->height - RADIUS || x >= self->width - RADIUS)
        return 0;
    float differences[RING], best = 0;
    for (int i = 0; i < RING / 2; i++) {
        differences[i] = difference(self, y, x, i);
        differences[i + RING / 2] = difference(self, y, x, i + RING / 2);
        if (fabsf(differences[i]) <= self->threshold &&
            fabsf(differences[i + RING / 2]) <= self->threshold)
            return 0;
    }
    for (int start = 0; start < RING; start++) {
        float least = INFINITY, sign = copysignf(1, differences[start]);
        if (!isfinite(differences[start])) return 0;
        for (int i = start; i < start + self->arc && least > best; i++)
            least = fminf(least, sign * differences[i % RING]);
        best = fmaxf(best, least);
    }
    return best > self->threshold ? best : 0;
}

static float kept_score(const grey_image *self, int64_t y, int64_t x) {
    float score = corner_score(self, y, x);
    for (int i = 0; i < 9 && score > 0 && self->suppress; i++)
        if (i != 4 && corner_score(self, y + i / 3 - 1, x + i % 3 - 1) >= score) return 0;
    return score;
}

/* The listed points are corners, in order, and no other corner ranks before the last. */
static bool lists_best(const grey_image *self, const int32_t *points, const float *scores,
                       int64_t rows, int64_t count) {
    float last_score = INFINITY;
    int64_t last_place = -1, ahead = 0;
    for (int64_t i = 0; i < rows; i++) {
        int64_t x = points[2 * i], y = points[2 * i + 1], place = y * self->width + x;
        if (i >= count) {
            if (x != 0 || y != 0 || scores[i] != 0) return false;
            continue;
        }
        if (scores[i] == 0 || scores[i] != kept_score(self, y, x) || scores[i] > last_score ||
            (scores[i] == last_score && place <= last_place))
            return false;
        last_score = scores[i];
        last_place = place;
    }
#pragma omp parallel for reduction(+ : ahead)
    for (int64_t y = 0; y < self->height; y++)
        for (int64_t x = 0; x < self->width; x++) {
            float score = kept_score(self, y, x);
            ahead += count < rows ? score > 0
                                  : score > last_score ||
                                        (score == last_score && y * self->width + x <= last_place);
        }
    return count <= rows && ahead == count;
}

int64_t check_fast(const row *self, const sample_array *inputs, const sample_array *outputs) {
    const int64_t *shape = inputs->shape + (inputs->rank == 4);
    int64_t rows = outputs[1].shape[outputs[1].rank - 1];
    grey_image image = {inputs,
                        0,
                        shape[0],
                        shape[1],
                        strtod(row_argument(self, "threshold"), NULL),
                        (int)row_integer(self, "arc"),
                        row_has_flag(self, "suppress")};
    for (int64_t i = 0; i < sample_count(&outputs[2]); i++, image.first += shape[0] * shape[1])
        if (!lists_best(&image, (int32_t *)outputs[0].data + 2 * i * rows,
                        (float *)outputs[1].data + i * rows, rows,
                        (int64_t)sample_get(&outputs[2], i)))
            return 2 * i * rows;
    return -1;
}

/* The nearest candidate but `taken`. */
static int64_t nearest(const uint8_t *query, const uint8_t *candidates, int64_t count,
                       int64_t bytes, int64_t taken, int32_t *least) {
    int64_t best = -1;
    *least = INT32_MAX;
    for (int64_t index = 0; index < count; index++) {
        int32_t distance = 0;
        for (int64_t i = 0; i < bytes; i++)
            distance += __builtin_popcount(query[i] ^ candidates[index * bytes + i]);
        if (index == taken || distance >= *least) continue;
        *least = distance;
        best = index;
    }
    return best;
}

int64_t check_match(const row *self, const sample_array *inputs, const sample_array *outputs) {
    (void)self;
    int last = inputs->rank - 1;
    int64_t bytes = inputs[0].shape[last], rows = inputs[0].shape[last - 1],
            count = inputs[1].shape[last - 1];
    int64_t queries = sample_count(outputs) / 2;
    for (int64_t query = queries - 1; query >= 0; query -= 1 + queries / CHECKED_QUERIES)
        for (int64_t i = 2 * query, found = -1; i < 2 * query + 2; i++) {
            int32_t distance;
            found = nearest((uint8_t *)inputs[0].data + query * bytes,
                            (uint8_t *)inputs[1].data + query / rows * count * bytes, count, bytes,
                            found, &distance);
            if (sample_get(&outputs[0], i) != found || sample_get(&outputs[1], i) != distance)
                return i;
        }
    return -1;
}
