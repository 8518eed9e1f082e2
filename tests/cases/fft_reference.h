/* References for the Fourier ops, for rows of the case table. */
#ifndef TESTS_CASES_FFT_REFERENCE_H
#define TESTS_CASES_FFT_REFERENCE_H

#include "tests/support/case_table.h"

expectation transform_reference(const op_case *row, const tensor *input);
expectation fftshift_reference(const op_case *row, const tensor *input);
expectation fftfreq_reference(const op_case *row, const tensor *input);

#endif
