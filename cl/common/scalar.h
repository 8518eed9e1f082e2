/* Template: the scalar rule of every map for T, and the value that each fold starts from. */
#include "cl/common/convert.h"

STRUCT_INLINE T TYPED(where)(u8 condition, T a, T b) { return condition ? a : b; }

#if T_IS_COMPLEX
#include "cl/common/scalar_complex.h"
#else

INLINE T TYPED(conj)(T x) { return x; }
INLINE T TYPED(real)(T x) { return x; }
INLINE T TYPED(imag)(T x) {
    (void)x;
    return 0;
}

INLINE u8 TYPED(equal)(T a, T b) { return a == b; }
INLINE u8 TYPED(not_equal)(T a, T b) { return a != b; }
INLINE u8 TYPED(less)(T a, T b) { return a < b; }
INLINE u8 TYPED(less_equal)(T a, T b) { return a <= b; }
INLINE u8 TYPED(greater)(T a, T b) { return a > b; }
INLINE u8 TYPED(greater_equal)(T a, T b) { return a >= b; }

INLINE u8 TYPED(isnan)(T x) { return TYPED(not_equal)(x, x); }

#if T_IS_FLOAT
#include "cl/common/scalar_float.h"
#else
#include "cl/common/scalar_integer.h"
#endif

INLINE u8 TYPED(isfinite)(T x) { return !(TYPED(isnan)(x) | TYPED(isinf)(x)); }

INLINE T TYPED(minimum)(T a, T b) { return TYPED(isnan)(a) ? a : a < b ? a : b; }
INLINE T TYPED(maximum)(T a, T b) { return TYPED(isnan)(a) ? a : a > b ? a : b; }
INLINE T TYPED(fmin)(T a, T b) { return TYPED(isnan)(b) ? a : a < b ? a : b; }
INLINE T TYPED(fmax)(T a, T b) { return TYPED(isnan)(b) ? a : a > b ? a : b; }
INLINE T TYPED(clamp)(T x, T low, T high) { return TYPED(minimum)(high, TYPED(maximum)(x, low)); }

INLINE T TYPED(add_identity)(void) { return 0; }
INLINE T TYPED(mul_identity)(void) { return 1; }
INLINE T TYPED(minimum_identity)(void) { return TRAIT(HIGHEST); }
INLINE T TYPED(maximum_identity)(void) { return TRAIT(LOWEST); }
#if T_IS_FLOAT
INLINE T TYPED(fmin_identity)(void) { return NAN; }
INLINE T TYPED(fmax_identity)(void) { return NAN; }
#endif

#endif

STRUCT_INLINE T TYPED(replace_nan)(T x, T with) { return TYPED(isnan)(x) ? with : x; }
STRUCT_INLINE T TYPED(square)(T x) { return TYPED(mul)(x, x); }
