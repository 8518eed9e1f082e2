/* The benchmark's data. */
#ifndef BENCH_SAMPLES_H
#define BENCH_SAMPLES_H

#include <complex.h>
#include <kiln/types.h>

typedef struct sample_array sample_array;

/* A way to fill an array. The values depend only on the array's description and the seed. */
typedef struct fill {
    const char *name;
    void (*generate)(const sample_array *array, uint64_t seed);
} fill;

extern const fill
    uniform_fill; /* floats and their parts in [0, 1); integers over all bit patterns */
extern const fill signed_fill;  /* floats and their parts in [-1, 1) */
extern const fill index_fill;   /* integers in [0, parameter) */
extern const fill picture_fill; /* smooth areas, edges and noise, from 0 to 255 */
extern const fill taps_fill;    /* uniform, and scaled so that they sum to about 1 */

/* How an input lies in memory while it is timed. Its values are the same in each. */
typedef enum sample_view {
    VIEW_PACKED,
    VIEW_TRANSPOSED, /* its last two axes are swapped in memory */
    VIEW_STEPPED     /* it is every second element of rows twice as long */
} sample_view;

/* The description of an array, and its packed data once it has been made or read. */
struct sample_array {
    kiln_dtype dtype;
    int rank;
    int64_t shape[KILN_MAX_RANK];
    const fill *fill;
    int64_t parameter; /* of the fill */
    void *data;
    sample_view view;
};

/* SAMPLE(KILN_F32, uniform, 3, 4) */
#define SAMPLE(dtype, rule, ...)                                        \
    ((sample_array){dtype,                                              \
                    sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                    {__VA_ARGS__},                                      \
                    &rule##_fill,                                       \
                    0,                                                  \
                    NULL})

static inline sample_array with_parameter(sample_array array, int64_t parameter) {
    array.parameter = parameter;
    return array;
}

int64_t sample_count(const sample_array *array);
size_t sample_bytes(const sample_array *array);

/* Not for f16 or the 128-bit integers. */
long double sample_get(const sample_array *array, int64_t index); /* the real part */
long double complex sample_get_complex(const sample_array *array, int64_t index);
void sample_set(const sample_array *array, int64_t index, long double complex value);
static inline int64_t integer_at(const sample_array *array, int64_t index) {
    return (int64_t)sample_get(array, index);
}

/* Names its type, shape and fill, and so with the seed its values. */
typedef struct sample_name {
    char text[256];
} sample_name;

sample_name sample_describe(const sample_array *array, uint64_t seed);

/* Allocates and fills `data`. */
bool sample_generate(sample_array *array, uint64_t seed);

uint64_t scramble(uint64_t number);
uint64_t sample_word(uint64_t seed, int64_t index);

/* In [0, 1), with as many bits as the type's floats hold. */
double sample_unit(kiln_dtype dtype, uint64_t seed, int64_t index);

#endif
