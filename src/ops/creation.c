/* Constant arrays, and matrices made from their diagonals. */
#include "src/ops/creation.h"

#include "src/ops/compose.h"
#include "src/ops/view.h"
#include <kiln/creation.h>
#include <math.h>

kiln_status creation_check(kiln_dtype dtype, unsigned types, int rank, const int64_t *shape,
                           layout *packed) {
    if (!dtype_is_valid(dtype))
        return FAIL(KILN_ERROR_TYPE, "%d is not an element type", (int)dtype);
    if (!dtype_is(dtype, types))
        return FAIL(KILN_ERROR_TYPE, "cannot make %s elements", dtype_name(dtype));
    TRY(shape_check(rank, shape));
    layout_pack(packed, rank, shape);
    return KILN_OK;
}

kiln_status creation_check_value(double value, kiln_dtype dtype) {
    if (!dtype_is(dtype, TYPES_INTEGER)) return KILN_OK;
    bool is_signed = dtype_is(dtype, TYPES_SIGNED);
    double limit = ldexp(1, 8 * (int)dtype_size(dtype) - is_signed);
    if (trunc(value) >= (is_signed ? -limit : 0) && value < limit) return KILN_OK;
    return FAIL(KILN_ERROR_TYPE, "%.17g does not fit in %s", value, dtype_name(dtype));
}

kiln_status build_full(call *self, double value, kiln_dtype dtype, int rank, const int64_t *shape,
                       array_view *result) {
    layout packed;
    TRY(creation_check(dtype, TYPES_ANY, rank, shape, &packed));
    TRY(creation_check_value(value, dtype));
    TRY(call_constant(self, (constant){.real = value}, result));
    layout_broadcast(&result->layout, rank, packed.shape);
    return call_cast(self, result, dtype);
}

static kiln_array full(kiln_scope *scope, const char *name, double value, kiln_dtype dtype,
                       int rank, const int64_t *shape) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, name, 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, build_full(&self, value, dtype, rank, shape, &result), &result);
}

kiln_array kiln_zeros(kiln_scope *scope, kiln_dtype dtype, int rank, const int64_t *shape) {
    return full(scope, "zeros", 0, dtype, rank, shape);
}

kiln_array kiln_ones(kiln_scope *scope, kiln_dtype dtype, int rank, const int64_t *shape) {
    return full(scope, "ones", 1, dtype, rank, shape);
}

kiln_array kiln_full(kiln_scope *scope, double value, kiln_dtype dtype, int rank,
                     const int64_t *shape) {
    return full(scope, "full", value, dtype, rank, shape);
}

static kiln_array full_like(kiln_scope *scope, const char *name, kiln_array model, double value) {
    call self;
    array_view like, result;
    if (!call_begin(&self, scope, name, 1, &model, &like)) return NO_ARRAY;
    return call_end(
        &self,
        build_full(&self, value, view_type(&like), like.layout.rank, like.layout.shape, &result),
        &result);
}

kiln_array kiln_zeros_like(kiln_scope *scope, kiln_array model) {
    return full_like(scope, "zeros_like", model, 0);
}

kiln_array kiln_ones_like(kiln_scope *scope, kiln_array model) {
    return full_like(scope, "ones_like", model, 1);
}

kiln_array kiln_full_like(kiln_scope *scope, kiln_array model, double value) {
    return full_like(scope, "full_like", model, value);
}

/* 1 where column - row is in [lowest, highest], and else 0. It is a vector with an element for each
 * diagonal, seen through strides (-1, 1). */
static kiln_status build_band(call *self, int64_t rows, int64_t columns, int64_t lowest,
                              int64_t highest, kiln_dtype dtype, array_view *band) {
    layout diagonals;
    layout_pack(&diagonals, KILN_SHAPE(rows > 0 && columns > 0 ? rows + columns - 1 : 0));
    TRY(call_fill(self, 0, dtype, &diagonals, band));
    int64_t first = clamp64(lowest, 1 - rows, columns), last = clamp64(highest, -rows, columns - 1);
    if (diagonals.shape[0] > 0 && first <= last) {
        array_view ones;
        view_narrow(&diagonals, 0, rows - 1 + first, last - first + 1);
        TRY(call_fill(self, 1, dtype, &diagonals, &ones));
        TRY(call_update(self, band, &diagonals, &ones));
    }
    band->layout = (layout){2, rows - 1, {rows, columns}, {-1, 1}};
    return KILN_OK;
}

