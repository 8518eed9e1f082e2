#ifndef BENCH_FEATURES_CHECKS_H
#define BENCH_FEATURES_CHECKS_H

#include "bench/row.h"

/* Scores every pixel by the definition, so it holds for any picture. */
check_function check_fast;

/* Compares a few hundred queries with every candidate. */
check_function check_match;

#endif
