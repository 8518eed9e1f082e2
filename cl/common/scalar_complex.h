/* Part of the template scalar.h: c64 and c128. It needs the template for their component first. */

#define PART TRAIT(COMPONENT)
#define OF_PART(name) JOIN(name##_, PART)

/* GCC's vectoriser fuses a product into the sum beside it, even with -ffp-contract=off. */
#if !defined(__OPENCL_C_VERSION__) && !defined(__clang__) && __GNUC__ >= 12
#define ROUNDED(product) __builtin_assoc_barrier(product)
#else
#define ROUNDED(product) (product)
#endif

STRUCT_INLINE T TYPED(add)(T a, T b) { return (T){a.re + b.re, a.im + b.im}; }
STRUCT_INLINE T TYPED(sub)(T a, T b) { return (T){a.re - b.re, a.im - b.im}; }
STRUCT_INLINE T TYPED(mul)(T a, T b) {
    return (T){ROUNDED(a.re * b.re) - ROUNDED(a.im * b.im),
               ROUNDED(a.re * b.im) + ROUNDED(a.im * b.re)};
}
STRUCT_INLINE T TYPED(neg)(T x) { return (T){-x.re, -x.im}; }
STRUCT_INLINE T TYPED(conj)(T x) { return (T){x.re, -x.im}; }
STRUCT_INLINE T TYPED(round)(T x) { return (T){OF_PART(round)(x.re), OF_PART(round)(x.im)}; }
INLINE PART TYPED(real)(T x) { return x.re; }
INLINE PART TYPED(imag)(T x) { return x.im; }
INLINE PART TYPED(abs)(T x) { return OF_PART(hypot)(x.re, x.im); }

/* Smith's method: scaling by the divisor's larger part avoids squaring either. */
STRUCT_INLINE T TYPED(div)(T a, T b) {
    bool turned = OF_PART(abs)(b.re) < OF_PART(abs)(b.im);
    PART re = turned ? a.im : a.re, im = turned ? -a.re : a.im;
    PART larger = turned ? b.im : b.re, smaller = turned ? -b.re : b.im;
    PART ratio = smaller / (larger == 0 ? 1 : larger);
    PART scale = larger + smaller * ratio;
    return (T){(re + im * ratio) / scale, (im - re * ratio) / scale};
}

INLINE u8 TYPED(equal)(T a, T b) { return (a.re == b.re) & (a.im == b.im); }
INLINE u8 TYPED(not_equal)(T a, T b) { return !TYPED(equal)(a, b); }
INLINE u8 TYPED(isnan)(T x) { return OF_PART(isnan)(x.re) | OF_PART(isnan)(x.im); }
INLINE u8 TYPED(isinf)(T x) { return OF_PART(isinf)(x.re) | OF_PART(isinf)(x.im); }
INLINE u8 TYPED(isfinite)(T x) { return OF_PART(isfinite)(x.re) & OF_PART(isfinite)(x.im); }

STRUCT_INLINE T TYPED(add_identity)(void) { return (T){0, 0}; }
STRUCT_INLINE T TYPED(mul_identity)(void) { return (T){1, 0}; }

#undef PART
#undef OF_PART
#undef ROUNDED
