/* The least or the greatest of some rows, element by element. NaN propagates, and the earliest of
 * equal values is kept, so folding an element again changes nothing. */
#include "cpu/kernels/morphology/kernels.h"
#include "cpu/kernels/morphology/order.h"

enum { BLOCK_VECTORS = 4, BLOCK_BYTES = BLOCK_VECTORS * VECTOR_BYTES };

typedef vector_u8 combine_function(vector_u8 sofar, vector_u8 next);

INLINE void fold_vectors(const row_fold *job, int64_t at, int vectors, bool streams,
                         combine_function *combine) {
    vector_u8 results[BLOCK_VECTORS];
    const char *source = job->sources[0] + at;
    for (int v = 0; v < vectors; v++) results[v] = load_u8(source + v * VECTOR_BYTES);
    for (int64_t i = 1; i < job->count; i++) {
        source = job->sources[i] + at;
        for (int v = 0; v < vectors; v++)
            results[v] = combine(results[v], load_u8(source + v * VECTOR_BYTES));
    }
    for (int v = 0; v < vectors; v++)
        (streams ? stream_vector : store_u8)(job->target + at + v * VECTOR_BYTES, results[v]);
}

INLINE void fold_short(const row_fold *job, combine_function *combine) {
    vector_u8 result = {0}, next = {0};
    memcpy(&result, job->sources[0], job->bytes);
    for (int64_t i = 1; i < job->count; i++) {
        memcpy(&next, job->sources[i], job->bytes);
        result = combine(result, next);
    }
    memcpy(job->target, &result, job->bytes);
}

/* The last vector may reach back before `at`. */
INLINE void fold_singly(const row_fold *job, int64_t at, int64_t end, combine_function *combine) {
    for (; at < end; at += VECTOR_BYTES)
        fold_vectors(job, min64(at, max64(end - VECTOR_BYTES, 0)), 1, false, combine);
}

INLINE void fold_rows(const row_fold *given, combine_function *combine) {
    const row_fold job = *given;
    if (job.bytes < VECTOR_BYTES) {
        fold_short(&job, combine);
        return;
    }
    int64_t at = job.streams ? min64(-(uintptr_t)job.target % CACHE_LINE_BYTES, job.bytes) : 0;
    fold_singly(&job, 0, at, combine);
    for (; at + BLOCK_BYTES <= job.bytes; at += BLOCK_BYTES) {
        for (int i = 0; i < BLOCK_BYTES && job.ahead; i += CACHE_LINE_BYTES)
            __builtin_prefetch(job.ahead + at + i, 0, 2);
        if (job.streams)
            fold_vectors(&job, at, BLOCK_VECTORS, true, combine);
        else
            fold_vectors(&job, at, BLOCK_VECTORS, false, combine);
    }
    fold_singly(&job, at, job.bytes, combine);
}

/* A comparison's all-ones are a NaN. */
#define DEFINE_FOLD(name, type) \
    INLINE vector_u8 keep_##name##_##type(vector_u8 sofar, vector_u8 next) { \
        vector_##type values = (vector_##type)next; \
        vector_u8 kept = (vector_u8)name##_##type(values, (vector_##type)sofar); \
        return KIND_##type == FLOAT_KIND ? kept | (vector_u8)(values != (vector_##type)next) : kept; \
    } \
    static void fold_##name##_##type(const row_fold *job) { fold_rows(job, keep_##name##_##type); }
#define DEFINE_FOLDS(type) DEFINE_FOLD(lesser, type) DEFINE_FOLD(greater, type)
EACH_REAL_TYPE(DEFINE_FOLDS)

#define LEAST(type) [DTYPE_##type] = fold_lesser_##type,
#define GREATEST(type) [DTYPE_##type] = fold_greater_##type,
const extreme_table ISA_SYMBOL(morphology_extremes) = {
    {{EACH_REAL_TYPE(LEAST)}, {EACH_REAL_TYPE(GREATEST)}}};
