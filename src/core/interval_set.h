/* A set of address ranges that finds an overlap in logarithmic time. */
#ifndef SRC_CORE_INTERVAL_SET_H
#define SRC_CORE_INTERVAL_SET_H

#include <stdint.h>

/* The owner sets [start, end); the rest belongs to the set, which is a pointer to its root. */
typedef struct interval {
    uintptr_t start, end;
    uintptr_t furthest_end;
    struct interval *children[2];
} interval;

void interval_insert(interval **set, interval *item);
void interval_remove(interval **set, interval *item);

/* Any member that overlaps [start, end), or NULL. */
interval *interval_find(interval *set, uintptr_t start, uintptr_t end);

#endif
