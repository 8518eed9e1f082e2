/* Evenly spaced numbers. */
#include "src/core/creation.h"
#include "src/ops/compose.h"
#include "src/ops/creation.h"
#include <float.h>
#include <kiln/creation.h>

enum { OPERATIONS_PER_ELEMENT = 8 };

typedef struct spacing {
    double first, step, last;
    int64_t count;
} spacing;

static uint64_t wrap_integer(double whole) {
    uint64_t size = (uint64_t)fmod(fabs(whole), 0x1p64);
    return whole < 0 ? -size : size;
}

static range_f32 narrow_range(const spacing *line) {
    double nearest = line->step == 0 ? 0 : rint(-line->first / line->step);
    double index = fmin(fmax(nearest, 0), (double)(line->count - 1));
    double anchor = line->first + index * line->step,
           step = fmin(fmax(line->step, -FLT_MAX), FLT_MAX);
    return (range_f32){(int64_t)index,
                       (f32)anchor,
                       (f32)(anchor - (f32)anchor),
                       (f32)step,
                       (f32)(step - (f32)step),
                       (f32)-index,
                       (f32)line->first,
                       (f32)((double)(line->count - 1) - index),
                       (f32)line->last};
}

static range_parameters describe_range(const spacing *line, kiln_dtype dtype) {
    if (dtype == KILN_F32) return (range_parameters){.of_f32 = narrow_range(line)};
    if (dtype != KILN_F64)
        return (range_parameters){
            .integers = {wrap_integer(line->first), wrap_integer(line->step)}};
    return (range_parameters){.of_f64 = {.anchor = line->first,
                                         .step = line->step,
                                         .first = line->first,
                                         .last_distance = (double)(line->count - 1),
                                         .last = line->last}};
}

static kiln_status build_range(call *self, const spacing *line, kiln_dtype dtype, unsigned types,
                               array_view *result) {
    layout shape;
    TRY(creation_check(dtype, types, 1, &line->count, &shape));
    if (line->count == 0) return call_blank(self, dtype, &shape, result);
    kiln_dtype made = dtype_widen_half(dtype_component(dtype));
    if (dtype_is(made, TYPES_INTEGER) &&
        (line->first != trunc(line->first) || line->step != trunc(line->step)))
        return FAIL(KILN_ERROR_ARGUMENT, "%s needs a whole start and step", dtype_name(dtype));
    TRY(creation_check_value(line->first, made));
    TRY(creation_check_value(line->last, made));
    double largest = fmax(fabs(line->first), fabs(line->last));
    if (made == KILN_F32 && largest > (dtype == KILN_F16 ? 65504 : FLT_MAX))
        return FAIL(KILN_ERROR_TYPE, "%g does not fit in %s", largest, dtype_name(dtype));
    range_parameters parameters = describe_range(line, made);
    double count = (double)line->count;
    work cost = {count * (double)dtype_size(made), count * OPERATIONS_PER_ELEMENT, count, 1,
                 made == KILN_F64};
    task_request request = {&range_task, cost, TASK_PARAMETERS(parameters),
                            .results = {{made, &shape}}};
    TRY(call_task(self, &request, result));
    return build_cast(self, result, dtype);
}

static kiln_status check_finite(double start, double stop, double step) {
    if (isfinite(stop - start) && isfinite(step)) return KILN_OK;
    return FAIL(KILN_ERROR_ARGUMENT, "the bounds, their difference and the step must be finite");
}

kiln_status build_arange(call *self, double start, double stop, double step, kiln_dtype dtype,
                         array_view *result) {
    TRY(check_finite(start, stop, step));
    if (step == 0) return FAIL(KILN_ERROR_ARGUMENT, "the step is 0");
    bool ahead = step > 0 ? stop > start : stop < start;
    double count = ahead ? fmax(ceil((stop - start) / step), 1) : 0;
    if (count > KILN_MAX_ELEMENTS)
        return FAIL(KILN_ERROR_SIZE, "the range is over the limit of 2^48 elements");
    spacing line = {start, step, start + (count - 1) * step, (int64_t)count};
    return build_range(self, &line, dtype, TYPES_NUMBER, result);
}

kiln_array kiln_arange(kiln_scope *scope, double start, double stop, double step,
                       kiln_dtype dtype) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "arange", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, build_arange(&self, start, stop, step, dtype, &result), &result);
}

static kiln_status build_linspace(call *self, double start, double stop, int64_t count,
                                  bool endpoint, kiln_dtype dtype, array_view *result) {
    double step = (stop - start) / fmax((double)count - endpoint, 1);
    TRY(check_finite(start, stop, step));
    double last = endpoint && count > 1 ? stop : start + ((double)count - 1) * step;
    return build_range(self, &(spacing){start, step, last, count}, dtype,
                       TYPES_FLOAT | TYPES_COMPLEX, result);
}

kiln_array kiln_linspace(kiln_scope *scope, double start, double stop, int64_t count, bool endpoint,
                         kiln_dtype dtype) {
    call self;
    array_view result;
    if (!call_begin(&self, scope, "linspace", 0, NULL, NULL)) return NO_ARRAY;
    return call_end(&self, build_linspace(&self, start, stop, count, endpoint, dtype, &result),
                    &result);
}
