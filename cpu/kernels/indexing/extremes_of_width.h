/* Template: the loops of extremes.c for keys of type T. */

#define KEY(bits) TYPED(extreme_key)(bits, &rule, is_float)

INLINE candidate TYPED(search_short_row)(const T *row, i64 length, extreme_rule rule,
                                         bool is_float) {
    candidate best = {KEY(row[0]), 0};
    for (i64 i = 1; i < length; i++) {
        i64 key = KEY(row[i]);
        best.position += (i - best.position) & -(i64)(key > best.key);
        best.key = max64(key, best.key);
    }
    return best;
}

INLINE candidate TYPED(search_row)(const T *row, i64 length, extreme_rule rule, bool is_float) {
    enum { BLOCK = BLOCK_BYTES / sizeof(T) };
    candidate best = {TRAIT(LOWEST), 0};
    for (i64 first = 0; first < length && best.key < TRAIT(HIGHEST); first += BLOCK) {
        T largest = TRAIT(LOWEST);
        i64 count = min64(BLOCK, length - first);
        for (i64 i = 0; i < count; i++) {
            T key = KEY(row[first + i]);
            largest = key > largest ? key : largest;
        }
        if (largest > best.key) best = (candidate){largest, first};
    }
    PLACE count = (PLACE)min64(BLOCK, length - best.position), found = BLOCK, place = 0;
    for (int i = 0; i < count; i++, place++) {
        PLACE match = KEY(row[best.position + i]) == (T)best.key ? place : (PLACE)BLOCK;
        found = match < found ? match : found;
    }
    best.position += found;
    return best;
}

INLINE void TYPED(search_rows)(candidate *best, const T *row, i64 lines, i64 length, i64 stride,
                               extreme_rule rule, bool is_float) {
    for (i64 line = 0; line < lines; line++)
        best[line] = length < SHORT_ROW
                         ? TYPED(search_short_row)(row + line * stride, length, rule, is_float)
                         : TYPED(search_row)(row + line * stride, length, rule, is_float);
}

INLINE void TYPED(search_columns)(candidate *best, const T *values, i64 lines, i64 length,
                                  i64 stride, extreme_rule rule, bool is_float) {
    T keys[MOST_EXTREME_LINES];
    i32 positions[MOST_EXTREME_LINES];
    for (i64 line = 0; line < lines; line++) keys[line] = TRAIT(LOWEST), positions[line] = 0;
    for (i32 position = 0; position < length; position++) {
        const T *row = values + position * stride;
#pragma omp simd
        for (i64 line = 0; line < lines; line++) {
            T key = KEY(row[line]), held = keys[line];
            i32 candidate_position = key > held ? position : 0, held_position = positions[line];
            positions[line] =
                candidate_position > held_position ? candidate_position : held_position;
            keys[line] = key > held ? key : held;
        }
    }
    for (i64 line = 0; line < lines; line++) best[line] = (candidate){keys[line], positions[line]};
}

#define KERNEL(name)                                                                     \
    static void TYPED(name)(candidate * best, const void *values, i64 lines, i64 length, \
                            i64 stride, extreme_rule rule) {                             \
        if (sizeof(T) > 1 && rule.infinity)                                              \
            TYPED(search_##name)(best, values, lines, length, stride, rule, true);       \
        else                                                                             \
            TYPED(search_##name)(best, values, lines, length, stride, rule, false);      \
    }
KERNEL(rows)
KERNEL(columns)

#undef KERNEL
#undef KEY
#undef PLACE
#undef T
