#include "cpu/device.h"

const implementation cpu_resize_implementations[] = {{0}};
