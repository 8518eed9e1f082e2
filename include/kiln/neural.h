/* Normalisations along axes, given as for a reduction. Along one axis, each is one pass over memory
 * (docs/fusion.md). The result has the input's shape and float type; f16 is worked on as f32, and
 * integers become floats as in the maths functions. Errors: a bad axis; complex input. The
 * elementwise activations are in elementwise.h. */
#ifndef KILN_NEURAL_H
#define KILN_NEURAL_H

#include <kiln/types.h>

/* exp(x) / sum(exp(x)) and its logarithm, without overflow. */
KILN_API kiln_array kiln_softmax(kiln_scope *scope, kiln_array x, int axis);
KILN_API kiln_array kiln_log_softmax(kiln_scope *scope, kiln_array x, int axis);

/* The same over the elements where `mask`, which broadcasts, is not zero. The others give 0, or for
 * the logarithm minus infinity, even if a whole line is masked. */
KILN_API kiln_array kiln_masked_softmax(kiln_scope *scope, kiln_array x, kiln_array mask, int axis);
KILN_API kiln_array kiln_masked_log_softmax(kiln_scope *scope, kiln_array x, kiln_array mask,
                                            int axis);

/* log(sum(exp(x))) without overflow. This one is a reduction. */
KILN_API kiln_array kiln_logsumexp(kiln_scope *scope, kiln_array x, int axis);

/* (x - mean) / sqrt(variance + epsilon) * weight + bias. The weight and the bias broadcast against
 * x and are converted to its type; either may be KILN_NO_ARRAY. Errors: a negative epsilon. */
KILN_API kiln_array kiln_layer_norm(kiln_scope *scope, kiln_array x, kiln_array weight,
                                    kiln_array bias, int axis, double epsilon);

/* x / sqrt(mean(x * x) + epsilon) * weight, in the same way. */
KILN_API kiln_array kiln_rms_norm(kiln_scope *scope, kiln_array x, kiln_array weight, int axis,
                                  double epsilon);

#endif