kiln_status build_eye(call *self, int64_t rows, int64_t columns, int64_t k, kiln_dtype dtype,
                      array_view *result) {
    layout shape;
    TRY(creation_check(dtype, TYPES_ANY, KILN_SHAPE(rows, columns), &shape));
    enum { THIN = 8 }; /* the band of a thinner matrix is a large share of it, so it is bytes */
    TRY(build_band(self, rows, columns, k, k, min64(rows, columns) < THIN ? KILN_BOOL : dtype,
                   result));
    return call_cast(self, result, dtype);
}

kiln_array kiln_eye(kiln_scope *scope, int64_t rows, int64_t columns, int64_t k, kiln_dtype dtype) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "eye", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, build_eye(&self, rows, columns, k, dtype, &result), &result);
}

/* A band's strides keep a batch of small matrices from being one long row, so it is stored whole.
 */
static kiln_status pack_small_band(call *self, array_view *band, int64_t elements) {
    enum { LARGEST_PACKED = 1024, SMALLEST_BATCH = 4 };
    int64_t each = layout_count(&band->layout);
    if (each > LARGEST_PACKED || elements < max64(LARGEST_PACKED, SMALLEST_BATCH * each))
        return KILN_OK;
    array_view loose = *band;
    TRY(call_blank(self, KILN_BOOL, &loose.layout, band));
    layout whole = band->layout;
    return call_update(self, band, &whole, &loose);
}

static kiln_status keep_band(call *self, array_view *array, int64_t lowest, int64_t highest) {
    TRY(view_check_matrix(&array->layout));
    const int64_t *sides = array->layout.shape + array->layout.rank - 2;
    array_view choice[3] = {[1] = *array};
    TRY(build_band(self, sides[0], sides[1], lowest, highest, KILN_BOOL, &choice[0]));
    TRY(pack_small_band(self, &choice[0], layout_count(&array->layout)));
    TRY(call_fill(self, 0, view_type(array), &array->layout, &choice[2]));
    TRY(build_map(self, OP_where, choice));
    *array = choice[0];
    return KILN_OK;
}

kiln_status build_tril(call *self, array_view *array, int64_t k) {
    return keep_band(self, array, INT64_MIN, k);
}

kiln_status build_triu(call *self, array_view *array, int64_t k) {
    return keep_band(self, array, k, INT64_MAX);
}

kiln_status build_diag_embed(call *self, array_view *array, int64_t k) {
    layout shape = array->layout;
    int last = -1;
    TRY(layout_resolve_axis(&shape, &last));
    TRY(view_expand(&shape, -1));
    shape.shape[last] += abs64(clamp64(k, -KILN_MAX_ELEMENTS, KILN_MAX_ELEMENTS));
    shape.shape[last + 1] = shape.shape[last];
    array_view diagonal = *array;
    TRY(build_full(self, 0, view_type(array), shape.rank, shape.shape, array));
    layout part = array->layout;
    TRY(view_diagonal(&part, k));
    return call_update(self, array, &part, &diagonal);
}

static kiln_array at_diagonal(kiln_scope *scope, const char *name, kiln_array array, int64_t k,
                              kiln_status (*build)(call *, array_view *, int64_t)) {
    call self;
    array_view view;
    if (!call_begin(&self, scope, name, 1, &array, &view)) return NO_ARRAY;
    return call_end(&self, build(&self, &view, k), &view);
}

kiln_array kiln_tril(kiln_scope *scope, kiln_array array, int64_t k) {
    return at_diagonal(scope, "tril", array, k, build_tril);
}

kiln_array kiln_triu(kiln_scope *scope, kiln_array array, int64_t k) {
    return at_diagonal(scope, "triu", array, k, build_triu);
}

kiln_array kiln_diag_embed(kiln_scope *scope, kiln_array array, int64_t k) {
    return at_diagonal(scope, "diag_embed", array, k, build_diag_embed);
}
