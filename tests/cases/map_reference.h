/* The reference for elementwise ops, in long double and 128-bit integers. */
#ifndef TESTS_CASES_MAP_REFERENCE_H
#define TESTS_CASES_MAP_REFERENCE_H

#include "tests/support/case_table.h"

/* CMPLXL, which the C library defines for GCC alone. */
#define FROM_PARTS(re, im) __builtin_complex((long double)(re), (long double)(im))

/* For operands of one type. Floats are held to the OpenCL specification's error bounds. */
expectation map_reference(const op_case *row, const tensor *inputs);

/* The same for OpenCL. If the device may flush subnormals, it first sets those of the operands to
 * zero, and allows the smallest normal number as a further error. */
expectation device_map_reference(const op_case *row, const tensor *inputs);

/* Two rows. The scalar rules are the same for every OpenCL device, so one of them is enough. */
#define MAP_ROWS(op, types, shapes, fill)                                                  \
    {#op, types, shapes, NULL, map_reference, fill, .only = ONLY_CPU}, {                   \
#op, types, shapes, NULL, device_map_reference, fill, .only = 1 << OPENCL_DISCRETE \
    }

expectation cast_reference(const op_case *row, const tensor *inputs);

/* The low bits of an integer, as a value of an integer type. */
long double wrap_integer(kiln_dtype dtype, __int128 value);

#endif
