#include "tests/cases/features_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct corner {
    int64_t y, x;
    long double score;
} corner;

/* One image of a batch, and how it is searched. */
typedef struct scene {
    const tensor *images;
    int64_t index, height, width, margin;
    double threshold;
    int arc;
    bool suppress;
} scene;

static scene scene_of(const tensor *images, int64_t margin, double threshold, int arc,
                      bool suppress) {
    const int64_t *shape = images->shape + (images->rank == 4);
    return (scene){images, 0, shape[0], shape[1], margin, threshold, arc, suppress};
}

static long double pixel(const scene *self, int64_t y, int64_t x) {
    return (float)tensor_real(self->images, (self->index * self->height + y) * self->width + x);
}

static long double score_at(const scene *self, int64_t y, int64_t x) {
    static const int ring[16][2] = {{-3, 0}, {-3, 1},  {-2, 2},  {-1, 3}, {0, 3},  {1, 3},
                                    {2, 2},  {3, 1},   {3, 0},   {3, -1}, {2, -2}, {1, -3},
                                    {0, -3}, {-1, -3}, {-2, -2}, {-3, -1}};
    float differences[16], best = 0;
    for (int i = 0; i < 16; i++) {
        differences[i] = (float)(pixel(self, y + ring[i][0], x + ring[i][1]) - pixel(self, y, x));
        if (!isfinite(differences[i])) return 0;
    }
    for (int trial = 0; trial < 32; trial++) {
        float least = INFINITY;
        for (int i = 0; i < self->arc && least > best; i++) {
            float next = differences[(trial + i) % 16] * (trial < 16 ? 1.0F : -1.0F);
            least = next < least ? next : least;
        }
        best = least > best ? least : best;
    }
    return best;
}

static int compare_corners(const void *first, const void *second) {
    const corner *a = first, *b = second;
    if (a->score != b->score) return a->score > b->score ? -1 : 1;
    return (int)(a->y != b->y ? a->y - b->y : a->x - b->x);
}

/* All of them, best first. The caller frees the list. */
static corner *list_corners(const scene *self, int64_t *count) {
    int64_t width = self->width, pixels = self->height * width;
    long double *scores = calloc(pixels + 1, sizeof *scores);
    corner *list = malloc((pixels + 1) * sizeof *list);
    for (int64_t y = self->margin; y < self->height - self->margin; y++)
        for (int64_t x = self->margin; x < width - self->margin; x++)
            scores[y * width + x] = score_at(self, y, x);
    *count = 0;
    for (int64_t i = 0; i < pixels; i++) {
        bool kept = scores[i] > self->threshold;
        for (int j = 0; j < 9 && kept && self->suppress; j++)
            kept = j == 4 || scores[i] > scores[i + (j / 3 - 1) * width + j % 3 - 1];
        if (kept) list[(*count)++] = (corner){i / width, i % width, scores[i]};
    }
    qsort(list, *count, sizeof *list, compare_corners);
    free(scores);
    return list;
}

/* Zeros, with `rank` axes after any batch. */
static expectation expect_zeros(kiln_dtype dtype, bool batched, int64_t batch, int rank,
                                int64_t rows, int64_t columns) {
    expectation result =
        expectation_create(dtype, batched + rank, (int64_t[]){batch, rows, columns} + !batched);
    for (int64_t i = 0; i < result.form.count; i++) result.values[i] = 0;
    return result;
}

expectation fast_reference(const op_case *row, const tensor *image) {
    static const kiln_dtype dtypes[] = {KILN_I32, KILN_F32, KILN_I64};
    int64_t rows = (int64_t)case_number(row, "max_points"),
            batch = image->rank == 4 ? image->shape[0] : 1, count;
    expectation result =
        expect_zeros(dtypes[row->result], image->rank == 4, batch, 2 - row->result, rows, 2);
    scene each = scene_of(image, 3, case_number(row, "threshold"), (int)case_number(row, "arc"),
                          case_has(row, "suppress", "true"));
    for (; each.index < batch; each.index++) {
        corner *list = list_corners(&each, &count);
        count = count < rows ? count : rows;
        if (row->result == 2) result.values[each.index] = count;
        for (int64_t i = 0, at = each.index * rows; i < count && row->result < 2; i++, at++) {
            if (row->result == 1) {
                result.values[at] = list[i].score;
                continue;
            }
            result.values[2 * at] = list[i].x;
            result.values[2 * at + 1] = list[i].y;
        }
        free(list);
    }
    return result;
}

