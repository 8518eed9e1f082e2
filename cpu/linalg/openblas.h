/* The adapter for OpenBLAS. */
#ifndef CPU_LINALG_OPENBLAS_H
#define CPU_LINALG_OPENBLAS_H

#include "cpu/device.h"

kiln_status openblas_matmul(device *base, const task *work_item);

#endif
