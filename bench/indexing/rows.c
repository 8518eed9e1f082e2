#include "bench/rows.h"

void add_indexing_rows(void) {}
