#include "bench/rows.h"

void add_elementwise_rows(void) {}
