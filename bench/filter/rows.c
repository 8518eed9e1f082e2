#include "bench/rows.h"

void add_filter_rows(void) {}
