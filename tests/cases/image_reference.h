/* References for the image ops, for rows of the case table. */
#ifndef TESTS_CASES_IMAGE_REFERENCE_H
#define TESTS_CASES_IMAGE_REFERENCE_H

#include "tests/support/case_table.h"

expectation resize_reference(const op_case *row, const tensor *input);
expectation filter_reference(const op_case *row, const tensor *inputs); /* convolve, correlate */
expectation bilateral_reference(const op_case *row, const tensor *input);

#endif
