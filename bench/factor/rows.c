#include "bench/rows.h"

void add_factor_rows(void) {}
