/* The check for rows that have none of their own. */
#ifndef BENCH_AGREEMENT_H
#define BENCH_AGREEMENT_H

#include "bench/row.h"

/* Runs the row on the CPU's baseline kernels, on one thread and packed inputs, and compares every
 * element. The tests hold those kernels to a reference that shares nothing with them. */
check_function check_agreement;

#endif
