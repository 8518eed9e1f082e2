/* Kernel parameters that depend on the device. Launchers read `tuned[TUNED_name]` of theirs. */
#ifndef HOST_OPENCL_TUNING_TUNABLES_H
#define HOST_OPENCL_TUNING_TUNABLES_H

enum {
#define TUNABLE(name, ...) TUNED_##name,
#include "host/opencl/tuning/all.def"
#undef TUNABLE
    TUNABLE_COUNT
};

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

extern const tunable tunables[TUNABLE_COUNT + 1];

#endif
