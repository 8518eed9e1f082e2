/* The adapter for OpenBLAS, and the guard around every call of it or of LAPACK.
 *
 * OpenBLAS rounds differently for each number of threads, and its OpenMP build hangs if it starts a
 * team in a forked child. So each call runs on one thread, over a piece fixed by the shape, and the
 * threads are Kiln's. One task at a time uses the library. */
#ifndef CPU_LINALG_OPENBLAS_H
#define CPU_LINALG_OPENBLAS_H

#include "cpu/device.h"

/* How many workers may call the library at once. Its serial build gives wrong results when calls
 * overlap, so there it is one. */
int openblas_workers(const cpu_device *cpu, const work *cost);

typedef struct openblas_settings {
    int openmp_threads, process_threads;
} openblas_settings;

/* In between, the task's thread and the workers of its parallel_for may call the library. Take all
 * scratch memory first: that needs the context's lock, whose holder may be waiting to enter. */
openblas_settings openblas_enter(void);
void openblas_leave(openblas_settings saved);

kiln_status openblas_matmul(device *base, const task *work_item);

#endif
