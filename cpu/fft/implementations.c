#include "cpu/device.h"

const implementation cpu_fft_implementations[] = {{0}};
