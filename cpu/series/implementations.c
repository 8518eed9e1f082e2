#include "cpu/device.h"

const implementation cpu_series_implementations[] = {{0}};
