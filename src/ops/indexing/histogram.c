/* Histograms. Equal bins are edges like any others, made on the host just as NumPy makes them. */
#include "src/ops/indexing/tables.h"
#include <inttypes.h>
#include <kiln/kiln.h>
#include <stdlib.h>

enum {
    OPERATIONS_TO_COUNT = 16,
    WEIGHTED_LAUNCHES = 14 /* a device sorts the samples by bin */
};

/* The operands are the samples, prepared; perhaps a table; and perhaps weights. */
static kiln_status add_histogram(call *self, task_request request, array_view *operands,
                                 bool weighted, int64_t bins) {
    kiln_dtype dtype = KILN_I64, summed = KILN_I64;
    if (weighted) {
        array_view *weights = &operands[request.operand_count++];
        TRY(require_ordered(weights));
        if (!layout_same_shape(&weights->layout, &operands->layout))
            return FAIL(KILN_ERROR_SHAPE, "weights of shape %s do not match shape %s",
                        SHAPE_TEXT(&weights->layout), SHAPE_TEXT(&operands->layout));
        if (dtype_is(view_type(weights), TYPES_FLOAT)) {
            dtype = view_type(weights);
            summed = dtype_working_float(dtype);
        }
        TRY(call_require(self, weights, summed, 0));
    }
    layout shape = {1, .shape = {bins + 1}};
    TRY(shape_check(1, shape.shape));
    request.operands = operands;
    request.results[0].dtype = summed;
    request.results[0].shape = &shape;
    request.work.launches = weighted ? WEIGHTED_LAUNCHES : 2;
    request.work.fp64 |= summed == KILN_F64;
    TRY(layout_count(&operands->layout) > 0 ? call_task(self, &request, operands)
                                            : call_fill(self, 0, summed, &shape, operands));
    operands->layout.shape[0] = bins;
    return build_cast(self, operands, dtype);
}

static kiln_status build_histogram(call *self, array_view *operands, bool weighted) {
    TRY(prepare_lookup(self, &operands[0], &operands[1]));
    int64_t bins = operands[1].layout.shape[0] - 1;
    if (bins < 0) return FAIL(KILN_ERROR_SHAPE, "there are no edges");
    task_request request = {&histogram_task, lookup_work(&operands[0], &operands[1], 0),
                            .operand_count = 2};
    return add_histogram(self, request, operands, weighted, bins);
}

static kiln_array count_between(kiln_scope *scope, const char *name, kiln_array x, kiln_array edges,
                                kiln_array weights) {
    call self;
    array_view operands[3];
    bool weighted = array_is_given(weights);
    if (!call_begin(&self, scope, name, 2 + weighted, (kiln_array[]){x, edges, weights}, operands))
        return NO_ARRAY;
    return call_end(&self, build_histogram(&self, operands, weighted), operands);
}

kiln_array kiln_histogram_edges(kiln_scope *scope, kiln_array x, kiln_array edges,
                                kiln_array weights) {
    return count_between(scope, "histogram_edges", x, edges, weights);
}

typedef struct equal_bins {
    int64_t count;
    double limits[2];
    kiln_dtype dtype, compared; /* of the edges that are returned, and of those that are searched */
    bool steps_in_f32;          /* as NumPy does when the limits come from f32 samples */
    double *edges;
    float *narrow_edges;
} equal_bins;

static void find_limits(kiln_scope *scope, kiln_array x, equal_bins *self) {
    kiln_scope *inner = kiln_nest(scope);
    kiln_array extremes[] = {kiln_min(inner, x, KILN_ALL_AXES), kiln_max(inner, x, KILN_ALL_AXES)};
    kiln_eval(inner, 2, extremes);
    for (int i = 0; i < 2; i++) {
        if (!isnan(self->limits[i])) continue;
        kiln_array limit = kiln_cast(inner, extremes[i], self->compared);
        float narrow;
        if (self->compared == KILN_F64)
            kiln_read(inner, limit, &self->limits[i], sizeof(double));
        else if (kiln_read(inner, limit, &narrow, sizeof narrow) == KILN_OK)
            self->limits[i] = narrow;
    }
    kiln_end(inner);
    self->steps_in_f32 = self->dtype == KILN_F32;
}

static double rounded(double number, bool to_f32) { return to_f32 ? (float)number : number; }

