/* Scans, rolling windows and recurrences. */
#ifndef KILN_SERIES_H
#define KILN_SERIES_H

#include <kiln/types.h>

#endif
