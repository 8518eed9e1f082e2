/* Template for division.c: the loops of div, rem, mod and floor_divide for T. */
#if T_IS_INTEGER && TRAIT(BITS) < 64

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

MAP_LOOP(TYPED(floor_divide_loop), T, T, T, TYPED(floored_quotient)(a[i], b[i]))
MAP_LOOP(TYPED(div_loop), T, T, T, TYPED(quotient)(a[i], b[i]))
MAP_LOOP(TYPED(rem_loop), T, T, T, TYPED(remainder)(a[i], b[i]))
MAP_LOOP(TYPED(mod_loop), T, T, T, TYPED(mod_from_rem)(TYPED(remainder)(a[i], b[i]), b[i]))

#elif T_IS_INTEGER && defined(__AVX2__)

INLINE T TYPED(with_sign_of)(u64 size, T model) {
    return TYPED(sub)((T)size ^ TYPED(sign_mask)(model), TYPED(sign_mask)(model));
}

INLINE T TYPED(signed_result)(op_id op, divided sizes, T a, T b) {
    T quotient = TYPED(with_sign_of)(sizes.quotient, a ^ b),
      rest = TYPED(with_sign_of)(sizes.remainder, a);
    return op == OP_div   ? quotient
           : op == OP_rem ? rest
           : op == OP_mod ? TYPED(mod_from_rem)(rest, b)
                          : TYPED(floor_from_quotient)(quotient, rest, b);
}

INLINE bool TYPED(try_one_divisor)(op_id op, int64_t count, T *out, const T *a, const T *b) {
    const T divisor = b[0];
    u64 size = (u64)TYPED(abs)(divisor), quotients[STAGE_ELEMENTS];
    if (size < 2 || count < 16 || b[1] != divisor || memcmp(b, b + 1, (count - 1) * sizeof *b) != 0)
        return false;
    for (int64_t i = 0; i < count; i++) quotients[i] = (u64)TYPED(abs)(a[i]);
    divide_by_number(count, quotients, size);
#pragma omp simd
    for (int64_t i = 0; i < count; i++) {
        divided sizes = {quotients[i], (u64)TYPED(abs)(a[i]) - quotients[i] * size};
        out[i] = TYPED(signed_result)(op, sizes, a[i], divisor);
    }
    return true;
}

/* As one loop, the chain of dependent instructions is too long to overlap with the next. */
INLINE void TYPED(divide)(op_id op, int64_t count, T *out, const T *a, const T *b) {
    if (TYPED(try_one_divisor)(op, count, out, a, b)) return;
#ifndef __AVX512DQ__
    /* Without 64-bit vector multiplies, the scalar divider is several times faster. */
    for (int64_t i = 0; i < count; i++)
        out[i] = op == OP_div   ? TYPED(div)(a[i], b[i])
                 : op == OP_rem ? TYPED(rem)(a[i], b[i])
                 : op == OP_mod ? TYPED(mod)(a[i], b[i])
                                : TYPED(floor_divide)(a[i], b[i]);
#else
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
        T result = TYPED(signed_result)(op, sizes, a[i], b[i]);
        out[i] = b[i] == 0 ? 0 : result;
    }
#endif
}

#define STAGED_LOOP(function, op)                                                                 \
    static void function(int64_t count, void *out, const void *a, const void *b, const void *c) { \
        (void)c;                                                                                  \
        for (int64_t i = 0; i < count; i += STAGE_ELEMENTS) TYPED(divide)                         \
        (op, min64(count - i, STAGE_ELEMENTS), (T *)out + i, (const T *)a + i, (const T *)b + i); \
    }
STAGED_LOOP(TYPED(div_loop), OP_div)
STAGED_LOOP(TYPED(rem_loop), OP_rem)
STAGED_LOOP(TYPED(mod_loop), OP_mod)
STAGED_LOOP(TYPED(floor_divide_loop), OP_floor_divide)
#undef STAGED_LOOP

#endif
