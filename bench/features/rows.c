#include "bench/rows.h"

void add_features_rows(void) {}
