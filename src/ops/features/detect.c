/* The detectors: fast and orb. */
#include "src/core/features.h"
#include "src/ops/compose.h"
#include "src/ops/image/prepare.h"
#include <float.h>
#include <inttypes.h>

/* A pixel's place then fits in 32 bits, with the width rounded up to a power of two. */
#define MOST_PIXELS (INT64_C(1) << 31)

enum {
    RESULT_COUNT = 3,
    /* Vector operations for each byte of an image with some texture, and for each ORB point. */
    SEARCH_OPERATIONS = 10,
    SHRINK_OPERATIONS = 2,
    POINT_OPERATIONS = 20000,
    SORT_LAUNCHES = 10
};

#define ORB_WHITE 255.0
#define ORB_THRESHOLD 20.0

/* The types of the first two results, and how many columns each has; 0 means no such axis. */
typedef struct result_form {
    kiln_dtype dtypes[2];
    int64_t columns[2];
} result_form;

static kiln_status prepare_grey(call *self, array_view *image, int64_t max_points, double threshold,
                                image_form *form) {
    if (max_points < 0 || max_points > KILN_MAX_POINTS)
        return FAIL(KILN_ERROR_ARGUMENT, "max_points must be from 0 to 2^30, not %" PRId64,
                    max_points);
    if (!(threshold >= 0)) return FAIL(KILN_ERROR_ARGUMENT, "the threshold must be 0 or more");
    TRY(image_prepare(self, image, form));
    const int64_t *shape = image->layout.shape;
    if (shape[CHANNELS] != 1)
        return FAIL(KILN_ERROR_SHAPE, "takes grey images, not %" PRId64 " channels",
                    shape[CHANNELS]);
    if (shape[HEIGHT] * shape[WIDTH] > MOST_PIXELS)
        return FAIL(KILN_ERROR_SIZE, "an image is over the limit of 2^31 pixels");
    return KILN_OK;
}

/* The highest score that is not over the threshold. */
static float threshold_for(kiln_dtype dtype, double threshold) {
    if (dtype == KILN_U8) return (float)floor(fmin(threshold, UINT8_MAX));
    if (threshold > FLT_MAX) return isinf(threshold) ? INFINITY : FLT_MAX;
    return (float)threshold > threshold ? nextafterf((float)threshold, 0) : (float)threshold;
}

static work detection_work(const task_kind *kind, const detector_parameters *given,
                           const array_view *image) {
    double pixels = (double)layout_count(&image->layout), share = 1, smaller = 0;
    double bytes = pixels * (double)dtype_size(view_type(image));
    double points = (double)(image->layout.shape[BATCH] * given->max_points);
    if (kind == &fast_task)
        return (work){bytes + points * 3 * sizeof(f32), bytes * SEARCH_OPERATIONS, pixels / 8,
                      3 + SORT_LAUNCHES};
    for (int i = 1; i < given->levels; i++)
        smaller += share /= given->scale_step * given->scale_step;
    return (work){bytes * (1 + 3 * smaller) +
                      points * (KILN_ORB_DESCRIPTOR_BYTES + KILN_ORB_COLUMNS * sizeof(f32)),
                  bytes * (SEARCH_OPERATIONS + smaller * (SEARCH_OPERATIONS + SHRINK_OPERATIONS)) +
                      fmin(points, pixels / 100) * POINT_OPERATIONS,
                  pixels / 8, 4 + 2 * given->levels + SORT_LAUNCHES};
}

static kiln_status add_detection(call *self, const task_kind *kind, detector_parameters given,
                                 const array_view *image, image_form form, result_form wanted,
                                 array_view *results) {
    const int64_t *shape = image->layout.shape;
    layout shapes[RESULT_COUNT];
    task_request request = {kind, detection_work(kind, &given, image), TASK_PARAMETERS(given),
                            .operand_count = 1, .operands = image};
    for (int i = 0; i < RESULT_COUNT; i++) {
        int rank = i == 2 ? 1 : wanted.columns[i] ? 3 : 2;
        const int64_t sizes[] = {shape[BATCH], given.max_points, i < 2 ? wanted.columns[i] : 0};
        TRY(shape_check(rank, sizes));
        layout_pack(&shapes[i], rank, sizes);
        request.results[i].dtype = i < 2 ? wanted.dtypes[i] : KILN_I64;
        request.results[i].shape = &shapes[i];
    }
    bool searches =
        layout_count(shapes) > 0 && min64(shape[HEIGHT], shape[WIDTH]) > 2 * given.margin;
    if (searches) TRY(call_task(self, &request, results));
    for (int i = 0; i < RESULT_COUNT; i++) {
        if (!searches) TRY(call_fill(self, 0, request.results[i].dtype, &shapes[i], &results[i]));
        if (form.rank < 4) layout_remove_axis(&results[i].layout, BATCH);
    }
    return KILN_OK;
}

