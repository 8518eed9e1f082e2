#include "src/ops/catalog.h"
#include <kiln/features.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(features, ROWS)
