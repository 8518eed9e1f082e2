/* Template: the resample_kernels for pixels of type T. Linear blends of floats go the short way,
 * and again with care if any result was not finite. */
#include "cpu/kernels/image/vectors_of_type.h"

#define ON_LANES(name) OF_REAL(lanes_##name)

#if TRAIT(BITS) <= 16 || T_IS_FLOAT
INLINE REAL_VECTOR TYPED(tap)(const char *row, const int64_t *sources, const u8 *order) {
#if !SHUFFLES_BYTES
    REAL_VECTOR values = {0};
    for (int i = 0; i < LANES(REAL); i++)
        values[i] = *(const T *)(row + sources[0] +
                                 order[i * sizeof(REAL) + T_IS_SIGNED * (4 - sizeof(T))]);
    return values;
#elif T_IS_FLOAT
    return (REAL_VECTOR)shuffle_bytes(load_segments(row, sources), load_u8(order));
#else
    vector_i32 values = (vector_i32)shuffle_bytes(load_segments(row, sources), load_u8(order));
    return __builtin_convertvector(T_IS_SIGNED ? values >> (32 - TRAIT(BITS)) : values, vector_f32);
#endif
}

#define TAP(index) \
    TYPED(tap)(row + (index)*plan->tap_bytes, sources, plan->orders + i * SEGMENT_BYTES)
#define WEIGHT(index) OF_REAL(load)(plan->weights[index] + i * SEGMENT_BYTES)

INLINE REAL_VECTOR TYPED(weigh_taps)(const row_plan *plan, int64_t i, const char *row,
                                     const int64_t *sources, weighing how) {
#if T_IS_INTEGER
    if (how == BY_PAIRS) {
        /* u16 is moved into the range of i16 and back. An i8 is the upper byte of its i16. */
        const u32 bias = T_IS_SIGNED ? 0 : TRAIT(HIGHEST) & 0x8000,
                  unit = T_IS_SIGNED ? 1 << (16 - TRAIT(BITS)) : 1;
        vector_u32 pairs =
            shuffle_bytes(load_segments(row, sources), load_u8(plan->orders + i * SEGMENT_BYTES));
        vector_i32 sums =
            dot_pairs(pairs ^ bias * 0x10001, (vector_u32)WEIGHT(0)) + (i32)bias * plan->pair_total;
        return __builtin_convertvector(sums, vector_f32) * (1 / (f32)(unit * plan->pair_total));
    }
#endif
    if (how == BY_LINE) return ON_LANES(finite)(TAP(0), TAP(1), WEIGHT(0));
    if (how == BY_LINE_WITH_CARE) return ON_LANES(any)(TAP(0), TAP(1), WEIGHT(0));
    if (how == BY_CUBIC)
        return ON_LANES(cubic)((REAL_VECTOR[]){WEIGHT(0), WEIGHT(1), WEIGHT(2), WEIGHT(3)}, TAP(0),
                               TAP(1), TAP(2), TAP(3));
    REAL_VECTOR sum = TAP(0) * WEIGHT(0);
    for (int64_t tap = 1; tap < plan->taps - 2;) {
        REAL_VECTOR part = {0};
        for (int64_t end = min64(tap + SUMMED_TOGETHER, plan->taps - 2); tap < end; tap++)
            part = OF_REAL(multiply_add)(TAP(tap), WEIGHT(1), part);
        sum += part;
    }
    return ON_LANES(add)(ON_LANES(add)(sum, TAP(plan->taps - 2), WEIGHT(2)), TAP(plan->taps - 1),
                         WEIGHT(3));
}

INLINE bool TYPED(along_by)(row_plan plan, int64_t first, int64_t end, REAL *working,
                            const char *row, int64_t ahead, weighing how, bool dense) {
    enum { EACH = SEGMENT_BYTES / sizeof(REAL) };
    REAL_VECTOR total = {0};
    for (int64_t group = first; group < end; group += SEGMENT_GROUP) {
        if (how != BY_AREA) prefetch_at(row + plan.sources[group], ahead);
        for (int part = 0; part < SEGMENT_GROUP; part += SEGMENTS) {
            const int64_t i = group + part;
            REAL_VECTOR values = TYPED(weigh_taps)(&plan, i, row, plan.sources + i, how);
            if (T_IS_FLOAT && how == BY_LINE) total += values;
            if (dense)
                OF_REAL(store)(working + i * EACH, values);
            else
                store_segments((vector_u32)values, working, plan.targets + i, sizeof(REAL));
        }
    }
    return T_IS_INTEGER || how != BY_LINE || ON_LANES(are_finite)(total);
}

static void TYPED(along)(const row_plan *plan, int64_t first, int64_t end, void *working,
                         const char *row, int64_t ahead) {
#define ALONG(how, dense) TYPED(along_by)(*plan, first, end, working, row, ahead, how, dense)
#define ALONG_FAST(how) (plan->dense ? ALONG(how, true) : ALONG(how, false))
    if (plan->method == KILN_CUBIC)
        ALONG(BY_CUBIC, plan->dense);
    else if (T_IS_FLOAT && plan->method == KILN_AREA)
        ALONG(BY_AREA, plan->dense);
    else if (T_IS_INTEGER && plan->pair_total > 0)
        ALONG_FAST(BY_PAIRS);
    else if (T_IS_INTEGER)
        ALONG(BY_LINE, plan->dense);
    else if (!ALONG_FAST(BY_LINE))
        ALONG(BY_LINE_WITH_CARE, plan->dense);
}
#else
#define along_i32 NULL
#define along_u32 NULL
#define along_i64 NULL
#define along_u64 NULL
#endif

#define BLOCK (PUT_VECTORS * LANES(REAL))

