#ifndef KILN_WARP_H
#define KILN_WARP_H

#include <kiln/image.h>

#endif
