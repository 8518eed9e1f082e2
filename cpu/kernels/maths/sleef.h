/* SLEEF(sin, u35) names SLEEF's function for a vector of T. */
#ifndef CPU_KERNELS_MATHS_SLEEF_H
#define CPU_KERNELS_MATHS_SLEEF_H

#include "cpu/kernels/maths/lanes.h"
#include <sleef.h>

/* These are its deterministic variants. The usual ones pick a method for the whole vector, so that
 * a lane's result depends on its neighbours. */
#if defined(__AVX512F__)
#define SLEEF(name, ulps) \
    BY_TYPE(Sleef_finz_##name##f16_##ulps##avx512f, Sleef_finz_##name##d8_##ulps##avx512f)
#elif defined(__AVX2__)
#define SLEEF(name, ulps) \
    BY_TYPE(Sleef_finz_##name##f8_##ulps##avx2, Sleef_finz_##name##d4_##ulps##avx2)
#elif defined(__x86_64__)
#define SLEEF(name, ulps) \
    BY_TYPE(Sleef_cinz_##name##f4_##ulps##sse2, Sleef_cinz_##name##d2_##ulps##sse2)
#else
#define SLEEF(name, ulps) \
    BY_TYPE(Sleef_finz_##name##f4_##ulps##advsimd, Sleef_finz_##name##d2_##ulps##advsimd)
#endif

#endif
