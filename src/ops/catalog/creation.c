#include "src/ops/catalog.h"
#include <kiln/creation.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(creation, ROWS)
