/* The benchmark's rows. docs/benchmarks.md defines them. */
#ifndef BENCH_ROW_H
#define BENCH_ROW_H

#include "bench/samples.h"

enum { MOST_ROW_INPUTS = 6, MOST_ROW_ARGUMENTS = 6 };

typedef struct row row;

/* The index of a wrong element of some output, or -1. */
typedef int64_t check_function(const row *self, const sample_array *inputs,
                               const sample_array *outputs);

/* Sets result_count results. */
typedef void build_function(const row *self, kiln_scope *scope, const kiln_array *inputs,
                            kiln_array *results);

struct row {
    char name[80];
    const char *suite;
    const char *family;    /* the module of bench/peers that has its peers */
    const char *group;     /* the rows that it is averaged with */
    const char *op;        /* from the catalog, unless `build` is set */
    build_function *build; /* for composed work, and for calls too short to be made by name */
    int input_count, result_count;
    sample_array inputs[MOST_ROW_INPUTS];
    bool has_constant; /* as the last operand */
    int constant;
    int argument_count;
    struct {
        const char *name;
        char value[48];
    } arguments[MOST_ROW_ARGUMENTS];
    bool uploads;      /* its input goes from pinned host memory to the device, and that is all */
    bool replays;      /* it is recorded as a plan, and the replay is timed */
    bool reads_into;   /* the first result is written to memory that the caller has already */
    double flops;      /* for ops that arithmetic bounds */
    double read_share; /* of its input, if the op skips rows; 0 means all */
    check_function *check;
    double tolerance;             /* of check_agreement, beyond rounding errors */
    const char *published_oddity; /* why the 2017 row of this name did other work, or NULL */
};

/* The sweep draws its rows from this seed. Changing it makes all_rows draw them again. */
extern uint64_t sweep_seed;

/* Every row of every suite. */
const row *all_rows(int *count);

/* `arrayfire` includes `core`, and `all` is every suite that fits an ordinary machine but the
 * sweeps. */
bool row_is_in_suite(const row *self, const char *suite);

/* NULL if there is none. */
const row *find_row(const char *name);

/* The value of an argument that the row has. */
const char *row_argument(const row *self, const char *name);
int64_t row_integer(const row *self, const char *name);
/* False if the row lacks it. */
bool row_has_flag(const row *self, const char *name);

/* `results` has room for KILN_MAX_RESULTS. */
void row_call(const row *self, kiln_scope *scope, const kiln_array *inputs, kiln_array *results);

#endif
