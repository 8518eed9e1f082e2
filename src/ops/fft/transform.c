/* Fourier transforms. Backends see packed arrays of the right lengths, with a real axis last. */
#include "src/core/fft.h"
#include "src/ops/compose.h"
#include "src/ops/fft/halves.h"
#include "src/ops/view.h"
#include <inttypes.h>
#include <kiln/fft.h>

/* From this length on, a real array's full transform is made from its first half. Shorter lines
 * gain less than their mirror images cost to copy. */
enum { SHORTEST_MIRRORED_LINE = 256, FEWEST_MIRRORED_VALUES = 16 * KIB };

typedef struct transform {
    const char *name;
    fft_kind kind;
    bool inverse;
    bool hermitian; /* a real transform in the opposite direction, by conjugation */
    kiln_fft_norm norm;
    int default_axis_count; /* 0 means as many as there are lengths, or all */
    int length_count, axis_count;
    const int64_t *lengths, *axes;
} transform;

/* The axes of a transform, and the array's shape once they have their lengths. */
typedef struct extent {
    unsigned mask;
    int last_axis;
    layout shape;
} extent;

static kiln_status check_lists(const transform *op) {
    if (op->length_count < 0 || op->axis_count < 0 || (op->length_count > 0 && !op->lengths) ||
        (op->axis_count > 0 && !op->axes))
        return FAIL(KILN_ERROR_ARGUMENT, "a count is negative or its list is NULL");
    if ((unsigned)op->norm > KILN_NORM_FORWARD)
        return FAIL(KILN_ERROR_ARGUMENT, "%d is not a norm", (int)op->norm);
    return KILN_OK;
}

static kiln_status add_axis(extent *self, int64_t given_axis, int64_t length, bool from_half) {
    int axis = (int)clamp64(given_axis, INT32_MIN, INT32_MAX);
    TRY(layout_resolve_axis(&self->shape, &axis));
    if (self->mask >> axis & 1U) return FAIL(KILN_ERROR_SHAPE, "axis %d is repeated", axis);
    int64_t own = self->shape.shape[axis];
    if (length == KILN_DEFAULT_LENGTH) length = from_half ? max64(2 * (own - 1), 0) : own;
    if (length < 1)
        return FAIL(KILN_ERROR_SHAPE, "axis %d would have %" PRId64 " points, and needs at least 1",
                    axis, length);
    self->mask |= 1U << axis;
    self->last_axis = axis;
    self->shape.shape[axis] = length;
    return KILN_OK;
}

static kiln_status find_extent(const transform *op, const layout *input, extent *result) {
    TRY(check_lists(op));
    int count = op->axis_count           ? op->axis_count
                : op->default_axis_count ? op->default_axis_count
                : op->length_count       ? op->length_count
                                         : input->rank;
    if (op->length_count > 0 && op->length_count != count)
        return FAIL(KILN_ERROR_SHAPE, "there are %d lengths for %d axes", op->length_count, count);
    if (count == 0 && op->kind != FFT_COMPLEX)
        return FAIL(KILN_ERROR_SHAPE, "a real transform needs an axis");
    *result = (extent){.shape = *input};
    for (int i = 0; i < count; i++)
        TRY(add_axis(result, op->axis_count ? op->axes[i] : i - count,
                     op->length_count ? op->lengths[i] : KILN_DEFAULT_LENGTH,
                     op->kind == FFT_TO_REAL && i == count - 1));
    return shape_check(input->rank, result->shape.shape);
}

/* Cuts and pads to a packed array. */
static kiln_status fit(call *self, array_view *array, kiln_dtype dtype, const layout *shape) {
    for (int axis = 0; axis < shape->rank; axis++)
        array->layout.shape[axis] = min64(array->layout.shape[axis], shape->shape[axis]);
    if (layout_same_shape(&array->layout, shape)) return call_require(self, array, dtype, 0);
    array_view kept = *array;
    TRY(call_fill(self, 0, dtype, shape, array));
    layout part = array->layout;
    for (int axis = 0; axis < shape->rank; axis++) part.shape[axis] = kept.layout.shape[axis];
    return call_update(self, array, &part, &kept);
}

