/* Random numbers from Philox4x32-10, which has no state: an element depends only on the seed, the
 * stream and its place in row-major order. Streams are independent, so a loop draws fresh numbers
 * by passing its round as the stream. Two calls with one seed and stream use the same bits, even
 * for different distributions. Not for cryptography. */
#ifndef KILN_RANDOM_H
#define KILN_RANDOM_H

#include <kiln/types.h>

/* In [0, 1): multiples of 2^-11, 2^-24 or 2^-53 for f16, f32 or f64. The same bits on every
 * backend. Errors: another type; a bad shape. */
KILN_API kiln_array kiln_random_uniform(kiln_scope *scope, uint64_t seed, uint64_t stream,
                                        kiln_dtype dtype, int rank, const int64_t *shape);

/* Of mean 0 and variance 1, and always finite. Backends agree to within a few units in the last
 * place. Errors: a type other than f16, f32 and f64; a bad shape. */
KILN_API kiln_array kiln_random_normal(kiln_scope *scope, uint64_t seed, uint64_t stream,
                                       kiln_dtype dtype, int rank, const int64_t *shape);

/* Each of low to high - 1 is exactly as likely. The same values on every backend and for every
 * type. Errors: not an integer type or bool; an empty range, or one outside the type's. */
KILN_API kiln_array kiln_random_integers(kiln_scope *scope, uint64_t seed, uint64_t stream,
                                         int64_t low, int64_t high, kiln_dtype dtype, int rank,
                                         const int64_t *shape);

#endif
