/* Part of the template scalar.h: integers. Arithmetic wraps, and nothing traps. */

/* Unsigned, and too wide to be promoted to int, so that overflow is defined. */
#if TRAIT(BITS) == 64
#define WRAPPING u64
#else
#define WRAPPING u32
#endif

INLINE T TYPED(add)(T a, T b) { return (T)((WRAPPING)a + (WRAPPING)b); }
INLINE T TYPED(sub)(T a, T b) { return (T)((WRAPPING)a - (WRAPPING)b); }
INLINE T TYPED(mul)(T a, T b) { return (T)((WRAPPING)a * (WRAPPING)b); }
INLINE T TYPED(neg)(T x) { return TYPED(sub)(0, x); }

/* All ones if x is negative, else 0. A u8 in its place would make vector loops change width. */
INLINE T TYPED(sign_mask)(T x) { return T_IS_SIGNED ? (T)(x >> (TRAIT(BITS) - 1)) : 0; }

INLINE u8 TYPED(signbit)(T x) { return TYPED(less)(x, 0); }
INLINE u8 TYPED(isinf)(T x) { return TYPED(isnan)(x); }
INLINE T TYPED(abs)(T x) { return TYPED(sign_mask)(x) ? TYPED(neg)(x) : x; }
INLINE T TYPED(sign)(T x) { return x > 0 ? 1 : TYPED(sign_mask)(x); }

INLINE T TYPED(floor)(T x) { return x; }
INLINE T TYPED(ceil)(T x) { return x; }
INLINE T TYPED(trunc)(T x) { return x; }
INLINE T TYPED(round)(T x) { return x; }

INLINE T TYPED(div)(T a, T b) {
    if (T_IS_SIGNED && b == (T)-1) return TYPED(neg)(a);
    return b == 0 ? 0 : (T)(a / b);
}

/* rem, mod and floor_divide, given div. */
INLINE T TYPED(rem_from_quotient)(T a, T b, T quotient) {
    return b == 0 ? 0 : TYPED(sub)(a, TYPED(mul)(quotient, b));
}
INLINE T TYPED(mod_from_rem)(T remainder, T b) {
    return remainder == 0 ? 0 : TYPED(add)(remainder, b & TYPED(sign_mask)(remainder ^ b));
}
INLINE T TYPED(floor_from_quotient)(T quotient, T remainder, T b) {
    return TYPED(add)(quotient, remainder == 0 ? 0 : TYPED(sign_mask)(remainder ^ b));
}
INLINE T TYPED(rem)(T a, T b) { return TYPED(rem_from_quotient)(a, b, TYPED(div)(a, b)); }
INLINE T TYPED(mod)(T a, T b) { return TYPED(mod_from_rem)(TYPED(rem)(a, b), b); }
INLINE T TYPED(floor_divide)(T a, T b) {
    return TYPED(floor_from_quotient)(TYPED(div)(a, b), TYPED(rem)(a, b), b);
}

INLINE T TYPED(pow)(T base, T exponent) {
    if (TYPED(signbit)(exponent) && TYPED(abs)(base) != 1) return 0;
    T result = 1;
    for (TRAIT(UNSIGNED) bits = (TRAIT(UNSIGNED))exponent; bits != 0; bits >>= 1) {
        if (bits & 1) result = TYPED(mul)(result, base);
        base = TYPED(mul)(base, base);
    }
    return result;
}

INLINE T TYPED(bitwise_and)(T a, T b) { return a & b; }
INLINE T TYPED(bitwise_or)(T a, T b) { return a | b; }
INLINE T TYPED(bitwise_xor)(T a, T b) { return a ^ b; }
INLINE T TYPED(bitwise_invert)(T x) { return (T)~x; }

INLINE T TYPED(bitwise_left_shift)(T a, T b) {
    return (WRAPPING)b < TRAIT(BITS) ? (T)((WRAPPING)a << b) : 0;
}
INLINE T TYPED(bitwise_right_shift)(T a, T b) {
    return (WRAPPING)b < TRAIT(BITS) ? (T)(a >> b) : TYPED(sign_mask)(a);
}

#undef WRAPPING
