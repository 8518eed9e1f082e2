#include "bench/rows.h"

void add_layout_rows(void) {}
