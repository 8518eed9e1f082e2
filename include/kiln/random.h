/* Random numbers. */
#ifndef KILN_RANDOM_H
#define KILN_RANDOM_H

#include <kiln/types.h>

#endif
