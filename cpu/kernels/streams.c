#include "cpu/kernels/streams.h"

#include "cpu/kernels/simd.h"

INLINE void stream_line(char *target, const char *source) {
    for (int i = 0; i < CACHE_LINE; i += VECTOR_BYTES)
        stream_vector(target + i, load_u8(source + i));
}

INLINE void copy_line(char *target, const char *source) {
    for (int i = 0; i < CACHE_LINE; i += VECTOR_BYTES) store_u8(target + i, load_u8(source + i));
}

INLINE void stream_piece(stream_tail *tail, char *target, const char *source, int64_t bytes) {
    int64_t done = (int64_t)(-(uintptr_t)target % CACHE_LINE);
    if (tail->end != target || bytes < CACHE_LINE) {
        stream_flush(tail);
        if (done > 0 || bytes < CACHE_LINE)
            memcpy(target, source, bytes < CACHE_LINE ? bytes : done);
        if (bytes < CACHE_LINE) return;
    } else if (done > 0) {
        copy_line(tail->lines[1], source);
        stream_line(target + done - CACHE_LINE, (const char *)tail->lines + done);
    }
    for (; done + CACHE_LINE <= bytes; done += CACHE_LINE)
        stream_line(target + done, source + done);
    if (done < bytes) copy_line(tail->lines[0], source + bytes - CACHE_LINE);
    tail->end = target + bytes;
}

static void stream_rows(stream_tail *tails, int64_t tail_step, char *target, int64_t target_row,
                        const char *source, int64_t source_row, int64_t rows, int64_t bytes) {
    for (int64_t i = 0; i < rows; i++)
        stream_piece(tails + i * tail_step, target + i * target_row, source + i * source_row,
                     bytes);
}

const stream_kernels ISA_SYMBOL(stream_table) = {stream_rows};
