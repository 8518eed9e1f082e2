#include "src/ops/catalog.h"
#include <kiln/indexing.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(indexing, ROWS)
