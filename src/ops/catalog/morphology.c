#include "src/ops/catalog.h"
#include <kiln/morphology.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(morphology, ROWS)
