#include "src/ops/catalog.h"
#include <kiln/series.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(series, ROWS)
