/* Template: a vector of complex numbers with parts of type T, and moving it to and from arrays. */
#include "cpu/kernels/fft/kernels.h"
#include "cpu/kernels/simd.h"

#define WIDTH (VECTOR_BYTES * 8 / TRAIT(BITS))
#define BLOCK (128 / TRAIT(BITS)) /* the lanes that cheap shuffles stay within */
#define UNROLLED _Pragma("GCC unroll 16")

typedef TYPED(vector) vector;
typedef struct {
    T re, im;
} number;
typedef struct {
    vector re, im;
} bundle;

#define LANES_2(F, first) F(first), F((first) + 1)
#define LANES_4(F, first) LANES_2(F, first), LANES_2(F, (first) + 2)
#define LANES_8(F, first) LANES_4(F, first), LANES_4(F, (first) + 4)
#define LANES_16(F, first) LANES_8(F, first), LANES_8(F, (first) + 8)
#if WIDTH == 16
#define EACH_LANE(F) LANES_16(F, 0)
#elif WIDTH == 8
#define EACH_LANE(F) LANES_8(F, 0)
#elif WIDTH == 4
#define EACH_LANE(F) LANES_4(F, 0)
#else
#define EACH_LANE(F) LANES_2(F, 0)
#endif
#define SHUFFLE(a, b, F) __builtin_shufflevector(a, b, EACH_LANE(F))

/* Where lane i of a result comes from. These four work within each block. */
#define EVENS(i) ((i) / BLOCK * BLOCK + (i)*2 % BLOCK + (i) % BLOCK * 2 / BLOCK * WIDTH)
#define ODDS(i) (EVENS(i) + 1)
#define ZIP_LOW(i) ((i) / BLOCK * BLOCK + (i) % BLOCK / 2 + (i) % 2 * WIDTH)
#define ZIP_HIGH(i) (ZIP_LOW(i) + BLOCK / 2)
#define BLOCKS_LOW(i) ((i) / BLOCK / 2 * BLOCK + (i) % BLOCK + (i) / BLOCK % 2 * WIDTH)
#define BLOCKS_HIGH(i) (BLOCKS_LOW(i) + WIDTH / 2)
#define REVERSED(i) (WIDTH - 1 - (i))
#define COLUMN(i) (EVENS(i) / 2)

static const int lane_columns[WIDTH] = {EACH_LANE(COLUMN)};

/* GCC would load a vector again for each use, which makes half as many loads again. */
INLINE bundle load_bundle(const void *source) {
    bundle x = {TYPED(load)(source), TYPED(load)((const char *)source + VECTOR_BYTES)};
#if VECTOR_BYTES == 32
    __asm__("" : "+x"(x.re), "+x"(x.im));
#endif
    return x;
}

INLINE void store_bundle(bundle *target, bundle x) {
    target->re = x.re;
    target->im = x.im;
}

INLINE bundle load_numbers(const void *source) {
    bundle x = load_bundle(source);
    return (bundle){SHUFFLE(x.re, x.im, EVENS), SHUFFLE(x.re, x.im, ODDS)};
}

INLINE void store_numbers(void *target, bundle x) {
    TYPED(store)(target, SHUFFLE(x.re, x.im, ZIP_LOW));
    TYPED(store)((char *)target + VECTOR_BYTES, SHUFFLE(x.re, x.im, ZIP_HIGH));
}

INLINE void prefetch_numbers(const char *address, int64_t ahead) {
    for (size_t i = 0; i < sizeof(bundle); i += CACHE_LINE) __builtin_prefetch(address + ahead + i);
}

INLINE bundle spread(number x) { return (bundle){TYPED(splat)(x.re), TYPED(splat)(x.im)}; }
INLINE bundle plus(bundle a, bundle b) { return (bundle){a.re + b.re, a.im + b.im}; }
INLINE bundle minus(bundle a, bundle b) { return (bundle){a.re - b.re, a.im - b.im}; }
INLINE bundle conjugate(bundle x) { return (bundle){x.re, -x.im}; }
INLINE bundle times_minus_i(bundle x) { return (bundle){x.im, -x.re}; }
INLINE bundle times_parts(bundle a, bundle b) { return (bundle){a.re * b.re, a.im * b.im}; }

INLINE bundle times(bundle a, bundle b) {
    return (bundle){TYPED(multiply_add)(a.re, b.re, -(a.im * b.im)),
                    TYPED(multiply_add)(a.re, b.im, a.im * b.re)};
}

INLINE bundle add_scaled(bundle sum, bundle x, T factor) {
    vector factors = TYPED(splat)(factor);
    return (bundle){TYPED(multiply_add)(x.re, factors, sum.re),
                    TYPED(multiply_add)(x.im, factors, sum.im)};
}

INLINE bundle reverse(bundle x) {
    return (bundle){SHUFFLE(x.re, x.re, REVERSED), SHUFFLE(x.im, x.im, REVERSED)};
}

/* Factors for the two parts. */
INLINE bundle part_factors(double scale, bool conjugates) {
    return spread((number){(T)scale, (T)(conjugates ? -scale : scale)});
}

/* Zipping the halves of a list of 2^k rows, k times over, transposes it. That is done to the lanes
 * of each block, and then to the blocks. */
INLINE void transpose(vector *rows) {
    vector next[WIDTH];
    UNROLLED for (int round = 0; round < BLOCK / 2; round++) {
        UNROLLED for (int i = 0; i < WIDTH; i += 2) {
            int from = i / BLOCK * BLOCK + i % BLOCK / 2;
            next[i] = SHUFFLE(rows[from], rows[from + BLOCK / 2], ZIP_LOW);
            next[i + 1] = SHUFFLE(rows[from], rows[from + BLOCK / 2], ZIP_HIGH);
        }
        UNROLLED for (int i = 0; i < WIDTH; i++) rows[i] = next[i];
    }
    UNROLLED for (int round = 0; round < WIDTH / BLOCK / 2; round++) {
        UNROLLED for (int i = 0; i < WIDTH / 2; i++) {
            int to = i / BLOCK * 2 * BLOCK + i % BLOCK;
            next[to] = SHUFFLE(rows[i], rows[i + WIDTH / 2], BLOCKS_LOW);
            next[to + BLOCK] = SHUFFLE(rows[i], rows[i + WIDTH / 2], BLOCKS_HIGH);
        }
        UNROLLED for (int i = 0; i < WIDTH; i++) rows[i] = next[i];
    }
}
