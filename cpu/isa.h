/* Each file in cpu/kernels/ is compiled once for each instruction set, with ISA naming it, and
 * exports its tables under ISA_SYMBOL. A build with just one defines ONLY_ISA. */
#ifndef CPU_ISA_H
#define CPU_ISA_H

#include "cl/common/types.h"

typedef enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512 } isa;

#define ISA_SYMBOL(name) JOIN(name##_, ISA)

#ifdef ONLY_ISA
#define ISA_DECLARE(type, name) extern const type JOIN(name##_, ONLY_ISA)
#define ISA_PICK(level, name) ((void)(level), &JOIN(name##_, ONLY_ISA))
#else
#define ISA_DECLARE(type, name) extern const type name##_baseline, name##_avx2, name##_avx512
#define ISA_PICK(level, name) \
    ((level) == ISA_AVX512 ? &name##_avx512 : (level) == ISA_AVX2 ? &name##_avx2 : &name##_baseline)
#endif

#endif
