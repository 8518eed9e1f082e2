/* Streaming stores for output that arrives in pieces. A cache line that is only partly streamed is
 * far slower than a whole one, so the end of each piece is held back until the next one joins it.
 */
#ifndef CPU_KERNELS_STREAMS_H
#define CPU_KERNELS_STREAMS_H

#include "cpu/isa.h"
#include "src/core/common.h"
#include <string.h>

typedef struct stream_tail {
    /* The end of the last piece, and room for the start of the next. */
    _Alignas(CACHE_LINE) char lines[2][CACHE_LINE];
    char *end; /* of the last piece in the target; NULL if nothing is held */
} stream_tail;

static inline void stream_flush(stream_tail *tail) {
    size_t held = (uintptr_t)tail->end % CACHE_LINE;
    if (held > 0) memcpy(tail->end - held, tail->lines[0] + CACHE_LINE - held, held);
    tail->end = NULL;
}

typedef struct stream_kernels {
    /* Copies rows of `bytes` each. Row i continues tails[i * tail_step]. */
    void (*rows)(stream_tail *tails, int64_t tail_step, char *target, int64_t target_row,
                 const char *source, int64_t source_row, int64_t rows, int64_t bytes);
} stream_kernels;

ISA_DECLARE(stream_kernels, stream_table);

#endif
