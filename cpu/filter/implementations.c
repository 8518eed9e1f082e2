#include "cpu/device.h"

const implementation cpu_filter_implementations[] = {{0}};
