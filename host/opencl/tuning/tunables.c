#include "host/opencl/tuning/tunables.h"

const tunable tunables[TUNABLE_COUNT] = {
#define TUNABLE(name, row, cpu, nvidia, amd, intel, other, ...) \
    {#name, row, {cpu, nvidia, amd, intel, other}, COUNT_OF(((int[]){__VA_ARGS__})), {__VA_ARGS__}},
#include "host/opencl/tuning/all.def"
};
