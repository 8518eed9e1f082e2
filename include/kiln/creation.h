/* Arrays made from a shape and a rule. */
#ifndef KILN_CREATION_H
#define KILN_CREATION_H

#include <kiln/types.h>

#endif
