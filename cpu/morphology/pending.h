/* Rows whose fold into their least or greatest is put off, so that one pass takes several. */
#ifndef CPU_MORPHOLOGY_PENDING_H
#define CPU_MORPHOLOGY_PENDING_H

#include "cpu/kernels/morphology/kernels.h"

enum {
    MOST_SOURCES = 24, /* of one pass */
    /* How many times longer a pass makes a run. The last may do more, which saves a pass. */
    WIDENING = 4,
    LAST_WIDENING = 6
};

typedef struct pending {
    const extreme_kernels *kernels;
    char *next, *other; /* where passes write, in turn */
    int64_t count, bytes;
    const char *sources[MOST_SOURCES];
} pending;

/* `buffers` are two of `buffer_bytes` each. */
static inline void pending_init(pending *self, const extreme_kernels *kernels, char *buffers,
                                int64_t buffer_bytes, int64_t bytes) {
    self->kernels = kernels;
    self->next = buffers;
    self->other = buffers + buffer_bytes;
    self->count = 0;
    self->bytes = bytes;
}

/* The target becomes the one pending row. */
static inline void fold_into(pending *self, char *target) {
    self->kernels->rows(&(row_fold){self->sources, self->count, self->bytes, target});
    self->sources[0] = target;
    self->count = 1;
}

static inline void fold_pending(pending *self) {
    char *target = self->next;
    fold_into(self, target);
    self->next = self->other;
    self->other = target;
}

static inline void add_source(pending *self, const char *source) {
    if (self->count == MOST_SOURCES) fold_pending(self);
    self->sources[self->count++] = source;
}

/* Each element becomes the fold of `span` that start with it and are `step` bytes apart. */
static inline void widen(pending *self, int64_t span, int64_t step) {
    for (int64_t covered = 1, reach; covered < span; covered += reach) {
        reach = span <= LAST_WIDENING * covered ? span - covered : (WIDENING - 1) * covered;
        if (self->count > (reach > covered ? 1 : 2)) fold_pending(self);
        for (int64_t shift = 0, count = self->count; shift < reach;) {
            shift = min64(shift + covered, reach);
            for (int64_t i = 0; i < count; i++) add_source(self, self->sources[i] + shift * step);
        }
        self->bytes -= reach * step;
    }
}

#endif
