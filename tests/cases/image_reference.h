/* References for the image ops, for rows of the case table. */
#ifndef TESTS_CASES_IMAGE_REFERENCE_H
#define TESTS_CASES_IMAGE_REFERENCE_H

#include "tests/support/case_table.h"

expectation resize_reference(const op_case *row, const tensor *input);
expectation filter_reference(const op_case *row, const tensor *inputs); /* convolve, correlate */
expectation separable_reference(const op_case *row, const tensor *inputs);
expectation gaussian_reference(const op_case *row, const tensor *input);
expectation box_reference(const op_case *row, const tensor *input);
expectation sobel_reference(const op_case *row, const tensor *input);
expectation bilateral_reference(const op_case *row, const tensor *input);

/* For an image and its taps. The second puts values that are not finite among the pixels. */
void fill_filter(tensor *inputs, int count, generator *source);
void fill_spoilt_filter(tensor *inputs, int count, generator *source);

enum {
    USUAL = TYPE(U8) | TYPE(F32),
    WIDTHS = USUAL | TYPE(I16) | TYPE(F64),
    FLOATS = TYPE(F32) | TYPE(F64),
    AS_CPU = 1 << OPENCL_SHARED,
    AS_GPU = 1 << OPENCL_DISCRETE
};

#define EACH_BORDER(ROW, ...)                                                 \
    ROW(edge, __VA_ARGS__), ROW(zero, __VA_ARGS__), ROW(mirror, __VA_ARGS__), \
        ROW(symmetric, __VA_ARGS__), ROW(wrap, __VA_ARGS__)

#endif
