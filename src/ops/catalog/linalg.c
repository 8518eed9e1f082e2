#include "src/ops/catalog.h"
#include <kiln/linalg.h>

static const kiln_parameter_info scales[] = {PARAMETER("alpha", REAL, "1"),
                                             PARAMETER("beta", REAL, "1")};

#define ROWS(PLAIN, WITH, GENERAL)                                   \
    PLAIN(matmul, 2, "matrix product")                               \
    GENERAL(matmul_add, 2, 3, 1, "alpha a b + beta c", LIST(scales), \
            *r = kiln_matmul_add(ARRAYS_3, p[0].real, p[1].real))

CATALOG(linalg, ROWS)
