/* Kernel parameters that depend on the device. Launchers read `tuned[TUNED_name]` of theirs. */
#ifndef HOST_OPENCL_TUNING_TUNABLES_H
#define HOST_OPENCL_TUNING_TUNABLES_H

#include "src/core/tuning.h"

enum {
#define TUNABLE(name, ...) TUNED_##name,
#include "host/opencl/tuning/all.def"
#undef TUNABLE
    TUNABLE_COUNT
};

extern const tunable tunables[TUNABLE_COUNT];

#endif
