#include "cpu/device.h"

const implementation cpu_morphology_implementations[] = {{0}};
