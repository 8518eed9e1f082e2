/* Reading and writing by index. */
#ifndef KILN_INDEXING_H
#define KILN_INDEXING_H

#include <kiln/types.h>

#endif
