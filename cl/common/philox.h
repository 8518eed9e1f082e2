/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
 *
 * A 32-bit word is the low half of a 64-bit lane, whose high half is ignored. To run several
 * counters at once, define PHILOX_LANES as a vector of u64, and PHILOX_PRODUCT for it. Taking
 * PHILOX_CHAINS of them through each round together hides the latency of the products. */
#ifndef CL_COMMON_PHILOX_H
#define CL_COMMON_PHILOX_H

#include "cl/common/types.h"

#ifndef PHILOX_LANES
#define PHILOX_LANES u64
#endif
#ifndef PHILOX_PRODUCT
#define PHILOX_PRODUCT(lanes, factor) (((lanes)&0xffffffffUL) * (factor))
#endif

#ifndef PHILOX_CHAINS
#define PHILOX_CHAINS 1
#endif

#ifdef __OPENCL_C_VERSION__
#define PHILOX_UNROLL _Pragma("unroll")
#else
#define PHILOX_UNROLL _Pragma("GCC unroll 10")
#endif

/* The key is the seed, and a counter's words are those of its block and then of `stream`, low word
 * first. The four words of each result come in two pairs, likewise. */
INLINE void philox(u64 seed, u64 stream, const PHILOX_LANES *blocks, PHILOX_LANES (*pairs)[2]) {
    PHILOX_LANES a[PHILOX_CHAINS], b[PHILOX_CHAINS], c[PHILOX_CHAINS], d[PHILOX_CHAINS];
    PHILOX_UNROLL
    for (int i = 0; i < PHILOX_CHAINS; i++) {
        a[i] = blocks[i];
        b[i] = a[i] >> 32;
        c[i] = (a[i] & 0) + stream;
        d[i] = c[i] >> 32;
    }
    PHILOX_UNROLL
    for (u32 round = 0; round < 10; round++) {
        u32 first_key = (u32)seed + round * 0x9e3779b9U;
        u32 second_key = (u32)(seed >> 32) + round * 0xbb67ae85U;
        PHILOX_UNROLL
        for (int i = 0; i < PHILOX_CHAINS; i++) {
            PHILOX_LANES of_a = PHILOX_PRODUCT(a[i], 0xd2511f53UL);
            PHILOX_LANES of_c = PHILOX_PRODUCT(c[i], 0xcd9e8d57UL);
            a[i] = of_c >> 32 ^ (b[i] ^ first_key);
            b[i] = of_c;
            c[i] = of_a >> 32 ^ (d[i] ^ second_key);
            d[i] = of_a;
        }
    }
    PHILOX_UNROLL
    for (int i = 0; i < PHILOX_CHAINS; i++) {
        pairs[i][0] = (a[i] & 0xffffffffUL) | b[i] << 32;
        pairs[i][1] = (c[i] & 0xffffffffUL) | d[i] << 32;
    }
}

#endif
