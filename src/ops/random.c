/* Random numbers. */
#include "src/core/creation.h"
#include "src/ops/compose.h"
#include "src/ops/creation.h"
#include <inttypes.h>
#include <kiln/random.h>

/* For each element, counted from the CPU's vector instructions. */
enum { OPERATIONS_TO_DRAW = 48, OPERATIONS_FOR_NORMAL = 96 };

enum { HALF_STEPS = 1 << 11 }; /* the multiples of 2^-11 in [0, 1) are all exact in f16 */

static kiln_status add_draw(call *self, const task_kind *kind, random_draw draw, kiln_dtype dtype,
                            const layout *shape, array_view *result) {
    double count = (double)layout_count(shape);
    if (count == 0) return call_blank(self, dtype, shape, result);
    work cost = {count * (double)dtype_size(dtype),
                 count * (kind == &normal_task ? OPERATIONS_FOR_NORMAL : OPERATIONS_TO_DRAW),
                 count / 4, 1, dtype == KILN_F64};
    task_request request = {kind, cost, TASK_PARAMETERS(draw), .results = {{dtype, shape}}};
    return call_task(self, &request, result);
}

static kiln_status draw_floats(call *self, const task_kind *kind, random_draw draw,
                               kiln_dtype dtype, int rank, const int64_t *shape,
                               array_view *result) {
    layout packed;
    TRY(creation_check(dtype, TYPES_FLOAT, rank, shape, &packed));
    TRY(add_draw(self, kind, draw, dtype_working_float(dtype), &packed, result));
    if (dtype == KILN_F16 && kind == &uniform_task) {
        /* Rounding to nearest could give 1. */
        array_view scaled = COMPOSE(self, mul, *result, compose_real(self, HALF_STEPS));
        *result =
            COMPOSE(self, mul, COMPOSE(self, floor, scaled), compose_real(self, 1.0 / HALF_STEPS));
    }
    *result = compose_cast(self, *result, dtype);
    return KILN_OK;
}

static kiln_array random_floats(kiln_scope *scope, const char *name, const task_kind *kind,
                                random_draw draw, kiln_dtype dtype, int rank,
                                const int64_t *shape) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, name, 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, draw_floats(&self, kind, draw, dtype, rank, shape, &result), &result);
}

kiln_array kiln_random_uniform(kiln_scope *scope, uint64_t seed, uint64_t stream, kiln_dtype dtype,
                               int rank, const int64_t *shape) {
    return random_floats(scope, "random_uniform", &uniform_task, (random_draw){seed, stream}, dtype,
                         rank, shape);
}

kiln_array kiln_random_normal(kiln_scope *scope, uint64_t seed, uint64_t stream, kiln_dtype dtype,
                              int rank, const int64_t *shape) {
    return random_floats(scope, "random_normal", &normal_task, (random_draw){seed, stream}, dtype,
                         rank, shape);
}

static kiln_status draw_integers(call *self, random_draw draw, int64_t low, int64_t high,
                                 kiln_dtype dtype, int rank, const int64_t *shape,
                                 array_view *result) {
    layout packed;
    TRY(creation_check(dtype, TYPES_BITS, rank, shape, &packed));
    if (low >= high)
        return FAIL(KILN_ERROR_ARGUMENT, "[%" PRId64 ", %" PRId64 ") is empty", low, high);
    if (dtype == KILN_BOOL ? low < 0 || high > 2
                           : !dtype_holds(dtype, low) || !dtype_holds(dtype, high - 1))
        return FAIL(KILN_ERROR_TYPE, "[%" PRId64 ", %" PRId64 ") does not fit in %s", low, high,
                    dtype_name(dtype));
    draw.low = (uint64_t)low;
    draw.span = (uint64_t)high - draw.low;
    draw.threshold = (draw.span <= NARROW_SPAN ? UINT64_C(1) << 32 : -draw.span) % draw.span;
    return add_draw(self, &integers_task, draw, dtype, &packed, result);
}

kiln_array kiln_random_integers(kiln_scope *scope, uint64_t seed, uint64_t stream, int64_t low,
                                int64_t high, kiln_dtype dtype, int rank, const int64_t *shape) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "random_integers", 0, NULL, NULL)) return NO_ARRAY;
    random_draw draw = {seed, stream};
    return call_end(&self, draw_integers(&self, draw, low, high, dtype, rank, shape, &result),
                    &result);
}
