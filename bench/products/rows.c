#include "bench/rows.h"

void add_products_rows(void) {}
