#include "src/ops/catalog.h"
#include <kiln/linalg.h>

#define ROWS(PLAIN, WITH, GENERAL) PLAIN(matmul, 2, "matrix product")

CATALOG(linalg, ROWS)
