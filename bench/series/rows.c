#include "bench/rows.h"

void add_series_rows(void) {}
