/* Every space but HSV is an affine function of RGB, so one matrix converts between any two. HSV
 * converts to and from the orders of RGB directly, and otherwise in two passes. */
#include "src/core/warp.h"
#include "src/ops/image/prepare.h"
#include <kiln/warp.h>
#include <string.h>

/* BT.601. */
#define RED 0.299
#define BLUE 0.114
#define GREEN (1 - RED - BLUE)

/* Just over a half, so that a tie wraps to 0 however a device divides. */
#define HUE_ROUNDING 0.501

enum { VIDEO_BLACK = 16, VIDEO_LUMA_RANGE = 219, VIDEO_CHROMA_RANGE = 224 };

static const struct {
    const char *name;
    int channels;
} spaces[] = {{"RGB", 3}, {"BGR", 3},   {"RGBA", 4}, {"BGRA", 4}, {"grey", 1},
              {"HSV", 3}, {"YCbCr", 3}, {"NV12", 1}, {"YUYV", 2}};

static bool is_rgb(kiln_colour space) { return space <= KILN_BGRA; }
static bool is_swapped(kiln_colour space) { return space == KILN_BGR || space == KILN_BGRA; }
static bool is_camera(kiln_colour space) { return space >= KILN_NV12; }

typedef double colour_matrix[3][4];

/* Between RGB and luma with chroma about 0. */
static const double from_rgb[3][3] = {{RED, GREEN, BLUE},
                                      {-RED / (2 - 2 * BLUE), -GREEN / (2 - 2 * BLUE), 0.5},
                                      {0.5, -GREEN / (2 - 2 * RED), -BLUE / (2 - 2 * RED)}};
static const double to_rgb[3][3] = {{1, 0, 2 - 2 * RED},
                                    {1, (2 * BLUE - 2) * BLUE / GREEN, (2 * RED - 2) * RED / GREEN},
                                    {1, 2 - 2 * BLUE, 0}};

/* Rounds the weights so that each row's sum is rounded once, which keeps greys exact. */
static int round_weights(colour_matrix matrix) {
    double largest = 0;
    for (int i = 0; i < 9; i++) largest = fmax(largest, fabs(matrix[i / 3][i % 3]));
    int shift = largest < 1 ? 15 : largest < 2 ? 14 : 13;
    double unit = 1 << shift;
    for (int i = 0; i < 3; i++) {
        double *row = matrix[i], sum = rint((row[0] + row[1] + row[2]) * unit) / unit;
        for (int j = 0; j < 2; j++) row[j] = rint(row[j] * unit) / unit;
        row[2] = sum - row[0] - row[1];
    }
    return shift;
}

static void set_matrix(colour_parameters *self, kiln_colour from, kiln_colour to,
                       kiln_dtype dtype) {
    double middle = dtype == KILN_U8 ? 128 : dtype == KILN_U16 ? 32768 : 0.5;
    colour_matrix matrix, ordered;
    for (int i = 0; i < 9; i++) {
        int row = i / 3, column = i % 3;
        matrix[row][column] = is_rgb(from) ? from_rgb[row][column]
                              : is_rgb(to) ? to_rgb[row][column]
                                           : row == column;
        if (is_camera(from))
            matrix[row][column] *= 255.0 / (column ? VIDEO_CHROMA_RANGE : VIDEO_LUMA_RANGE);
    }
    if (dtype == KILN_U8) self->shift = round_weights(matrix);
    for (int i = 0; i < 3; i++) {
        double *row = matrix[is_swapped(to) ? 2 - i : i];
        for (int j = 0; j < 3; j++) ordered[i][j] = row[is_swapped(from) ? 2 - j : j];
        ordered[i][3] = (to == KILN_YCBCR && i > 0 ? middle : 0) -
                        (is_rgb(from) ? 0 : (row[1] + row[2]) * middle) -
                        (is_camera(from) ? row[0] * VIDEO_BLACK : 0) +
                        (dtype == KILN_U8 ? 0.5 / (1 << self->shift) : 0);
    }
    memcpy(self->rule + RULE_MATRIX, ordered, sizeof ordered);
}

