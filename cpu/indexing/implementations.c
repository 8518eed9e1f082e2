#include "cpu/device.h"

const implementation cpu_indexing_implementations[] = {{0}};
