/* The titles and units that the Phoronix Test Suite's CSV and XML files share. */
#ifndef SRC_CLI_COMPARE_PHORONIX_H
#define SRC_CLI_COMPARE_PHORONIX_H

#include <stdbool.h>

/* A result as the Phoronix Test Suite titles it. The parts point into `title`, which is cut up. */
typedef struct phoronix_title {
    const char *row, *variant;
    bool is_arrayfire;
} phoronix_title;

phoronix_title split_title(char *title);

/* Seconds in a unit of time, or 0 if it is something else. */
double unit_seconds(const char *unit);

#endif
