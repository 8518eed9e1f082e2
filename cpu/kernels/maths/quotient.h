/* Template for division.c: the loops of div, rem, mod and floor_divide for T. */
#if T_IS_INTEGER && (TRAIT(BITS) < 64 || defined(__AVX2__))
#define SIZE TRAIT(UNSIGNED)

#ifdef __AVX2__
INLINE T TYPED(with_sign_of)(SIZE size, T model) {
    return TYPED(sub)((T)size ^ TYPED(sign_mask)(model), TYPED(sign_mask)(model));
}

INLINE T TYPED(signed_result)(op_id op, SIZE quotient_size, SIZE rest_size, T a, T b) {
    T quotient = TYPED(with_sign_of)(quotient_size, a ^ b),
      rest = TYPED(with_sign_of)(rest_size, a);
    return op == OP_div   ? quotient
           : op == OP_rem ? rest
           : op == OP_mod ? TYPED(mod_from_rem)(rest, b)
                          : TYPED(floor_from_quotient)(quotient, rest, b);
}

/* By Granlund and Montgomery's multiplication, if every b is the same and its size is over 1. */
INLINE bool TYPED(try_one_divisor)(op_id op, int64_t count, T *out, const T *a, const T *b) {
    if (count < 16 || b[1] != b[0] || (SIZE)TYPED(abs)(b[0]) < 2 ||
        memcmp(b, b + 1, (count - 1) * sizeof *b) != 0)
        return false;
    const T divisor = b[0];
    const SIZE size = (SIZE)TYPED(abs)(divisor);
    const int bits = 64 - __builtin_clzll(size - 1);
    const SIZE factor = (SIZE)(((((unsigned __int128)1 << bits) - size) << TRAIT(BITS)) / size + 1);
    _Alignas(VECTOR_BYTES) SIZE quotients[STAGE_ELEMENTS];
    for (int64_t left = count; left > 0; left -= STAGE_ELEMENTS) {
        const int64_t done = count - left, length = min64(left, STAGE_ELEMENTS);
        JOIN(store_, SIZE)(quotients + (length - 1) / LANES(T) * LANES(T), JOIN(splat_, SIZE)(0));
        for (int64_t i = 0; i < length; i++) quotients[i] = (SIZE)TYPED(abs)(a[done + i]);
        for (int64_t i = 0; i < length; i += LANES(T)) {
            JOIN(vector_, SIZE)
            x = JOIN(load_, SIZE)(quotients + i), high = JOIN(high_products_, SIZE)(x, factor);
            JOIN(store_, SIZE)(quotients + i, (high + ((x - high) >> 1)) >> (bits - 1));
        }
#pragma omp simd
        for (int64_t i = 0; i < length; i++) {
            T x = a[done + i],
              rest = TYPED(sub)(TYPED(abs)(x), TYPED(mul)((T)quotients[i], (T)size));
            out[done + i] = TYPED(signed_result)(op, quotients[i], (SIZE)rest, x, divisor);
        }
    }
    return true;
}
#else
INLINE bool TYPED(try_one_divisor)(op_id op, int64_t count, T *out, const T *a, const T *b) {
    return (void)op, (void)count, (void)out, (void)a, (void)b, false;
}
#endif

#if TRAIT(BITS) < 64

/* Means nothing if b is zero. */
INLINE T TYPED(unchecked_quotient)(T a, T b) {
#if TRAIT(BITS) <= 16
    return (T)(i32)((f32)a / (f32)(T)(b == 0 ? 1 : b));
#else
    /* The lowest value over -1 would not convert back. */
    bool negates = T_IS_SIGNED && b == (T)-1;
    return (T)((f64)(negates ? TYPED(neg)(a) : a) / (f64)(negates || b == 0 ? 1 : b));
#endif
}

INLINE T TYPED(quotient)(T a, T b) {
    T result = TYPED(unchecked_quotient)(a, b);
    return b == 0 ? 0 : result;
}