static work transform_work(const layout *shape, const fft_parameters *given,
                           kiln_dtype complex_type) {
    double count = (double)layout_count(shape) * (given->kind == FFT_COMPLEX ? 1 : 0.5);
    work cost = {.parallelism = max64(1, (int64_t)count / 8),
                 .launches = given->kind != FFT_COMPLEX,
                 .fp64 = complex_type == KILN_C128};
    for (unsigned axes = given->axes; axes; axes &= axes - 1) {
        cost.bytes += 2 * count * (double)dtype_size(complex_type);
        cost.operations += count * fft_operations(shape->shape[__builtin_ctz(axes)]);
        cost.launches += 2;
    }
    return cost;
}

/* `shape` has the transform's lengths. */
static kiln_status add_task(call *self, array_view *array, kiln_dtype complex_type,
                            const layout *shape, fft_parameters parameters) {
    const int last = shape->rank - 1;
    const kiln_dtype real = dtype_component(complex_type);
    const fft_kind kind = parameters.kind;
    layout numbers = *shape;
    if (kind != FFT_COMPLEX) numbers.shape[last] = shape->shape[last] / 2 + 1;
    for (int axis = 0; axis < shape->rank - (kind != FFT_COMPLEX); axis++)
        if (shape->shape[axis] == 1) parameters.axes &= ~(1U << axis);
    task_request request = {&fft_task,
                            transform_work(shape, &parameters, complex_type),
                            TASK_PARAMETERS(parameters),
                            .operand_count = 1,
                            .operands = array,
                            .results = {{kind == FFT_TO_REAL ? real : complex_type,
                                         kind == FFT_TO_REAL ? shape : &numbers}}};
    if (layout_count(shape) == 0)
        return call_blank(self, request.results[0].dtype, request.results[0].shape, array);
    TRY(fit(self, array, kind == FFT_FROM_REAL ? real : complex_type,
            kind == FFT_FROM_REAL ? shape : &numbers));
    return parameters.axes ? call_task(self, &request, array) : KILN_OK;
}

static bool is_worth_mirroring(const extent *points) {
    int last = points->shape.rank - 1;
    return last >= 0 && points->mask >> last & 1U &&
           points->shape.shape[last] >= SHORTEST_MIRRORED_LINE &&
           layout_count(&points->shape) >= FEWEST_MIRRORED_VALUES;
}

/* The inverse transform of a real array is the conjugate of the forward one. */
static kiln_status add_mirrored(call *self, array_view *array, kiln_dtype complex_type,
                                const extent *points, fft_parameters parameters) {
    const int last = points->shape.rank - 1;
    TRY(add_task(self, array, complex_type, &points->shape,
                 (fft_parameters){FFT_FROM_REAL, false, points->mask, parameters.scale}));
    array_view half = *array, image = COMPOSE(self, conj, half);
    TRY(self->status);
    if (parameters.inverse) {
        half = image;
        image = *array;
    }
    TRY(call_blank(self, complex_type, &points->shape, array));
    const int64_t kept = half.layout.shape[last], rest = points->shape.shape[last] - kept;
    layout front = array->layout, back = array->layout;
    view_narrow(&front, last, 0, kept);
    view_narrow(&back, last, kept, rest);
    view_narrow(&image.layout, last, 1, rest);
    layout_flip(&image.layout, last);
    TRY(call_update(self, array, &front, &half));
    return update_in_halves(self, array, back, image, points->mask & ~(1U << last), NEGATE_INDEX);
}

static void swap_with_last(array_view *array, extent *points, int axis) {
    const int last = points->shape.rank - 1;
    if ((points->mask >> axis ^ points->mask >> last) & 1U) points->mask ^= 1U << axis | 1U << last;
    layout_swap_axes(&array->layout, axis, last);
    layout_swap_axes(&points->shape, axis, last);
}

static kiln_status add_real(call *self, array_view *array, kiln_dtype complex_type, extent points,
                            fft_parameters parameters) {
    const int axis = points.last_axis, last = points.shape.rank - 1;
    swap_with_last(array, &points, axis);
    parameters.axes = points.mask;
    TRY(add_task(self, array, complex_type, &points.shape, parameters));
    layout_swap_axes(&array->layout, axis, last);
    return KILN_OK;
}

