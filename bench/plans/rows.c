#include "bench/rows.h"

void add_plans_rows(void) {}
