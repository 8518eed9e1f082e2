#ifndef BENCH_FFT_SWEEP_H
#define BENCH_FFT_SWEEP_H

void add_fft_sweep(void);

#endif
