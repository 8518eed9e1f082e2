/* Template: the loops of extremes.c for keys of type T. */

#define KEY(bits) TYPED(extreme_key)(bits, &rule, is_float)

INLINE T TYPED(larger)(T a, T b) { return a > b ? a : b; }

typedef union {
    T bits;
    REAL value;
} TYPED(number);

/* The largest key of four floats, none skipped, for the price of one key. */
INLINE T TYPED(key_of_four)(const T *const *parts, int lane, extreme_rule rule) {
#define PART(i) ((TYPED(number)){parts[i][lane] ^ ((T)rule.flip & TRAIT(LOWEST))}).value
    REAL a = PART(0), b = PART(1), c = PART(2), d = PART(3);
#undef PART
    REAL first = a > b ? a : b, second = c > d ? c : d;
    T bits = ((TYPED(number)){.value = first > second ? first : second}).bits;
    T key = bits < 0 ? (T) - (bits & TRAIT(HIGHEST)) : bits;
    key = __builtin_isunordered(a, b) ? (T)rule.nan_key : key;
    return __builtin_isunordered(c, d) ? (T)rule.nan_key : key;
}

/* The first position with the key, in the step that starts at `done`. */
INLINE i32 TYPED(find_in_step)(const T *block, i32 done, i32 last, T key, extreme_rule rule,
                               bool is_float) {
    i32 found = HIGHEST_i32;
    for (int part = 0; part < STEP_VECTORS; part++) {
        i32 start = (i32)min64(done + part * LANES(T), last);
#pragma omp simd reduction(min : found)
        for (int lane = 0; lane < LANES(T); lane++) {
            i32 place = KEY(block[(i64)start + lane]) == key ? start + lane : HIGHEST_i32;
            found = place < found ? place : found;
        }
    }
    return found;
}

/* From one vector to MOST_STEPS. Vectors that would pass the end are moved back, to `last`. */
INLINE void TYPED(search_block)(candidate *best, const T *row, i64 first, i64 count,
                                extreme_rule rule, bool is_float, bool compares) {
    enum { WIDTH = LANES(T), STEP = STEP_VECTORS * WIDTH };
    const T *block = row + first;
    i64 last = count - WIDTH;
    T keys[WIDTH], steps[WIDTH], largest = TRAIT(LOWEST), step = 0;
    for (int lane = 0; lane < WIDTH; lane++) keys[lane] = TRAIT(LOWEST), steps[lane] = 0;
    for (i64 done = 0; done < count; done += STEP, step++) {
        const T *parts[STEP_VECTORS];
        for (int i = 0; i < STEP_VECTORS; i++) parts[i] = block + min64(done + i * WIDTH, last);
        for (int i = 0; i < STEP_VECTORS * VECTOR_BYTES; i += CACHE_LINE)
            __builtin_prefetch((const char *)parts[0] + PREFETCH_BYTES + i);
#pragma omp simd
        for (int lane = 0; lane < WIDTH; lane++) {
            T key = compares
                        ? TYPED(key_of_four)(parts, lane, rule)
                        : TYPED(larger)(TYPED(larger)(KEY(parts[0][lane]), KEY(parts[1][lane])),
                                        TYPED(larger)(KEY(parts[2][lane]), KEY(parts[3][lane])));
            steps[lane] = TYPED(larger)(steps[lane], key > keys[lane] ? step : 0);
            keys[lane] = TYPED(larger)(keys[lane], key);
        }
    }
#pragma omp simd reduction(max : largest)
    for (int lane = 0; lane < WIDTH; lane++) largest = TYPED(larger)(largest, keys[lane]);
    if (largest <= best->key) return;
#pragma omp simd reduction(min : step)
    for (int lane = 0; lane < WIDTH; lane++) {
        T when = steps[lane] | (keys[lane] == largest ? 0 : TRAIT(HIGHEST));
        step = when < step ? when : step;
    }
    *best = (candidate){largest, first + TYPED(find_in_step)(block, (i32)step * STEP, (i32)last,
                                                             largest, rule, is_float)};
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
    enum { BLOCK = MOST_STEPS * STEP_VECTORS * LANES(T) };
    bool compares = is_float && sizeof(T) == sizeof(REAL) && rule.nan_key > 0 && sees_subnormals();
    for (i64 line = 0; line < lines; line++) {
        best[line] = (candidate){TRAIT(LOWEST), 0};
        for (i64 done = 0; done < length && best[line].key < TRAIT(HIGHEST); done += BLOCK) {
            i64 first = min64(done, length - LANES(T));
            i64 count = min64(BLOCK, length - first);
            const T *row = rows + line * stride;
            if (compares)
                TYPED(search_block)(&best[line], row, first, count, rule, true, true);
            else
                TYPED(search_block)(&best[line], row, first, count, rule, is_float, false);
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
