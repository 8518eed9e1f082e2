#include "cpu/device.h"

const implementation cpu_creation_implementations[] = {{0}};