static long double harris_at(const scene *self, int64_t y, int64_t x) {
    long double xx = 0, yy = 0, xy = 0;
    for (int i = 0; i < 49; i++) {
        long double dx = 0, dy = 0;
        for (int v = -1; v <= 1; v++)
            for (int u = -1; u <= 1; u++) {
                long double value = pixel(self, y + i / 7 - 3 + v, x + i % 7 - 3 + u) / 255 / 4;
                dx += value * u * (2 - abs(v));
                dy += value * v * (2 - abs(u));
            }
        xx += dx * dx / 49;
        yy += dy * dy / 49;
        xy += dx * dy / 49;
    }
    return xx * yy - xy * xy - 0.04L * (xx + yy) * (xx + yy);
}

static long double angle_at(const scene *self, int64_t y, int64_t x) {
    long double along_x = 0, along_y = 0;
    for (int v = -15; v <= 15; v++)
        for (int u = -15; u <= 15; u++) {
            if (hypot(u, v) > 15.5) continue;
            along_x += u * pixel(self, y + v, x + u);
            along_y += v * pixel(self, y + v, x + u);
        }
    return atan2l(along_y, along_x);
}

expectation orb_reference(const op_case *row, const tensor *image) {
    int64_t rows = (int64_t)case_number(row, "max_points"), count;
    expectation result = expect_zeros(KILN_F32, false, 1, 2, rows, KILN_ORB_COLUMNS);
    scene whole = scene_of(image, 16, 20, 9, true);
    corner *list = list_corners(&whole, &count);
    count = count < 2 * rows ? count : 2 * rows;
    for (int64_t i = 0; i < count; i++) list[i].score = harris_at(&whole, list[i].y, list[i].x);
    qsort(list, count, sizeof *list, compare_corners);
    for (int64_t i = 0; i < count && i < rows; i++) {
        const long double values[] = {list[i].x, list[i].y, angle_at(&whole, list[i].y, list[i].x),
                                      1, list[i].score};
        for (int j = 0; j < KILN_ORB_COLUMNS; j++)
            result.values[i * KILN_ORB_COLUMNS + j] = values[j];
        result.tolerances[i * KILN_ORB_COLUMNS + KILN_ORB_ANGLE] = 0x1p-14L;
        result.tolerances[i * KILN_ORB_COLUMNS + KILN_ORB_SCORE] =
            3 * type_ulp(KILN_F32, list[i].score);
    }
    free(list);
    return result;
}

static int64_t batch_of(const tensor *lists) { return lists->rank == 3 ? lists->shape[0] : 1; }

/* One side's list for an element of the batch, and its rows in use. */
static const uint8_t *list_of(const tensor *inputs, int side, int64_t list, int64_t *rows) {
    const tensor *lists = &inputs[side], *counts = &inputs[side + 2];
    *rows = lists->shape[lists->rank - 2];
    if (counts->count > 0) *rows = (int64_t)fminl(*rows, tensor_real(counts, list % counts->count));
    return (uint8_t *)lists->data + list % batch_of(lists) * (lists->count / batch_of(lists));
}

expectation match_reference(const op_case *row, const tensor *inputs) {
    int64_t batch = batch_of(inputs) == 1 ? batch_of(inputs + 1) : batch_of(inputs);
    int64_t rows = inputs->shape[inputs->rank - 2], bytes = inputs->shape[inputs->rank - 1], used,
            count;
    expectation result = expect_zeros(row->result ? KILN_I32 : KILN_I64,
                                      inputs[0].rank + inputs[1].rank > 4, batch, 2, rows, 2);
    for (int64_t at = 0; at < batch * rows; at++) {
        const uint8_t *query = list_of(inputs, 0, at / rows, &used) + at % rows * bytes;
        const uint8_t *candidates = list_of(inputs, 1, at / rows, &count);
        int64_t found[2][2] = {{-1, INT32_MAX}, {-1, INT32_MAX}};
        for (int64_t i = 0; i < count && at % rows < used; i++) {
            int64_t next[2] = {i, 0};
            for (int64_t j = 0; j < bytes; j++)
                next[1] += __builtin_popcount(query[j] ^ candidates[i * bytes + j]);
            if (next[1] >= found[1][1]) continue;
            memcpy(found[1], next[1] < found[0][1] ? found[0] : next, sizeof next);
            if (next[1] < found[0][1]) memcpy(found[0], next, sizeof next);
        }
        for (int i = 0; i < 2; i++) result.values[2 * at + i] = found[i][row->result];
    }
    return result;
}
