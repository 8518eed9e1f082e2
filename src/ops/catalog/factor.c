#include "src/ops/catalog.h"
#include <kiln/factor.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(factor, ROWS)
