/* What a device can do at best, measured with loops that share nothing with the library. Each
 * returns 0 if it cannot be measured. */
#ifndef BENCH_LIMITS_H
#define BENCH_LIMITS_H

#include <kiln/kiln.h>

/* The least time in which it reads and writes so many bytes. The sizes matter, because small
 * arrays stay in cache, and so does the mix. */
double cpu_memory_seconds(const kiln_device_info *device, size_t read, size_t written);
double opencl_memory_seconds(const kiln_device_info *device, size_t read, size_t written);

/* Multiply-adds on registers, counted as two operations. */
double cpu_flops(const kiln_device_info *device, bool fp64);
double opencl_flops(const kiln_device_info *device, bool fp64);

enum { LIMIT_TRIALS = 5 };

#endif
