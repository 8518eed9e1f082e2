#ifndef BENCH_PRODUCTS_SWEEP_H
#define BENCH_PRODUCTS_SWEEP_H

void add_products_sweep(void);

#endif
