#include "bench/rows.h"

void add_fft_rows(void) {}
