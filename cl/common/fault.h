/* How a kernel reports bad data, such as an index out of range. It skips the bad element and goes
 * on. The lowest position reported becomes the task's error, so every device names the same one. */
#ifndef CL_COMMON_FAULT_H
#define CL_COMMON_FAULT_H

#ifdef __OPENCL_C_VERSION__
#include "cl/common/types.h"
#else
#include <stdint.h>
#endif

#define NO_FAULT 0xffffffffU
#define FURTHEST_FAULT 0xfffffffeU /* stands for every later position too */

#ifdef __OPENCL_C_VERSION__
INLINE void fault_report(volatile __global u32 *fault, u64 position) {
    atomic_min(fault, (u32)min(position, (u64)FURTHEST_FAULT));
}
#else
static inline void fault_report(void *fault, uint64_t position) {
    uint32_t *word = fault, seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    uint32_t place = position < FURTHEST_FAULT ? (uint32_t)position : FURTHEST_FAULT;
    while (place < seen &&
           !__atomic_compare_exchange_n(word, &seen, place, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}
#endif

#endif
