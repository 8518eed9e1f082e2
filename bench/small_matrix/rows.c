#include "bench/rows.h"

void add_small_matrix_rows(void) {}
