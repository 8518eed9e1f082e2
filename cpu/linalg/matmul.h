/* Matrix multiplication as a step of other algorithms on the CPU. */
#ifndef CPU_LINALG_MATMUL_H
#define CPU_LINALG_MATMUL_H

#include "cpu/device.h"
#include "src/core/product.h"

/* Room for any number of products of one type: about half of L2 for each worker. */
typedef struct multiplier {
    const cpu_device *cpu;
    int workers;
    int64_t worker_bytes;
    char *scratch;
} multiplier;

/* Takes one block of the task's scratch memory. */
kiln_status multiplier_init(multiplier *self, const device *base, const task *work_item,
                            kiln_dtype dtype, int workers);

enum { ALL_WORKERS = -1 };

/* Does a product_update. Inside a parallel_for, pass the worker's number, and it runs on that
 * thread; outside, ALL_WORKERS uses as many as the product repays. The bits are the same either
 * way. */
void cpu_multiply(const multiplier *self, product whole, int worker);

#endif
