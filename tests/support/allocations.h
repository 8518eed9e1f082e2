/* Fails the host allocations of Kiln's own code, which the linker sends here. */
#ifndef TESTS_SUPPORT_ALLOCATIONS_H
#define TESTS_SUPPORT_ALLOCATIONS_H

#include <stdatomic.h>

/* Each allocation counts this down, and the one that reaches 0 fails. */
extern atomic_int allocation_countdown;

#endif