INLINE T TYPED(remainder)(T a, T b) {
    return TYPED(rem_from_quotient)(a, b, TYPED(unchecked_quotient)(a, b));
}

INLINE T TYPED(floored_quotient)(T a, T b) {
    T quotient = TYPED(quotient)(a, b);
    return TYPED(floor_from_quotient)(quotient, TYPED(rem_from_quotient)(a, b, quotient), b);
}

MAP_LOOP(TYPED(floor_divide_each), T, T, T, TYPED(floored_quotient)(a[i], b[i]))
MAP_LOOP(TYPED(div_each), T, T, T, TYPED(quotient)(a[i], b[i]))
MAP_LOOP(TYPED(rem_each), T, T, T, TYPED(remainder)(a[i], b[i]))
MAP_LOOP(TYPED(mod_each), T, T, T, TYPED(mod_from_rem)(TYPED(remainder)(a[i], b[i]), b[i]))

#elif defined(__AVX512DQ__)

/* As one loop, the chain of dependent instructions is too long to overlap with the next. */
INLINE void TYPED(divide)(op_id op, int64_t count, T *out, const T *a, const T *b) {
    f64 reciprocals[STAGE_ELEMENTS];
    u64 highs[STAGE_ELEMENTS];
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        reciprocals[i] = low_reciprocal((u64)TYPED(abs)(b[i]));
        highs[i] = estimate_high_half((u64)TYPED(abs)(a[i]), reciprocals[i]);
    }
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        divided sizes =
            finish_division((u64)TYPED(abs)(a[i]), (u64)TYPED(abs)(b[i]), reciprocals[i], highs[i]);
        T result = TYPED(signed_result)(op, sizes.quotient, sizes.remainder, a[i], b[i]);
        out[i] = b[i] == 0 ? 0 : result;
    }
}

#define STAGED_LOOP(function, op)                                                                 \
    static void function(int64_t count, void *out, const void *a, const void *b, const void *c) { \
        (void)c;                                                                                  \
        for (int64_t i = 0; i < count; i += STAGE_ELEMENTS) TYPED(divide)                         \
        (op, min64(count - i, STAGE_ELEMENTS), (T *)out + i, (const T *)a + i, (const T *)b + i); \
    }
STAGED_LOOP(TYPED(div_each), OP_div)
STAGED_LOOP(TYPED(rem_each), OP_rem)
STAGED_LOOP(TYPED(mod_each), OP_mod)
STAGED_LOOP(TYPED(floor_divide_each), OP_floor_divide)
#undef STAGED_LOOP

#else

/* Without 64-bit vector multiplies, the scalar divider is several times faster. */
#define SCALAR_LOOP(name, rule)                                                               \
    static void name(int64_t count, void *out, const void *a, const void *b, const void *c) { \
        (void)c;                                                                              \
        for (int64_t i = 0; i < count; i++)                                                   \
            ((T *)out)[i] = rule(((const T *)a)[i], ((const T *)b)[i]);                       \
    }
SCALAR_LOOP(TYPED(div_each), TYPED(div))
SCALAR_LOOP(TYPED(rem_each), TYPED(rem))
SCALAR_LOOP(TYPED(mod_each), TYPED(mod))
SCALAR_LOOP(TYPED(floor_divide_each), TYPED(floor_divide))
#undef SCALAR_LOOP

#endif

#define DIVISION(name, each, op)                                                              \
    static void name(int64_t count, void *out, const void *a, const void *b, const void *c) { \
        if (!TYPED(try_one_divisor)(op, count, out, a, b)) each(count, out, a, b, c);         \
    }
DIVISION(TYPED(div_loop), TYPED(div_each), OP_div)
DIVISION(TYPED(rem_loop), TYPED(rem_each), OP_rem)
DIVISION(TYPED(mod_loop), TYPED(mod_each), OP_mod)
DIVISION(TYPED(floor_divide_loop), TYPED(floor_divide_each), OP_floor_divide)
#undef DIVISION
#undef SIZE

#endif
