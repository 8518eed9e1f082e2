#include "src/ops/catalog.h"
#include <kiln/warp.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(warp, ROWS)
