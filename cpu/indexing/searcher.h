/* Looks a task's samples up in its table, a block at a time. */
#ifndef CPU_INDEXING_SEARCHER_H
#define CPU_INDEXING_SEARCHER_H

#include "cpu/indexing/methods.h"

/* A packed operand, read as another type. */
typedef struct block_reader {
    const char *data;
    int64_t size;
    map_kernel convert; /* NULL if the type is its own */
} block_reader;

block_reader block_reader_create(const cpu_device *cpu, const operand *source, kiln_dtype dtype);

/* `room` holds SEARCH_BLOCK elements of 8 bytes. */
static inline const void *read_block(const block_reader *self, int64_t first, int64_t count,
                                     void *room) {
    const char *source = self->data + first * self->size;
    if (!self->convert) return source;
    self->convert(count, room, source, source, source);
    return room;
}

typedef struct searcher {
    const search_kernels *kernels;
    search_table table;
    block_reader samples;
    bool reversed; /* the table is a reversed copy of edges that descend */
} searcher;

/* Reports edges that are out of order, if the task can fault. */
kiln_status searcher_init(searcher *self, const cpu_device *cpu, const task *work_item);

static inline void searcher_find(const searcher *self, void *out, int64_t first, int64_t count,
                                 search_mode mode) {
    _Alignas(64) char room[SEARCH_BLOCK * 8];
    const void *values = read_block(&self->samples, first, count, room);
    if (self->table.is_even)
        self->kernels->bin_evenly(out, values, count, &self->table);
    else
        self->kernels->search(out, values, count, &self->table, mode);
}

#endif
