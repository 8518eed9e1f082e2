#ifndef KILN_MORPHOLOGY_H
#define KILN_MORPHOLOGY_H

#include <kiln/image.h>

#endif
