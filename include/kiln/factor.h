/* Matrix factorisations and solves. */
#ifndef KILN_FACTOR_H
#define KILN_FACTOR_H

#include <kiln/types.h>

#endif
