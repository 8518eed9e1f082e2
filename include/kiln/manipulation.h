/* Joining, splitting, padding and rearranging arrays. */
#ifndef KILN_MANIPULATION_H
#define KILN_MANIPULATION_H

#include <kiln/types.h>

#endif
