#ifndef KILN_FILTER_H
#define KILN_FILTER_H

#include <kiln/image.h>

#endif
