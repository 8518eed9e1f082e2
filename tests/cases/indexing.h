/* For the tables of indexing.c and search.c. */
#ifndef TESTS_CASES_INDEXING_H
#define TESTS_CASES_INDEXING_H

#include "tests/support/case_table.h"

/* Rows whose OpenCL builds would take too long for an everyday run, which does them on the CPU. */
#define FURTHER_CASES(suite, rows)                                                 \
    TEST_EACH(suite, run_##rows, CPU_BACKEND_COUNT) {                              \
        kiln_options options = backend_options(_i);                                \
        run_cases(rows, sizeof(rows) / sizeof *(rows), &options, _i);              \
        if (_i > 0 || !run_is_thorough()) return;                                  \
        options = backend_options(OPENCL_DISCRETE);                                \
        run_cases(rows, sizeof(rows) / sizeof *(rows), &options, OPENCL_DISCRETE); \
    }

#endif
