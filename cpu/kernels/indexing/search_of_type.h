/* Template: the search_kernels of T. */
#include "cl/common/binary_search.h"

static f64 TYPED(entry)(const void *entries, i64 position) {
    return (f64)((const T *)entries)[position];
}

static bool TYPED(descends)(const void *entries, i64 length) {
    return TYPED(edges_descend)(entries, length);
}

static i64 TYPED(find_disorder)(const void *entries, i64 length, bool descending) {
    for (i64 i = 0; i < length; i++)
        if (!TYPED(edge_is_in_order)(entries, i, descending)) return i;
    return -1;
}

static void TYPED(buckets)(i32 *out, const void *values, i64 count, const search_table *table) {
    REAL low = (REAL)table->low, scale = (REAL)table->scale, last = (REAL)table->last_bucket;
#pragma omp simd
    for (i64 i = 0; i < count; i++) {
        REAL bucket = ((REAL)((const T *)values)[i] - low) * scale;
        bucket = bucket < last ? bucket : last; /* NaN too */
        out[i] = (i32)(bucket > 0 ? bucket : 0);
    }
}

/* Plain comparisons, which are right for all but a NaN value. */
INLINE i64 TYPED(step_on)(const T *entries, i64 position, i64 step, T value, bool right) {
    T entry = entries[position + step - 1];
    return position + (step & -(i64)(right ? entry <= value : entry < value));
}

INLINE void TYPED(find_positions)(i64 *restrict out, const T *values, i64 count,
                                  const search_table *table, bool right) {
    const T *entries = table->entries;
    const u32 *starts = table->starts;
    i32 buckets[SEARCH_BLOCK];
    if (starts) TYPED(buckets)(buckets, values, count, table);
    i64 step = max64(table->window / 2, 1);
    for (i64 i = 0; i < count; i++)
        out[i] = TYPED(step_on)(entries, starts ? starts[buckets[i]] : 0, step, values[i], right);
    for (i64 left = table->window - step; left > 0; left -= step) {
        step = max64(left / 2, 1);
        for (i64 i = 0; i < count; i++)
            out[i] = TYPED(step_on)(entries, out[i], step, values[i], right);
    }
    int has_nan = 0;
    for (i64 i = 0; i < count; i++) has_nan |= TYPED(differs)(values[i], values[i]);
    for (i64 i = 0, place = -1; has_nan && i < count; i++) {
        if (!TYPED(differs)(values[i], values[i])) continue;
        if (place < 0) place = TYPED(binary_search)(entries, 1, table->length, values[i], right);
        out[i] = place;
    }
}

/* A value lies in one of the two bins beside the edge in its bucket. */
static void TYPED(bin_evenly)(i64 *restrict out, const void *samples, i64 count,
                              const search_table *table) {
    const T *values = samples, *edges = table->entries;
    const i32 bins = table->last_bucket;
    const T first = edges[0], last = edges[bins];
    i32 nearest[SEARCH_BLOCK];
    T held[SEARCH_BLOCK];
    TYPED(buckets)(nearest, values, count, table);
#pragma omp simd
    for (i64 i = 0; i < count; i++) {
        T value = values[i] >= first ? values[i] : last;
        i32 edge = nearest[i] < bins ? nearest[i] : bins - 1;
        held[i] = value;
        nearest[i] = ((values[i] >= first) & (values[i] <= last)) ? edge : bins;
    }
#pragma omp simd
    for (i64 i = 0; i < count; i++) out[i] = nearest[i] - (edges[nearest[i]] > held[i]);
}

#if T_IS_INTEGER
INLINE u64 TYPED(distance)(T from, T to) { return (TRAIT(UNSIGNED))to - (TRAIT(UNSIGNED))from; }

static void TYPED(flag_entries)(search_table *table, u8 *flags, i64 room) {
    const T *entries = table->entries;
    u64 last = TYPED(distance)(entries[0], entries[table->length - 1]);
    if (last >= (u64)room - 1) return;
    memset(flags, 0, last + 2);
    for (i64 i = 0; i < table->length; i++) flags[TYPED(distance)(entries[0], entries[i])] = 1;
    table->flags = flags;
    table->span = last + 1;
}

INLINE void TYPED(read_flags)(u8 *out, const T *values, i64 count, const search_table *table) {
    const u8 *flags = table->flags;
    T first = *(const T *)table->entries;
    TRAIT(UNSIGNED) places[SEARCH_BLOCK], span = table->span;
    for (i64 i = 0; i < count; i++) {
        TRAIT(UNSIGNED) place = TYPED(distance)(first, values[i]);
        places[i] = place < span ? place : span;
    }
#pragma GCC unroll 4
    for (i64 i = 0; i < count; i++) out[i] = flags[places[i]];
}
#endif

static void TYPED(search)(void *out, const void *samples, i64 count, const search_table *table,
                          search_mode mode) {
#if T_IS_INTEGER
    if (table->flags) {
        TYPED(read_flags)(out, samples, count, table);
        return;
    }
#endif
    const T *values = samples, *entries = table->entries;
    i64 held[SEARCH_BLOCK], *positions = mode == SEARCH_MEMBER ? held : out, length = table->length;
    if (mode == SEARCH_RIGHT || mode == SEARCH_BIN)
        TYPED(find_positions)(positions, values, count, table, true);
    else
        TYPED(find_positions)(positions, values, count, table, false);
    T last = entries[length - 1];
    for (i64 i = 0; mode == SEARCH_BIN && i < count; i++)
        positions[i] = TYPED(bin_at)(length - 1, last, positions[i], values[i]);
    for (i64 i = 0; mode == SEARCH_MEMBER && i < count; i++)
        ((u8 *)out)[i] = TYPED(is_member)(entries, length, positions[i], values[i]);
}

static const search_kernels TYPED(kernels) = {TYPED(entry),         TYPED(descends),
                                              TYPED(find_disorder), TYPED(buckets),
                                              TYPED(search),        TYPED(bin_evenly),
#if T_IS_INTEGER
                                              TYPED(flag_entries)
#endif
};

#undef T
