#ifndef KILN_FEATURES_H
#define KILN_FEATURES_H

#include <kiln/image.h>

#endif
