#include "src/ops/catalog.h"
#include <kiln/filter.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(filter, ROWS)
