/* Searching and counting. */
#ifndef KILN_SEARCH_H
#define KILN_SEARCH_H

#include <kiln/types.h>

#endif
