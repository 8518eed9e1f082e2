/* Template: linear and cubic interpolation in the working type of pixels of type T. */
#include "cpu/kernels/image/pixel_of_type.h"

#undef BLEND
#undef CHOOSE
#undef MULTIPLY_ADD
#define BLEND(name) TYPED(blend_##name)
#define CHOOSE(condition, a, b) ((condition) ? (a) : (b))
#if HAS_FUSED_MULTIPLY_ADD
#define MULTIPLY_ADD JOIN(MATHS_, REAL)(fma)
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif
#include "cl/common/blend.h"
#include "cl/common/cubic.h"
