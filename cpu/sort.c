#include "cpu/device.h"

const implementation cpu_sort_implementations[] = {{0}};
