/* Template: blend.h and cubic.h for vectors of the float type T, as lanes_cubic_f32 and so on. It
 * undefines T. */
#define REAL TYPED(vector)
#define BLEND(name) TYPED(lanes_##name)
#define MULTIPLY_ADD TYPED(multiply_add)
#define MASK JOIN(vector_, TRAIT(UNSIGNED))
#define CHOOSE(condition, a, b) \
    (REAL)(((MASK)(condition) & (MASK)(a)) | (~(MASK)(condition) & (MASK)(b)))
#include "cl/common/blend.h"
#include "cl/common/cubic.h"

/* Adds a weighted value. One of weight 0 has no effect. */
INLINE REAL BLEND(add)(REAL sum, REAL value, REAL weight) {
    return MULTIPLY_ADD((REAL)((MASK)value & (MASK)(weight != 0)), weight, sum);
}

INLINE bool BLEND(are_finite)(REAL values) {
    T total = 0;
    for (int i = 0; i < LANES(T); i++) total += values[i] * 0;
    return total == 0;
}

#undef REAL
#undef BLEND
#undef MULTIPLY_ADD
#undef MASK
#undef CHOOSE
#undef T
