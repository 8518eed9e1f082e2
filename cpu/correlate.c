#include "cpu/device.h"

const implementation cpu_correlate_implementations[] = {{0}};