static colour_parameters parameters_of(kiln_colour from, kiln_colour to, kiln_dtype dtype) {
    colour_parameters self = {.step = to == KILN_HSV     ? COLOUR_TO_HSV
                                      : from == KILN_HSV ? COLOUR_FROM_HSV
                                      : is_rgb(to) && (is_rgb(from) || from == KILN_GREY)
                                          ? COLOUR_COPY
                                          : COLOUR_MATRIX,
                              .source = from == KILN_NV12 ? SOURCE_NV12 : spaces[from].channels};
    self.rule[RULE_FULL_SCALE] = dtype == KILN_U8 ? UINT8_MAX : dtype == KILN_U16 ? UINT16_MAX : 1;
    self.rule[RULE_TURN] = dtype == KILN_U8 ? 180 : dtype == KILN_U16 ? 36000 : 360;
    self.rule[RULE_HUE_LIMIT] =
        self.rule[RULE_TURN] - (dtype_is(dtype, TYPES_FLOAT) ? 0 : HUE_ROUNDING);
    self.rule[RULE_SWAPS] = is_swapped(from) != is_swapped(to);
    if (self.step == COLOUR_MATRIX) set_matrix(&self, from, to, dtype);
    return self;
}

/* Of N x H x W x C. Pixels with no gaps between their rows go as one row. */
static kiln_status add_pass(call *self, array_view *image, kiln_colour from, kiln_colour to) {
    layout shape = image->layout;
    if (from == KILN_NV12) shape.shape[HEIGHT] = shape.shape[HEIGHT] / 3 * 2;
    shape.shape[CHANNELS] = spaces[to].channels;
    TRY(image_check_size(&shape));
    layout worked = shape;
    int64_t pixels = layout_count(&shape) / shape.shape[CHANNELS];
    if (from != KILN_NV12 && layout_is_packed(&image->layout) &&
        4 * pixels <= KILN_MAX_IMAGE_SIDE) {
        TRY(call_reshape(self, image, KILN_SHAPE(1, 1, pixels, spaces[from].channels)));
        layout_pack(&worked, KILN_SHAPE(1, 1, pixels, spaces[to].channels));
    }
    colour_parameters parameters = parameters_of(from, to, view_type(image));
    task_request request = {&colour_task, TASK_PARAMETERS(parameters), .operand_count = 1};
    double operations = parameters.step == COLOUR_COPY     ? 2
                        : parameters.step == COLOUR_MATRIX ? 16
                                                           : 40;
    TRY(image_add_node(self, request, (image_form){4, view_type(image)}, &worked, image,
                       operations / spaces[to].channels));
    return call_reshape(self, image, 4, shape.shape);
}

static kiln_status check_source(const layout *given, const layout *view, kiln_dtype dtype,
                                kiln_colour from) {
    const char *name = spaces[from].name;
    if (dtype != KILN_U8 &&
        (is_camera(from) || (dtype != KILN_U16 && !dtype_is(dtype, TYPES_FLOAT))))
        return FAIL(KILN_ERROR_TYPE, "%s images cannot be %s", name, dtype_name(dtype));
    if (view->shape[CHANNELS] != spaces[from].channels)
        return FAIL(KILN_ERROR_SHAPE, "shape %s does not have the %d channels of %s",
                    SHAPE_TEXT(given), spaces[from].channels, name);
    if (is_camera(from) && view->shape[WIDTH] % 2)
        return FAIL(KILN_ERROR_SHAPE, "shape %s has an odd width, which %s cannot",
                    SHAPE_TEXT(given), name);
    if (from == KILN_NV12 && view->shape[HEIGHT] % 3)
        return FAIL(KILN_ERROR_SHAPE, "shape %s is not 3H/2 x W, as NV12 is", SHAPE_TEXT(given));
    return KILN_OK;
}

static kiln_status build_colour(call *self, array_view *image, kiln_colour from, kiln_colour to) {
    if ((unsigned)from > KILN_YUYV || (unsigned)to > KILN_YUYV)
        return FAIL(KILN_ERROR_ARGUMENT, "%d or %d is not a colour space", (int)from, (int)to);
    if (is_camera(to)) return FAIL(KILN_ERROR_ARGUMENT, "%s can only be a source", spaces[to].name);
    layout given = image->layout;
    image_form form;
    TRY(image_prepare(self, image, &form));
    TRY(check_source(&given, &image->layout, form.dtype, from));
    if (from != to && !is_rgb(from) && !is_rgb(to) &&
        (from == KILN_HSV || to == KILN_HSV || from == KILN_GREY)) {
        TRY(add_pass(self, image, from, KILN_RGB));
        from = KILN_RGB;
    }
    if (from != to) TRY(add_pass(self, image, from, to));
    if (form.rank < 4) layout_remove_axis(&image->layout, BATCH);
    if (form.rank < 4 && to == KILN_GREY) image->layout.rank = 2;
    return call_require(self, image, form.dtype, image->layout.rank);
}

kiln_array kiln_convert_colour(kiln_scope *scope, kiln_array image, kiln_colour from,
                               kiln_colour to) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "convert_colour", 1, &image, &source)) return NO_ARRAY;
    return call_end(&self, build_colour(&self, &source, from, to), &source);
}
