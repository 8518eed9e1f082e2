/* Recorded plans. */
#ifndef KILN_PLAN_H
#define KILN_PLAN_H

#include <kiln/types.h>

#endif
