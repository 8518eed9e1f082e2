#include "src/ops/catalog.h"
#include <kiln/fft.h>

#define ROWS(PLAIN, WITH, GENERAL)

CATALOG(fft, ROWS)
