/* Activations and row-wise normalisations. */
#ifndef KILN_NEURAL_H
#define KILN_NEURAL_H

#include <kiln/types.h>

#endif
