#include "cpu/device.h"

const implementation cpu_matmul_implementations[] = {{0}};
