#include "src/core/warp.h"
#include "src/ops/image/prepare.h"
#include <kiln/warp.h>

#define ONE_PIXEL 0x1p32

/* Rounding errors must not add a row to an image that is turned by a right angle. */
#define EXPANSION_SLACK 1e-6

/* Fetching one row of a window cannot be vectorised. */
enum { PICK_OPERATIONS = 16 };

static kiln_status check_row(const double *row, const layout *shape) {
    for (int corner = 0; corner < 4; corner++) {
        double x = corner & 1 ? (double)shape->shape[WIDTH] - 1 : 0,
               y = corner & 2 ? (double)shape->shape[HEIGHT] - 1 : 0;
        if (!(fabs(row[0] * x + row[1] * y + row[2]) <= KILN_MAX_WARP_POSITION &&
              fabs(row[corner % 3]) <= KILN_MAX_WARP_POSITION))
            return FAIL(
                KILN_ERROR_ARGUMENT,
                "the matrix must be six finite numbers that keep positions within 10^9 pixels");
    }
    return KILN_OK;
}

static u64 to_fixed(double pixels) { return (u64)llrint(pixels * ONE_PIXEL); }

static warp_axis axis_of(const double *row) {
    return (warp_axis){to_fixed(row[0]), to_fixed(row[1]), to_fixed(row[2])};
}

static bool is_whole(warp_axis axis) { return (u32)(axis.across | axis.down | axis.start) == 0; }

static kiln_status add_warp(call *self, array_view *image, image_form form, const double *matrix,
                            const layout *shape, kiln_interpolation method, kiln_border border) {
    TRY(image_check_border(border));
    if (method != KILN_NEAREST && method != KILN_LINEAR && method != KILN_CUBIC)
        return FAIL(KILN_ERROR_ARGUMENT, "the method must be nearest, linear or cubic");
    if (!matrix) return FAIL(KILN_ERROR_ARGUMENT, "the matrix is NULL");
    TRY(check_row(matrix, shape));
    TRY(check_row(matrix + 3, shape));
    warp_map map = {axis_of(matrix), axis_of(matrix + 3)};
    if (is_whole(map.x) && is_whole(map.y)) method = KILN_NEAREST;
    int side = method == KILN_NEAREST ? 1 : method == KILN_LINEAR ? 2 : 4;
    u64 to_window = to_fixed(1 - side / 2.0);
    map.x.start += to_window;
    map.y.start += to_window;
    warp_parameters parameters = {map, side, border};
    task_request request = {&warp_task, TASK_PARAMETERS(parameters), .operand_count = 1,
                            .work.operations = PICK_OPERATIONS * side *
                                               (double)layout_count(shape) /
                                               (double)max64(shape->shape[CHANNELS], 1)};
    return image_add_node(self, request, form, shape, image, side > 1 ? 3 * side * side : 0);
}

static kiln_status build_affine(call *self, array_view *image, const double *matrix, int64_t height,
                                int64_t width, kiln_interpolation method, kiln_border border) {
    image_form form;
    layout shape;
    TRY(image_prepare(self, image, &form));
    TRY(image_resized_shape(image, height, width, &shape));
    return add_warp(self, image, form, matrix, &shape, method, border);
}

kiln_array kiln_warp_affine(kiln_scope *scope, kiln_array image, const double *matrix,
                            int64_t height, int64_t width, kiln_interpolation method,
                            kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "warp_affine", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_affine(&self, &source, matrix, height, width, method, border),
                    &source);
}

/* Rounded before the offsets are found, so that the centre stays exactly in place. */
static double rounded(double entry) { return rint(entry * ONE_PIXEL) / ONE_PIXEL; }

static int64_t extent(double along, double length, double across, double breadth) {
    return (int64_t)ceil(fabs(along) * length + fabs(across) * breadth - EXPANSION_SLACK);
}

static kiln_status build_rotate(call *self, array_view *image, double degrees, bool expand,
                                kiln_interpolation method, kiln_border border) {
    if (!isfinite(degrees)) return FAIL(KILN_ERROR_ARGUMENT, "the angle is not finite");
    image_form form;
    TRY(image_prepare(self, image, &form));
    double angle = fmod(degrees, 360) * (M_PI / 180);
    double cosine = rounded(cos(angle)), sine = rounded(sin(angle));
    layout shape = image->layout;
    double height = (double)shape.shape[HEIGHT], width = (double)shape.shape[WIDTH];
    if (expand && height * width > 0)
        TRY(image_resized_shape(image, extent(cosine, height, sine, width),
                                extent(cosine, width, sine, height), &shape));
    double x = (double)(shape.shape[WIDTH] - 1) / 2, y = (double)(shape.shape[HEIGHT] - 1) / 2;
    double matrix[] = {cosine, -sine,  (width - 1) / 2 - cosine * x + sine * y,
                       sine,   cosine, (height - 1) / 2 - sine * x - cosine * y};
    return add_warp(self, image, form, matrix, &shape, method, border);
}

kiln_array kiln_rotate(kiln_scope *scope, kiln_array image, double degrees, bool expand,
                       kiln_interpolation method, kiln_border border) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "rotate", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_rotate(&self, &source, degrees, expand, method, border), &source);
}
