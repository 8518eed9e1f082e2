/* Cuts the space of a map or a fold into tiles of rows x columns that fit the L1 cache. */
#ifndef CPU_TILING_H
#define CPU_TILING_H

#include "src/core/task.h"

enum { MAX_TILED_RANK = KILN_MAX_RANK + 1 };

/* Tiles are numbered in row-major order of these axes. A fold's reduced axes come last. */
typedef struct tiling {
    int rank, kept_rank;
    int row_axis, column_axis;
    int64_t shape[MAX_TILED_RANK];
    int64_t extents[MAX_TILED_RANK];                           /* of a whole tile */
    int64_t strides[MAX_INPUTS + MAX_OUTPUTS][MAX_TILED_RANK]; /* in bytes, as task_operand */
    char *bases[MAX_INPUTS + MAX_OUTPUTS];
} tiling;

typedef struct tile {
    int64_t rows, columns;
    int64_t start[MAX_TILED_RANK];
} tile;

/* One operand's part of a tile. Strides are in bytes. */
typedef struct patch {
    char *data;
    int64_t row_stride, column_stride;
} patch;

/* A tile has about `elements` elements, or more if an operand has to be transposed. */
void tiling_init(tiling *self, const task *work_item, int64_t elements);

/* Among the axes before `end`; the later of equals. */
int longest_axis(const layout *space, int end);

/* The number of tiles across axes [first, last). */
int64_t tiling_count(const tiling *self, int first, int last);

static inline int64_t tiling_capacity(const tiling *self) {
    return self->extents[self->row_axis] * self->extents[self->column_axis];
}

void tile_seek(const tiling *self, int64_t number, tile *result);

static inline void tile_measure(const tiling *self, tile *current) {
    int row = self->row_axis, column = self->column_axis;
    current->rows = min64(self->extents[row], self->shape[row] - current->start[row]);
    current->columns = min64(self->extents[column], self->shape[column] - current->start[column]);
}

static inline void tile_advance(const tiling *self, tile *current) {
    for (int axis = self->rank - 1; axis >= 0; axis--) {
        current->start[axis] += self->extents[axis];
        if (current->start[axis] < self->shape[axis]) break;
        current->start[axis] = 0;
    }
    tile_measure(self, current);
}

static inline patch tile_patch(const tiling *self, const tile *current, int operand_index) {
    const int64_t *strides = self->strides[operand_index];
    int64_t offset = 0;
    for (int axis = 0; axis < self->rank; axis++) offset += current->start[axis] * strides[axis];
    return (patch){self->bases[operand_index] + offset, strides[self->row_axis],
                   strides[self->column_axis]};
}

static inline bool patch_is_packed(patch part, const tile *current, int64_t size) {
    return part.column_stride == size &&
           (current->rows == 1 || part.row_stride == current->columns * size);
}

static inline patch patch_transposed(patch part) {
    return (patch){part.data, part.column_stride, part.row_stride};
}

static inline patch packed_patch(const void *data, int64_t columns, int64_t size) {
    return (patch){(char *)data, columns * size, size};
}

#endif
