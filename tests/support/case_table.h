/* The case table. Each file in tests/cases/ adds its family's rows, and every row runs through
 * kiln_call on every backend and instruction set, for each of its types, against a reference. */
#ifndef TESTS_SUPPORT_CASE_TABLE_H
#define TESTS_SUPPORT_CASE_TABLE_H

#include "tests/support/backend.h"
#include "tests/support/tensor.h"
#include <stdlib.h>

enum { MOST_OPERANDS = 6 };

/* What a result should be. NaN matches NaN; an infinity matches itself, or a largest finite value
 * within the tolerance of it. Zeros of either sign match unless `signed_zeros` is set. */
typedef struct expectation {
    tensor form; /* type and shape, with no data */
    number *values;
    long double *tolerances; /* absolute; they start at 0 */
    bool signed_zeros;
} expectation;

expectation expectation_create(kiln_dtype dtype, int rank, const int64_t *shape);
void expectation_free(expectation *self);

/* Fails the test, with `label` and the first wrong element, unless the array is as expected. */
void expectation_check(const expectation *self, kiln_scope *scope, kiln_array array,
                       const char *label);

typedef struct op_case op_case;
struct op_case {
    const char *op;
    unsigned types;        /* the row runs once for each, and every operand has it */
    const char *shapes;    /* one for each operand, as in "3x4 4"; "()" is rank 0. May be "" */
    const char *arguments; /* as in "axis=0 descending=true dtype=$type"; may be NULL */
    expectation (*reference)(const op_case *row, const tensor *inputs);
    /* Gets zeroed operands, and may replace them. NULL means fill_plain. */
    void (*fill)(tensor *inputs, int count, generator *source);
    /* Forced, and checked to have run. Rows whose implementation is one backend's set `only`. */
    const char *implementation;
    unsigned only; /* a bit for each backend; 0 means all */
    /* The CPU always runs a row in every form. OpenCL, where each can cost a build, runs it packed
     * unless this is set. Large rows run packed alone everywhere. */
    bool all_forms;
    int result; /* which of the op's results the reference gives */
};

enum {
    ONLY_CPU = (1 << OPENCL_SHARED) - 1,
    ONLY_OPENCL = 1 << OPENCL_SHARED | 1 << OPENCL_DISCRETE,
    NOT_SHARED = ONLY_CPU | 1 << OPENCL_DISCRETE
};

void fill_all_awkward(tensor *inputs, int count, generator *source);

/* A row's argument as text, or the op's default. Valid until the next call. */
const char *case_text(const op_case *row, const char *name);
double case_number(const op_case *row, const char *name);
bool case_has(const op_case *row, const char *name, const char *value);

/* For an op that is tested on every backend by other means, such as residuals. */
#define TESTED_ELSEWHERE(name)                                          \
    __attribute__((constructor)) static void register_op_##name(void) { \
        static const op_case row = {.op = #name};                       \
        register_cases(&row, 1);                                        \
    }

void register_cases(const op_case *rows, int count);
bool some_case_covers(const char *op);

/* Except as a GPU in a thorough run, OpenCL runs a row for u8, f32 and c64 alone, or else for its
 * last type. Rows of one type are evaluated together, so OpenCL builds one program for several
 * maps. */
void run_cases(const op_case *rows, int count, const kiln_options *options, backend which);

/* An everyday run has OpenCL act as a GPU only. CK_INCLUDE_TAGS=table chooses that part alone, and
 * cpu the rest. */
#define CASE_TABLE(suite, rows) TABLE_TESTS(suite, rows, true)

/* Rows whose OpenCL builds would take too long for an everyday run, which does them on the CPU. */
#define FURTHER_CASES(suite, rows) \
    TABLE_TESTS(suite, rows, run_is_thorough() || getenv("CK_INCLUDE_TAGS"))

#define TABLE_TESTS(suite, rows, runs_as_gpu)                                      \
    __attribute__((constructor)) static void register_rows_##rows(void) {          \
        register_cases(rows, sizeof(rows) / sizeof *(rows));                       \
    }                                                                              \
    TEST_EACH(suite, cpu_table_##rows, CPU_BACKEND_COUNT + run_is_thorough()) {    \
        kiln_options options = backend_options(_i);                                \
        run_cases(rows, sizeof(rows) / sizeof *(rows), &options, _i);              \
    }                                                                              \
    TEST_EACH(suite, gpu_table_##rows, runs_as_gpu) {                              \
        kiln_options options = backend_options(OPENCL_DISCRETE);                   \
        run_cases(rows, sizeof(rows) / sizeof *(rows), &options, OPENCL_DISCRETE); \
    }

#endif
