/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
 *
 * A 32-bit word is the low half of a 64-bit lane, whose high half is ignored. To run several
 * counters at once, define PHILOX_LANES as a vector of u64, and PHILOX_PRODUCT for it. */
#ifndef CL_COMMON_PHILOX_H
#define CL_COMMON_PHILOX_H

#include "cl/common/types.h"

#ifndef PHILOX_LANES
#define PHILOX_LANES u64
#endif
#ifndef PHILOX_PRODUCT
#define PHILOX_PRODUCT(lanes, factor) (((lanes)&0xffffffffUL) * (factor))
#endif

/* The key is the seed, and the counter's words are those of `block` and then of `stream`, low word
 * first. The four words of the result come in two pairs, likewise. */
INLINE void philox(u64 seed, u64 stream, PHILOX_LANES block, PHILOX_LANES *pairs) {
    PHILOX_LANES a = block, b = block >> 32, c = (block & 0) + stream, d = c >> 32;
    u32 first_key = (u32)seed, second_key = (u32)(seed >> 32);
#ifdef __OPENCL_C_VERSION__
#pragma unroll
#else
#pragma GCC unroll 10
#endif
    for (int round = 0; round < 10; round++) {
        PHILOX_LANES of_a = PHILOX_PRODUCT(a, 0xd2511f53UL), of_c = PHILOX_PRODUCT(c, 0xcd9e8d57UL);
        a = of_c >> 32 ^ (b ^ first_key);
        b = of_c;
        c = of_a >> 32 ^ (d ^ second_key);
        d = of_a;
        first_key += 0x9e3779b9U;
        second_key += 0xbb67ae85U;
    }
    pairs[0] = (a & 0xffffffffUL) | b << 32;
    pairs[1] = (c & 0xffffffffUL) | d << 32;
}

#endif
