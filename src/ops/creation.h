/* The creation ops, for use inside a call. They check their arguments as the public ops do, and a
 * result may be the operand. For zeros and ones there is also call_fill. */
#ifndef SRC_OPS_CREATION_H
#define SRC_OPS_CREATION_H

#include "src/graph/call.h"

/* Checks that an array of this shape can be made, and that the type is among `types`. */
kiln_status creation_check(kiln_dtype dtype, unsigned types, int rank, const int64_t *shape,
                           layout *packed);

/* Checks that an integer type can hold the number, once truncated. */
kiln_status creation_check_value(double value, kiln_dtype dtype);

/* The result is private. */
kiln_status build_full(call *self, double value, kiln_dtype dtype, int rank, const int64_t *shape,
                       array_view *result);

kiln_status build_arange(call *self, double start, double stop, double step, kiln_dtype dtype,
                         array_view *result);
kiln_status build_eye(call *self, int64_t rows, int64_t columns, int64_t k, kiln_dtype dtype,
                      array_view *result);
kiln_status build_tril(call *self, array_view *array, int64_t k);
kiln_status build_triu(call *self, array_view *array, int64_t k);
kiln_status build_diag_embed(call *self, array_view *array, int64_t k);

#endif