/* Returns the sum of the results. */
INLINE REAL_VECTOR TYPED(blend_block)(T *pixels, const REAL *const *rows, int64_t i,
                                      const REAL_VECTOR *weights, int taps, bool careful) {
    REAL_VECTOR values[PUT_VECTORS];
#define ROW(index) OF_REAL(load)(rows[index] + i)
    for (int v = 0; v < PUT_VECTORS; v++, i += LANES(REAL))
        values[v] = taps == 4 ? ON_LANES(cubic)(weights, ROW(0), ROW(1), ROW(2), ROW(3))
                    : careful ? ON_LANES(any)(ROW(0), ROW(1), weights[0])
                              : ON_LANES(finite)(ROW(0), ROW(1), weights[0]);
    if (T_IS_FLOAT || TRAIT(BITS) <= 16 || taps == 4) {
        TYPED(put_pixels)(pixels, values);
    } else {
        /* A linear blend is in range, and wide integers are slow to saturate. */
        REAL apart[BLOCK];
        for (int v = 0; v < PUT_VECTORS; v++) OF_REAL(store)(apart + v * LANES(REAL), values[v]);
#pragma omp simd
        for (int j = 0; j < BLOCK; j++) pixels[j] = TYPED(round_within)(apart[j]);
    }
    return values[0] + values[1] + (values[2] + values[3]);
}

/* Makes elements [first, end), which are whole blocks if they are streamed, and otherwise at least
 * one. The last block overlaps the one before. */
INLINE bool TYPED(between_by)(int64_t first, int64_t end, T *pixels, const void *const *given,
                              int taps, REAL fraction, bool streams, bool careful) {
    const REAL *rows[] = {given[0], given[1], given[taps - 2], given[taps - 1]};
    REAL_VECTOR weights[4] = {OF_REAL(splat)(fraction)}, total = {0};
    if (taps == 4) ON_LANES(cubic_weights)(weights, weights[0]);
    for (int64_t next = first; next < end; next += BLOCK) {
        const int64_t i = min64(next, end - BLOCK);
        T block[BLOCK];
        total += TYPED(blend_block)(block, rows, i, weights, taps, careful);
        for (int j = 0; j < BLOCK; j += LANES(T))
            (streams ? stream_vector : store_u8)(pixels + i + j, load_u8(block + j));
    }
    return !T_IS_FLOAT || ON_LANES(are_finite)(total);
}

static void TYPED(between_range)(int64_t first, int64_t end, T *pixels, const void *const *rows,
                                 int taps, REAL fraction, bool streams) {
#define BETWEEN(taps, streams, careful) \
    TYPED(between_by)(first, end, pixels, rows, taps, fraction, streams, careful)
    if (end - first >= BLOCK) {
        if (taps == 4)
            BETWEEN(4, streams, false);
        else if (!(streams ? BETWEEN(2, true, false) : BETWEEN(2, false, false)))
            BETWEEN(2, streams, true);
    } else if (first < end) {
        T block[BLOCK];
        const void *moved[4];
        for (int i = 0; i < taps; i++) moved[i] = (const REAL *)rows[i] + first;
        TYPED(between_range)(0, BLOCK, block, moved, taps, fraction, false);
        memcpy(pixels + first, block, (end - first) * sizeof(T));
    }
}

static void TYPED(between)(int64_t count, void *pixels, const void *const *rows, int taps,
                           double fraction, bool streams) {
    const int64_t unit = max64(BLOCK, CACHE_LINE / sizeof(T));
    int64_t first = 0, end = 0;
    if (streams) {
        first = min64(count, (int64_t)(-(uintptr_t)pixels % CACHE_LINE / sizeof(T)));
        end = first + (count - first) / unit * unit;
        TYPED(between_range)(0, first, pixels, rows, taps, (REAL)fraction, false);
        TYPED(between_range)(first, end, pixels, rows, taps, (REAL)fraction, true);
    }
    TYPED(between_range)(end, count, pixels, rows, taps, (REAL)fraction, false);
}

INLINE void TYPED(accumulate_by)(int64_t count, REAL *working, const void *const *given,
                                 const double *weights, int row_count, bool adds) {
    const T *rows[4];
    REAL scales[4];
    for (int r = 0; r < row_count; r++) {
        rows[r] = given[r];
        scales[r] = (REAL)weights[r];
    }
    int64_t i = 0;
    for (; i + LANES(REAL) <= count; i += LANES(REAL)) {
        REAL_VECTOR sum = adds ? OF_REAL(load)(working + i) : (REAL_VECTOR){0};
        for (int r = 0; r < row_count; r++)
            sum = OF_REAL(multiply_add)(TYPED(get_pixels)(rows[r] + i), OF_REAL(splat)(scales[r]),
                                        sum);
        OF_REAL(store)(working + i, sum);
    }
    for (; i < count; i++) {
        REAL_VECTOR sum = OF_REAL(splat)(adds ? working[i] : 0);
        for (int r = 0; r < row_count; r++)
            sum = OF_REAL(multiply_add)(OF_REAL(splat)(TYPED(to_working)(rows[r][i])),
                                        OF_REAL(splat)(scales[r]), sum);
        working[i] = sum[0];
    }
}

static void TYPED(accumulate)(int64_t count, void *working, const void *const *rows,
                              const double *weights, int row_count, bool adds) {
    switch (row_count) {
    case 1: TYPED(accumulate_by)(count, working, rows, weights, 1, adds); break;
    case 2: TYPED(accumulate_by)(count, working, rows, weights, 2, adds); break;
    case 3: TYPED(accumulate_by)(count, working, rows, weights, 3, adds); break;
    default: TYPED(accumulate_by)(count, working, rows, weights, 4, adds);
    }
}

#include "cpu/kernels/image/halve_of_type.h"

#undef TAP
#undef WEIGHT
