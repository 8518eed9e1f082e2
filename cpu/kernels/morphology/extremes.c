/* The least or the greatest of some rows, element by element. NaN propagates, and the earliest of
 * equal values is kept, so folding an element again changes nothing. */
#include "cpu/kernels/morphology/kernels.h"
#include "cpu/kernels/morphology/order.h"

enum { BLOCK_VECTORS = 4, BLOCK_BYTES = BLOCK_VECTORS * VECTOR_BYTES, WINDOW_VECTORS = 2 };

#define EACH_VECTOR _Pragma("GCC unroll 4") for (int64_t v = 0; v < vectors; v++)

typedef vector_u8 combine_function(vector_u8 sofar, vector_u8 next);

INLINE void fold_vectors(vector_u8 *results, const char *const *sources, int64_t count, int64_t at,
                         int vectors, combine_function *combine) {
    EACH_VECTOR results[v] = load_u8(sources[0] + at + v * VECTOR_BYTES);
    for (int64_t i = 1; i < count; i++) {
        const char *source = sources[i] + at;
        EACH_VECTOR results[v] = combine(results[v], load_u8(source + v * VECTOR_BYTES));
    }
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
    for (vector_u8 result; at < end; at += VECTOR_BYTES) {
        int64_t start = min64(at, max64(end - VECTOR_BYTES, 0));
        fold_vectors(&result, job->sources, job->count, start, 1, combine);
        store_u8(job->target + start, result);
    }
}

/* Returns where the whole blocks end. */
INLINE int64_t fold_blocks(const row_fold *job, const char *const *sources, int64_t count,
                           int64_t at, combine_function *combine) {
    const int vectors = BLOCK_VECTORS;
    for (vector_u8 results[BLOCK_VECTORS]; at + BLOCK_BYTES <= job->bytes; at += BLOCK_BYTES) {
        for (int i = 0; i < BLOCK_BYTES && job->ahead; i += CACHE_LINE)
            __builtin_prefetch(job->ahead + at + i, 0, 2);
        fold_vectors(results, sources, count, at, vectors, combine);
        if (job->streams)
            EACH_VECTOR stream_vector(job->target + at + v * VECTOR_BYTES, results[v]);
        else
            EACH_VECTOR store_u8(job->target + at + v * VECTOR_BYTES, results[v]);
    }
    return at;
}

INLINE void fold_rows(const row_fold *given, combine_function *combine) {
    const row_fold job = *given;
    if (job.bytes < VECTOR_BYTES) {
        fold_short(&job, combine);
        return;
    }
    /* A store that straddles two cache lines costs more than such a load. */
    int64_t at = job.bytes < 2 * BLOCK_BYTES ? 0 : (int64_t)(-(uintptr_t)job.target % CACHE_LINE);
    fold_singly(&job, 0, at, combine);
    const char *const *all = job.sources;
    at = job.count == 3
             ? fold_blocks(&job, (const char *[]){all[0], all[1], all[2]}, 3, at, combine)
             : fold_blocks(&job, all, job.count, at, combine);
    fold_singly(&job, at, job.bytes, combine);
}

/* Four windows share all but three rows at each end. */
INLINE void fold_windows(const row_fold *given, int64_t pitch, combine_function *combine) {
    const row_fold job = *given;
    const char *const *last = job.sources + job.count - 3;
    const char *const ends[] = {job.sources[0], job.sources[1], job.sources[2],
                                last[0],        last[1],        last[2]};
    const int vectors = WINDOW_VECTORS;
    for (int64_t next = 0; next < job.bytes; next += WINDOW_VECTORS * VECTOR_BYTES) {
        int64_t at = min64(next, job.bytes - WINDOW_VECTORS * VECTOR_BYTES);
        vector_u8 core[WINDOW_VECTORS], end[6];
        fold_vectors(core, job.sources + 3, job.count - 6, at, vectors, combine);
        EACH_VECTOR {
            for (int i = 0; i < 6; i++) end[i] = load_u8(ends[i] + at + v * VECTOR_BYTES);
            vector_u8 from_2 = combine(core[v], end[2]), from_1 = combine(from_2, end[1]);
            vector_u8 two_more = combine(end[3], end[4]);
            char *target = job.target + at + v * VECTOR_BYTES;
            store_u8(target, combine(from_1, end[0]));
            store_u8(target + pitch, combine(from_1, end[3]));
            store_u8(target + 2 * pitch, combine(from_2, two_more));
            store_u8(target + 3 * pitch, combine(combine(core[v], two_more), end[5]));
        }
    }
}

/* A comparison's all-ones are a NaN. */
#define DEFINE_FOLD(name, type)                                                                   \
    INLINE vector_u8 keep_##name##_##type(vector_u8 sofar, vector_u8 next) {                      \
        vector_##type values = (vector_##type)next;                                               \
        vector_u8 kept = (vector_u8)name##_##type(values, (vector_##type)sofar);                  \
        return KIND_##type == FLOAT_KIND ? kept | (vector_u8)(values != (vector_##type)next)      \
                                         : kept;                                                  \
    }                                                                                             \
    static void name##_rows_##type(const row_fold *job) { fold_rows(job, keep_##name##_##type); } \
    static void name##_windows_##type(const row_fold *job, int64_t pitch) {                       \
        fold_windows(job, pitch, keep_##name##_##type);                                           \
    }
#define DEFINE_FOLDS(type) DEFINE_FOLD(lesser, type) DEFINE_FOLD(greater, type)
EACH_REAL_TYPE(DEFINE_FOLDS)

#define ENTRY(type)                                                \
    [DTYPE_##type] = {{lesser_rows_##type, lesser_windows_##type}, \
                      {greater_rows_##type, greater_windows_##type}},
const extreme_table ISA_SYMBOL(morphology_extremes) = {{EACH_REAL_TYPE(ENTRY)}};
