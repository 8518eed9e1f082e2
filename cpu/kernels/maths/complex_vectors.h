/* The complex maths functions on a vector of real parts and a vector of imaginary parts. */
#ifndef CPU_KERNELS_MATHS_COMPLEX_VECTORS_H
#define CPU_KERNELS_MATHS_COMPLEX_VECTORS_H

#include "cpu/kernels/maths/logarithm.h"
#include "cpu/kernels/maths/trigonometric.h"

typedef struct complex_vector {
    vector re, im;
} complex_vector;

/* LANES(T) numbers. Shuffles that stay within 16 bytes are the cheap ones, so the lanes are in an
 * order that only store_complex undoes. */
INLINE complex_vector load_complex(const T *source) {
    vector a = TYPED(load)(source), b = TYPED(load)(source + LANES(T));
    return (complex_vector){even_lanes(a, b), odd_lanes(a, b)};
}

INLINE void store_complex(T *target, complex_vector z) {
    TYPED(store)(target, interleave_low(z.re, z.im));
    TYPED(store)(target + LANES(T), interleave_high(z.re, z.im));
}

INLINE complex_vector complex_unit(vector y) {
    if (!HAS_FUSED_MULTIPLY_ADD || __builtin_expect(any(magnitude(y) > HUGE_ANGLE), 0))
        return (complex_vector){vector_cos(y), vector_sin(y)};
    return (complex_vector){moderate_cos(y), moderate_sin(y)};
}

/* The compiler's loops of these scalar rules take twice as long, in shuffles. */
INLINE complex_vector complex_conj(complex_vector z) { return (complex_vector){z.re, -z.im}; }

/* GCC's loops of this one fuse a product into the sum, whatever it is told. */
INLINE complex_vector complex_mul(complex_vector a, complex_vector b) {
    return (complex_vector){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
INLINE complex_vector complex_square(complex_vector z) { return complex_mul(z, z); }

INLINE complex_vector complex_div(complex_vector a, complex_vector b) {
    mask steep = magnitude(b.re) < magnitude(b.im);
    vector re = choose(steep, a.im, a.re), im = choose(steep, -a.re, a.im);
    vector larger = choose(steep, b.im, b.re), smaller = choose(steep, -b.re, b.im);
    vector ratio = smaller / CHOOSE(larger == 0, 1, larger), size = larger + smaller * ratio;
    return (complex_vector){(re + im * ratio) / size, (im - re * ratio) / size};
}

INLINE vector vector_abs(vector x) { return magnitude(x); }
INLINE vector vector_copysign(vector x, vector model) { return with_sign_of(x, model); }
INLINE vector vector_sqrt(vector x) { return square_root(x); }
INLINE vector vector_square_error(vector x) { return exact_product(x, x).low; }
INLINE vector vector_log1p(vector x) { return finish_log1p(begin_log1p(x), x); }
INLINE vector vector_asinh(vector x) { return finish_asinh(begin_asinh(x), x); }

#define REAL vector
#define COMPLEX complex_vector
#define MASK mask
#define OF_REAL(name) vector_##name
#define OF_COMPLEX(name) complex_##name
#define CONSTANT(name) ((T)M_##name)
#define ANY any
#define STEP INLINE
#define RARE_STEP static __attribute__((noinline))
#include "cl/common/complex_maths.h"

#endif
