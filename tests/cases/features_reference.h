/* References for the detectors and matching, for rows of the case table. */
#ifndef TESTS_CASES_FEATURES_REFERENCE_H
#define TESTS_CASES_FEATURES_REFERENCE_H

#include "tests/support/case_table.h"

expectation fast_reference(const op_case *row, const tensor *image);
/* The points of one level. */
expectation orb_reference(const op_case *row, const tensor *image);
expectation match_reference(const op_case *row, const tensor *inputs);

#endif