static kiln_status space_edges(equal_bins *self) {
    double low = self->limits[0], high = self->limits[1];
    if (!(low <= high) || !isfinite(rounded(high - low, self->steps_in_f32)))
        return FAIL(KILN_ERROR_ARGUMENT, "%g to %g is not a finite range", low, high);
    bool narrow = self->steps_in_f32;
    if (low == high) low = rounded(low - 0.5, narrow), high = rounded(high + 0.5, narrow);
    double step = rounded(rounded(high - low, narrow) / (double)self->count, narrow);
    self->edges = malloc((self->count + 1) * (sizeof(double) + sizeof(float)));
    if (!self->edges) return OUT_OF_MEMORY();
    self->narrow_edges = (float *)(self->edges + self->count + 1);
    for (int64_t i = 0; i <= self->count; i++) {
        bool last = i == self->count;
        double edge =
            rounded(last ? high : rounded((double)i * step, narrow) + low, self->dtype == KILN_F32);
        if (!isfinite(edge) || (i > 0 && edge <= self->edges[i - 1]))
            return FAIL(KILN_ERROR_ARGUMENT, "%s cannot divide %g to %g into %" PRId64 " bins",
                        dtype_name(self->dtype), low, high, self->count);
        /* Small integers are compared in f32, with edges that leave each one in its bin. */
        float near = (float)edge;
        if (last ? near > edge : near < edge) near = nextafterf(near, last ? -INFINITY : INFINITY);
        if (i > 0 && near < self->narrow_edges[i - 1]) self->compared = self->dtype;
        self->edges[i] = edge;
        self->narrow_edges[i] = near;
    }
    return KILN_OK;
}

static kiln_array upload_edges(kiln_scope *scope, const equal_bins *self, kiln_dtype dtype) {
    return kiln_from(scope, dtype == KILN_F32 ? (void *)self->narrow_edges : self->edges, dtype,
                     KILN_SHAPE(self->count + 1));
}

static kiln_status plan_bins(const array_view *samples, equal_bins *self) {
    TRY(require_ordered(samples));
    if (self->count < 1 || self->count >= KILN_MAX_ELEMENTS)
        return FAIL(KILN_ERROR_ARGUMENT, "there cannot be %" PRId64 " bins", self->count);
    self->compared = dtype_working_float(view_type(samples));
    self->dtype = dtype_is(view_type(samples), TYPES_FLOAT) ? self->compared : KILN_F64;
    for (int i = 0; i < 2; i++)
        if (isnan(self->limits[i]) && layout_count(&samples->layout) == 0) self->limits[i] = i;
    return KILN_OK;
}

void kiln_histogram(kiln_scope *scope, kiln_array x, kiln_array weights, int64_t bins, double low,
                    double high, kiln_array *counts, kiln_array *edges) {
    call self;
    array_view samples;
    equal_bins plan = {bins, {low, high}};
    call_clear_handles(2, (kiln_array *[]){counts, edges});
    if (!call_begin(&self, scope, "histogram", 1, &x, &samples) ||
        call_finish(&self, plan_bins(&samples, &plan)) != KILN_OK)
        return;
    if (isnan(plan.limits[0]) || isnan(plan.limits[1])) find_limits(scope, x, &plan);
    if (call_begin(&self, scope, "histogram", 0, NULL, NULL) &&
        call_finish(&self, space_edges(&plan)) == KILN_OK) {
        kiln_array table = upload_edges(scope, &plan, plan.compared);
        if (counts) *counts = count_between(scope, "histogram", x, table, weights);
        if (edges) *edges = upload_edges(scope, &plan, plan.dtype);
        kiln_drop(scope, table);
    }
    free(plan.edges);
}

static kiln_status find_length(call *self, array_view samples, int64_t *length) {
    if (layout_count(&samples.layout) == 0) return KILN_OK;
    TRY(build_fold(self, OP_maximum, &samples, (axis_set){(1U << samples.layout.rank) - 1}));
    if (view_type(&samples) == KILN_BOOL) TRY(build_cast(self, &samples, KILN_I64));
    TRY(require_indices(self, &samples, true, "elements"));
    int64_t highest;
    TRY(call_read(self, &samples, &highest));
    if (highest < 0) return FAIL(KILN_ERROR_VALUE, "every element is negative");
    *length = max64(*length, min64(highest, KILN_MAX_ELEMENTS) + 1);
    return KILN_OK;
}

static kiln_status build_bincount(call *self, array_view *operands, bool weighted, int64_t length) {
    kiln_dtype dtype = view_type(operands);
    if (!dtype_is(dtype, TYPES_BITS))
        return FAIL(KILN_ERROR_TYPE, "counts integers, not %s", dtype_name(dtype));
    if (length < 0 || length > KILN_MAX_ELEMENTS)
        return FAIL(KILN_ERROR_ARGUMENT, "the length cannot be %" PRId64, length);
    TRY(call_require(self, operands, dtype, 0));
    TRY(find_length(self, *operands, &length));
    task_request request = {
        &bincount_task,
        pass_work(layout_count(&operands->layout), dtype_size(dtype), OPERATIONS_TO_COUNT),
        .operand_count = 1};
    return add_histogram(self, request, operands, weighted, length);
}

kiln_array kiln_bincount(kiln_scope *scope, kiln_array x, kiln_array weights, int64_t minlength) {
    call self;
    array_view operands[2];
    bool weighted = array_is_given(weights);
    if (!call_begin(&self, scope, "bincount", 1 + weighted, (kiln_array[]){x, weights}, operands))
        return NO_ARRAY;
    return call_end(&self, build_bincount(&self, operands, weighted, minlength), operands);
}
