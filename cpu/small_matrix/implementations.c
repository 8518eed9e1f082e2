#include "cpu/device.h"

const implementation cpu_small_matrix_implementations[] = {{0}};
