/* A device's tunable parameters, and the text file that keeps them. */
#ifndef SRC_CORE_TUNING_H
#define SRC_CORE_TUNING_H

#include "src/core/status.h"
#include <limits.h>

typedef enum device_class {
    CLASS_CPU,
    CLASS_NVIDIA,
    CLASS_AMD,
    CLASS_INTEL,
    CLASS_OTHER
} device_class;

enum { MOST_CHOICES = 8 };

typedef struct tunable {
    const char *name, *row;
    int defaults[CLASS_OTHER + 1];
    int choice_count, choices[MOST_CHOICES];
} tunable;

typedef struct tuning {
    int count;
    const tunable *parameters;
    int *values;
    device_class class;
    char path[PATH_MAX]; /* empty if nothing is kept */
} tuning;

/* Sets the defaults, and then what the device's file holds. Lines that cannot be used are logged.
 */
void tuning_load(tuning *self, const char *directory, const char *device_name, const logger *log);
kiln_status tuning_save(const tuning *self);

kiln_status tuning_set(tuning *self, const char *name, int64_t value);

#endif
