#include "bench/rows.h"

void add_morphology_rows(void) {}
