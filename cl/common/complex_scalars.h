/* Template for OpenCL: the complex maths functions on single numbers whose parts are T, such as
 * exp_c64. It needs scalar.h for T first. */

#if TRAIT(BITS) == 32
#define COMPLEX c64
#define CONSTANT(name) M_##name##_F
#else
#define COMPLEX c128
#define CONSTANT(name) M_##name
#endif
#define REAL T
#define MASK int
#define OF_REAL(name) JOIN(name##_, T)
#define OF_COMPLEX(name) JOIN(name##_, COMPLEX)
#define CHOOSE(condition, a, b) ((condition) ? (T)(a) : (T)(b))
#define ANY(condition) (condition)
#define STEP STRUCT_INLINE
#define RARE_STEP STRUCT_INLINE

STEP COMPLEX OF_COMPLEX(unit)(T y) { return (COMPLEX){TYPED(cos)(y), TYPED(sin)(y)}; }
INLINE T TYPED(square_error)(T x) { return TYPED(fma)(x, x, -(x * x)); }

#include "cl/common/complex_maths.h"

#undef COMPLEX
#undef CONSTANT
#undef REAL
#undef MASK
#undef OF_REAL
#undef OF_COMPLEX
#undef CHOOSE
#undef ANY
#undef STEP
#undef RARE_STEP
