/* Writes one worker's tiles to one output of a map. */
#ifndef CPU_TILE_WRITER_H
#define CPU_TILE_WRITER_H

#include "cpu/interpreter.h"
#include "cpu/kernels/streams.h"

/* Shorter stretches of output have too few whole cache lines to stream. */
enum { SHORTEST_STREAM = 512 };

typedef struct tile_writer {
    const cpu_device *cpu;
    int64_t size;
    int64_t tail_count; /* 0 if it does not stream */
    stream_tail *tails;
} tile_writer;

static inline bool can_stream(const tiling *tiles, int operand_index, int64_t size) {
    const int64_t *strides = tiles->strides[operand_index];
    int64_t stretch = tiles->shape[tiles->column_axis] * size;
    if (strides[tiles->row_axis] == stretch) stretch *= tiles->shape[tiles->row_axis];
    return strides[tiles->column_axis] == size && stretch >= SHORTEST_STREAM;
}

/* Where a tile has only part of each of its rows, the next tile continues every one of them. */
static inline int64_t count_tails(const tiling *tiles) {
    bool parted = tiles->extents[tiles->column_axis] < tiles->shape[tiles->column_axis];
    return parted ? tiles->extents[tiles->row_axis] : 1;
}

/* `space` is aligned, and has room for the tails. */
static inline void writer_begin(tile_writer *self, void *space) {
    self->tails = space;
    for (int64_t i = 0; i < self->tail_count; i++) self->tails[i].end = NULL;
}

static inline void writer_end(const tile_writer *self) {
    for (int64_t i = 0; i < self->tail_count; i++) stream_flush(&self->tails[i]);
}

/* If it streams, the rows of `source` must be contiguous. */
static inline void writer_put(const tile_writer *self, patch target, patch source,
                              const tile *current) {
    int64_t rows = current->rows, columns = current->columns;
    if (patch_is_packed(target, current, self->size) &&
        patch_is_packed(source, current, self->size)) {
        columns *= rows;
        rows = 1;
    }
    if (target.row_stride == self->size && target.column_stride != self->size)
        move_patch(self->cpu, self->size, patch_transposed(target), patch_transposed(source),
                   current->columns, current->rows);
    else if (self->tail_count == 0)
        move_patch(self->cpu, self->size, target, source, rows, columns);
    else
        ISA_PICK(self->cpu->isa, stream_table)
            ->rows(self->tails, self->tail_count > 1, target.data, target.row_stride, source.data,
                   source.row_stride, rows, columns * self->size);
}

#endif
