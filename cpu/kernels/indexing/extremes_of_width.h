/* Template: the loops of extremes.c for keys of type T. */

#define KEY(bits) TYPED(extreme_key)(bits, &rule, is_float)

/* Of at least one vector and at most MOST_STEPS. The last vector may overlap the one before. */
INLINE void TYPED(search_block)(candidate *best, const T *row, i64 first, i64 count,
                                extreme_rule rule, bool is_float) {
    enum { WIDTH = LANES(T) };
    T keys[WIDTH], steps[WIDTH], largest = TRAIT(LOWEST), step = 0;
    for (int lane = 0; lane < WIDTH; lane++) keys[lane] = TRAIT(LOWEST), steps[lane] = 0;
    for (i64 done = 0; done < count; done += WIDTH, step++) {
        const T *next = row + first + min64(done, count - WIDTH);
        __builtin_prefetch((const char *)next + PREFETCH_BYTES);
#pragma omp simd
        for (int lane = 0; lane < WIDTH; lane++) {
            T key = KEY(next[lane]), held = keys[lane], when = key > held ? step : 0;
            steps[lane] = when > steps[lane] ? when : steps[lane];
            keys[lane] = key > held ? key : held;
        }
    }
#pragma omp simd reduction(max : largest)
    for (int lane = 0; lane < WIDTH; lane++) largest = keys[lane] > largest ? keys[lane] : largest;
    if (largest <= best->key) return;
    i32 found = (i32)count, last = found - WIDTH;
#pragma omp simd reduction(min : found)
    for (int lane = 0; lane < WIDTH; lane++) {
        i32 start = (i32)steps[lane] * WIDTH, place = (start < last ? start : last) + lane;
        place = keys[lane] == largest ? place : HIGHEST_i32;
        found = place < found ? place : found;
    }
    *best = (candidate){largest, first + found};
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

INLINE void TYPED(search_rows)(candidate *best, const T *rows, i64 lines, i64 length, i64 stride,
                               extreme_rule rule, bool is_float) {
    enum { BLOCK = MOST_STEPS * LANES(T), SHORT = LANES(T) > SHORT_ROW ? LANES(T) : SHORT_ROW };
    for (i64 first = 0; length < SHORT && first < lines; first += TILE_ROWS) {
        T tile[SHORT][TILE_ROWS];
        i64 count = min64(TILE_ROWS, lines - first);
        for (i64 i = 0; i < length; i++)
#pragma GCC unroll 4
            for (i64 line = 0; line < count; line++)
                tile[i][line] = rows[(first + line) * stride + i];
        TYPED(search_columns)(best + first, *tile, count, length, TILE_ROWS, rule, is_float);
    }
    for (i64 line = 0; length >= SHORT && line < lines; line++) {
        best[line] = (candidate){TRAIT(LOWEST), 0};
        for (i64 done = 0; done < length && best[line].key < TRAIT(HIGHEST); done += BLOCK) {
            i64 first = min64(done, length - LANES(T));
            TYPED(search_block)
            (&best[line], rows + line * stride, first, min64(BLOCK, length - first), rule,
             is_float);
        }
    }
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
#undef T
