/* Template of the rank_kernels for values as wide as the unsigned type T, which it undefines. */

#if TRAIT(BITS) + 0 > 0
#define KEY T
INLINE KEY TYPED(key_at)(const void *values, int64_t place, key_rule rule) {
    return TYPED(to_tie_key)(((const T *)values)[place], rule);
}
#else
#define KEY unsigned __int128
INLINE KEY TYPED(key_at)(const void *values, int64_t place, key_rule rule) {
    u128 key = to_tie_key_u128(((const u128 *)values)[place], rule);
    return (KEY)key.high << 64 | key.low;
}
#endif

/* With `words`, of the values that they stand for. */
INLINE key_range TYPED(range_of)(const i64 *words, const void *values, int64_t begin, int64_t end,
                                 key_rule rule, int place_bits) {
    KEY low = (KEY)-1, high = 0;
    for (int64_t i = begin; i < end; i++) {
        KEY key = TYPED(key_at)(values, words ? word_place(words[i], place_bits) : i, rule);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    return (key_range){low, high};
}

static key_range TYPED(find_range)(const void *values, int64_t begin, int64_t end,
                                   const key_rule *rule) {
    return TYPED(range_of)(NULL, values, begin, end, *rule, ALL_PLACE_BITS);
}

INLINE bool TYPED(pack_words)(i64 *restrict words, bool again, const void *values, int64_t begin,
                              int64_t end, key_rule rule, int place_bits, key_range range) {
    int shift = excess_bits(range, place_bits);
    KEY low = (KEY)range.low;
    for (int64_t i = begin; i < end; i++) {
        i64 place = again ? word_place(words[i], place_bits) : i;
        KEY rank = TYPED(key_at)(values, place, rule) - low;
        words[i] = (i64)((u64)(rank >> shift) << place_bits) | place;
    }
    return shift > 0;
}

static bool TYPED(pack)(i64 *words, const void *values, int64_t begin, int64_t end,
                        const key_rule *rule, int place_bits, key_range range) {
    return TYPED(pack_words)(words, false, values, begin, end, *rule, place_bits, range);
}

static bool TYPED(repack)(i64 *words, int64_t count, const void *values, const key_rule *rule,
                          int place_bits) {
    key_range range = TYPED(range_of)(words, values, 0, count, *rule, place_bits);
    return TYPED(pack_words)(words, true, values, 0, count, *rule, place_bits, range);
}

static int64_t TYPED(find_disorder)(const i64 *words, int64_t begin, int64_t end,
                                    const void *values, const key_rule *given, int place_bits) {
    key_rule rule = *given;
    for (int64_t i = begin; i + 1 < end;) {
        int64_t stop = i + TIES_AT_ONCE < end ? i + TIES_AT_ONCE : end - 1;
        if (stop == i + TIES_AT_ONCE && !any_ties(words + i, place_bits)) i = stop;
        for (KEY key = TYPED(key_at)(values, word_place(words[i], place_bits), rule); i < stop;
             i++) {
            KEY next = TYPED(key_at)(values, word_place(words[i + 1], place_bits), rule);
            if (words_tie(words[i], words[i + 1], place_bits) & (next < key)) return i;
            key = next;
        }
    }
    return end;
}

/* By bytes, since a c64 is less aligned than a u64. */
static void TYPED(gather)(void *target, const void *values, const i64 *words, int64_t count,
                          int place_bits) {
    for (int64_t i = 0; i < count; i++)
        memcpy((char *)target + i * sizeof(T),
               (const char *)values + word_place(words[i], place_bits) * sizeof(T), sizeof(T));
}

static int64_t TYPED(collect)(i64 *places, int64_t *count, int64_t most, const void *values,
                              int64_t begin, int64_t end, int64_t limit, const key_rule *given) {
    key_rule rule = *given;
    KEY bar = TYPED(key_at)(values, limit, rule);
    int64_t found = *count;
    for (int64_t stop; begin < end && found < most; begin = stop) {
        stop = begin + COLLECTED_AT_ONCE < end ? begin + COLLECTED_AT_ONCE : end;
        u32 before = 0;
        if (stop - begin == COLLECTED_AT_ONCE)
            for (int i = 0; i < COLLECTED_AT_ONCE; i++)
                before |= lane_bits[i] & -(u32)(TYPED(key_at)(values, begin + i, rule) < bar);
        else
            for (int i = 0; i < stop - begin; i++)
                before |= (u32)(TYPED(key_at)(values, begin + i, rule) < bar) << i;
        for (; before; before &= before - 1) places[found++] = begin + __builtin_ctz(before);
    }
    *count = found;
    return begin;
}

static int64_t TYPED(list_runs)(i64 *places, const void *values, int64_t begin, int64_t end,
                                const key_rule *given) {
    enum { BLOCK = 256 };
    key_rule rule = *given;
    int64_t found = begin == 0;
    places[0] = 0;
    for (int64_t first = begin + found; first < end; first += BLOCK) {
        int64_t count = end - first < BLOCK ? end - first : BLOCK;
        u8 differs[BLOCK], any = 0;
        for (int64_t i = 0; i < count; i++)
            any |= differs[i] = TYPED(key_at)(values, first + i, rule) !=
                                TYPED(key_at)(values, first + i - 1, rule);
        for (int64_t i = 0; any && i < count; i++) {
            places[found] = first + i;
            found += differs[i];
        }
    }
    return found;
}

#undef KEY
#undef T
