/* Arrays as text. */
#ifndef KILN_PRINT_H
#define KILN_PRINT_H

#include <kiln/types.h>

#endif
