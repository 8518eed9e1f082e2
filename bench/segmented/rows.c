#include "bench/rows.h"

void add_segmented_rows(void) {}