static kiln_status build_fast(call *self, array_view *image, double threshold,
                              detector_parameters given, array_view *results) {
    if (given.arc < SHORTEST_ARC || given.arc > RING_PIXELS)
        return FAIL(KILN_ERROR_ARGUMENT, "the arc must be from 9 to 16, not %d", given.arc);
    image_form form;
    TRY(prepare_grey(self, image, given.max_points, threshold, &form));
    TRY(call_require(self, image, form.dtype == KILN_U8 ? KILN_U8 : KILN_F32, WIDTH));
    given.threshold = threshold_for(view_type(image), threshold);
    return add_detection(self, &fast_task, given, image, form,
                         (result_form){{KILN_I32, KILN_F32}, {2, 0}}, results);
}

void kiln_fast(kiln_scope *scope, kiln_array image, double threshold, int arc, bool suppress,
               int64_t max_points, kiln_array *points, kiln_array *scores, kiln_array *count) {
    call self;
    array_view source, results[RESULT_COUNT];
    kiln_array *const handles[] = {points, scores, count};
    detector_parameters given = {0, arc, RING_RADIUS, 1, suppress, max_points};
    if (call_begin_many(&self, scope, "fast", 1, &image, &source, RESULT_COUNT, handles))
        call_end_many(&self, build_fast(&self, &source, threshold, given, results), RESULT_COUNT,
                      results, handles);
}

static kiln_status complete_options(kiln_orb_options *options) {
    if (options->white == 0) options->white = ORB_WHITE;
    if (options->scale_step == 0) options->scale_step = 1.2;
    if (options->levels == 0) options->levels = 8;
    if (!(options->white > 0 && isfinite(options->white)))
        return FAIL(KILN_ERROR_ARGUMENT, "white must be positive and finite");
    if (!(options->scale_step > 1 && options->scale_step <= 2))
        return FAIL(KILN_ERROR_ARGUMENT, "the scale step must be over 1 and at most 2");
    if (options->levels < 1 || options->levels > KILN_MAX_ORB_LEVELS)
        return FAIL(KILN_ERROR_ARGUMENT, "levels must be from 1 to %d, not %d", KILN_MAX_ORB_LEVELS,
                    options->levels);
    return KILN_OK;
}

static kiln_status make_bytes(call *self, array_view *image, double gain) {
    if (gain != 1 || dtype_is(view_type(image), TYPES_FLOAT)) {
        array_view values = compose_cast(self, *image, KILN_F32);
        if (gain != 1) values = COMPOSE(self, mul, values, compose_real(self, gain));
        *image = COMPOSE(self, round, values);
    } else if (view_type(image) != KILN_U8) {
        *image = compose_cast(self, *image, KILN_F32); /* since only casts of floats saturate */
    }
    TRY(self->status);
    return call_require(self, image, KILN_U8, WIDTH);
}

static kiln_status build_orb(call *self, array_view *image, int64_t max_points,
                             kiln_orb_options options, array_view *results) {
    image_form form;
    TRY(complete_options(&options));
    TRY(prepare_grey(self, image, max_points, options.threshold, &form));
    double gain = ORB_WHITE / options.white;
    TRY(make_bytes(self, image, gain));
    detector_parameters given = {
        threshold_for(KILN_U8, options.threshold == 0 ? ORB_THRESHOLD : options.threshold * gain),
        SHORTEST_ARC,
        ORB_MARGIN,
        options.levels,
        true,
        max_points,
        options.scale_step};
    result_form wanted = {{KILN_F32, KILN_U8}, {KILN_ORB_COLUMNS, KILN_ORB_DESCRIPTOR_BYTES}};
    return add_detection(self, &orb_task, given, image, form, wanted, results);
}

void kiln_orb(kiln_scope *scope, kiln_array image, int64_t max_points,
              const kiln_orb_options *options, kiln_array *points, kiln_array *descriptors,
              kiln_array *count) {
    call self;
    array_view source, results[RESULT_COUNT];
    kiln_array *const handles[] = {points, descriptors, count};
    kiln_orb_options chosen = options ? *options : (kiln_orb_options){0};
    if (call_begin_many(&self, scope, "orb", 1, &image, &source, RESULT_COUNT, handles))
        call_end_many(&self, build_orb(&self, &source, max_points, chosen, results), RESULT_COUNT,
                      results, handles);
}
