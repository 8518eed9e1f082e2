#include "bench/rows.h"

void add_warp_rows(void) {}
