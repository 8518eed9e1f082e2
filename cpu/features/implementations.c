#include "cpu/device.h"

const implementation cpu_features_implementations[] = {{0}};
