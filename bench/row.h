/* The benchmark's rows. docs/benchmarks.md defines them. */
#ifndef BENCH_ROW_H
#define BENCH_ROW_H

#include <kiln/kiln.h>

enum { MOST_ROW_INPUTS = 2, MOST_ROW_ARGUMENTS = 3 };

typedef enum fill {
    FILL_UNIFORM, /* floats in [0, 1); integers over all bit patterns */
    FILL_PICTURE, /* smooth areas, edges and noise, from 0 to 255 */
    FILL_TAPS     /* uniform, and scaled so that they sum to about 1 */
} fill;

/* The description of an array, and its packed data once it has been made or read. */
typedef struct sample_array {
    kiln_dtype dtype;
    int rank;
    int64_t shape[3];
    fill fill;
    void *data;
} sample_array;

typedef struct row row;
struct row {
    char name[64];
    const char *suite;
    const char *op; /* from the catalog, unless `build` is set */
    kiln_array (*build)(kiln_scope *scope, const kiln_array *inputs);
    int input_count;
    sample_array inputs[MOST_ROW_INPUTS];
    bool has_constant; /* as the last operand */
    int constant;
    int argument_count;
    struct {
        const char *name;
        char value[16];
    } arguments[MOST_ROW_ARGUMENTS];
    double flops;      /* for ops that arithmetic bounds */
    double read_share; /* of its input, if the op skips rows; 0 means all */
    /* The index of a wrong element of the output, or -1. */
    int64_t (*check)(const row *self, const sample_array *inputs, const sample_array *output);
};

/* Every row of every suite. */
const row *all_rows(int *count);

/* The value of an argument that the row has. */
const char *row_argument(const row *self, const char *name);

/* Applies the row to MOST_ROW_INPUTS handles, of which it uses input_count. */
kiln_array row_call(const row *self, kiln_scope *scope, const kiln_array *inputs);

int64_t sample_count(const sample_array *array);
size_t sample_bytes(const sample_array *array);
long double sample_get(const sample_array *array, int64_t index);

/* Allocates and fills `data`, which depends only on the description and the seed. */
bool sample_generate(sample_array *array, uint64_t seed);

uint64_t scramble(uint64_t number);

#endif
