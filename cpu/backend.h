/* The native CPU backend, as context creation sees it. */
#ifndef CPU_BACKEND_H
#define CPU_BACKEND_H

#include "src/core/device.h"

kiln_status cpu_open(const kiln_options *options, device **result);

#endif
