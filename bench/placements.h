/* Running each row on one thread, on all threads, on each device and under auto, side by side. */
#ifndef BENCH_PLACEMENTS_H
#define BENCH_PLACEMENTS_H

#include "bench/measure.h"

enum { MOST_PLACEMENTS = 20 };

/* The first is one thread, the second all threads, and the last auto. */
typedef struct placements {
    int count;
    const char *names[MOST_PLACEMENTS];
    kiln_context *contexts[MOST_PLACEMENTS];
} placements;

/* Errors are reported. Close them even after one. */
bool placements_open(placements *self, kiln_options options);
void placements_close(placements *self);

void print_placements_heading(const placements *self);

/* A row's results, one for each placement, lie together. */
void print_placements_row(const placements *self, const measurement *results);
void print_placements_summary(const placements *self, const measurement *results, int row_count);

#endif