/* The axes of a transposed array are taken in memory order, and the result lies the same way. */
static kiln_status add_complex(call *self, array_view *array, kiln_dtype complex_type,
                               extent points, fft_parameters parameters) {
    const int last = points.shape.rank - 1;
    int fastest = last;
    for (int axis = 0; axis < last; axis++)
        if (array->layout.strides[axis] == 1 && array->layout.shape[axis] > 1 &&
            array->layout.strides[last] > 1)
            fastest = axis;
    if (fastest != last) swap_with_last(array, &points, fastest);
    parameters.axes = points.mask;
    TRY(!dtype_is(view_type(array), TYPES_COMPLEX) && is_worth_mirroring(&points)
            ? add_mirrored(self, array, complex_type, &points, parameters)
            : add_task(self, array, complex_type, &points.shape, parameters));
    if (fastest != last) layout_swap_axes(&array->layout, fastest, last);
    return KILN_OK;
}

static kiln_status build_transform(call *self, array_view *array, const transform *op) {
    const kiln_dtype dtype = view_type(array);
    if (!dtype_is(dtype, op->kind == FFT_FROM_REAL ? TYPES_ORDERED : TYPES_ANY))
        return FAIL(KILN_ERROR_TYPE, "does not take %s", dtype_name(dtype));
    const kiln_dtype complex_type =
        dtype_working_float(dtype_component(dtype)) == KILN_F32 ? KILN_C64 : KILN_C128;
    extent points;
    TRY(find_extent(op, &array->layout, &points));
    const double count = (double)axes_count(&points.shape, points.mask);
    const bool divides = op->inverse == (op->norm == KILN_NORM_BACKWARD);
    fft_parameters parameters = {op->kind, op->inverse != op->hermitian, points.mask,
                                 op->norm == KILN_NORM_ORTHO ? 1 / sqrt(count)
                                 : divides                   ? 1 / count
                                                             : 1};
    if (op->kind == FFT_COMPLEX) return add_complex(self, array, complex_type, points, parameters);
    if (op->hermitian && dtype_is(dtype, TYPES_COMPLEX)) TRY(build_map(self, OP_conj, array));
    TRY(add_real(self, array, complex_type, points, parameters));
    return op->hermitian && op->kind == FFT_FROM_REAL ? build_map(self, OP_conj, array) : KILN_OK;
}

static kiln_array call_transform(kiln_scope *scope, kiln_array x, transform op) {
    call self;
    array_view array;
    if (!call_begin(&self, scope, op.name, 1, &x, &array)) return NO_ARRAY;
    return call_end(&self, build_transform(&self, &array, &op), &array);
}

#define ONE_AXIS(name, kind, inverse, hermitian)                                                \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array x, int64_t n, int axis,                \
                           kiln_fft_norm norm) {                                                \
        return call_transform(                                                                  \
            scope, x,                                                                           \
            (transform){#name, kind, inverse, hermitian, norm, 1, 1, 1, &n, &(int64_t){axis}}); \
    }
ONE_AXIS(fft, FFT_COMPLEX, false, false)
ONE_AXIS(ifft, FFT_COMPLEX, true, false)
ONE_AXIS(rfft, FFT_FROM_REAL, false, false)
ONE_AXIS(irfft, FFT_TO_REAL, true, false)
ONE_AXIS(hfft, FFT_TO_REAL, false, true)
ONE_AXIS(ihfft, FFT_FROM_REAL, true, true)

#define SEVERAL_AXES(name, kind, inverse, default_axis_count)                                    \
    kiln_array kiln_##name(kiln_scope *scope, kiln_array x, int length_count,                    \
                           const int64_t *lengths, int axis_count, const int64_t *axes,          \
                           kiln_fft_norm norm) {                                                 \
        return call_transform(scope, x,                                                          \
                              (transform){#name, kind, inverse, false, norm, default_axis_count, \
                                          length_count, axis_count, lengths, axes});             \
    }
SEVERAL_AXES(fft2, FFT_COMPLEX, false, 2)
SEVERAL_AXES(ifft2, FFT_COMPLEX, true, 2)
SEVERAL_AXES(rfft2, FFT_FROM_REAL, false, 2)
SEVERAL_AXES(irfft2, FFT_TO_REAL, true, 2)
SEVERAL_AXES(fftn, FFT_COMPLEX, false, 0)
SEVERAL_AXES(ifftn, FFT_COMPLEX, true, 0)
SEVERAL_AXES(rfftn, FFT_FROM_REAL, false, 0)
SEVERAL_AXES(irfftn, FFT_TO_REAL, true, 0)
