/* Rows of the case table: colour conversion. */
#include "tests/cases/image_picture.h"
#include "tests/cases/image_reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct colour {
    long double parts[4];
} colour;

typedef struct scales {
    long double full, middle, turn;
} scales;

static scales scales_of(kiln_dtype dtype) {
    return dtype == KILN_U8    ? (scales){255, 128, 180}
           : dtype == KILN_U16 ? (scales){65535, 32768, 36000}
                               : (scales){1, 0.5, 360};
}

static bool is_luma(const char *space) { return strchr("yn", space[0]); }

static colour from_hsv(colour in, scales scale) {
    long double sector, rest = modfl(6 * in.parts[0] / scale.turn, &sector),
                        s = in.parts[1] / scale.full, v = in.parts[2];
    long double levels[] = {v, v * (1 - s), v * (1 - s * rest), v * (1 - s * (1 - rest))};
    static const int picks[6][3] = {{0, 3, 1}, {2, 0, 1}, {1, 0, 3},
                                    {1, 2, 0}, {3, 1, 0}, {0, 1, 2}};
    const int *pick = picks[(int)sector % 6];
    return (colour){{levels[pick[0]], levels[pick[1]], levels[pick[2]], scale.full}};
}

static colour to_hsv(long double r, long double g, long double b, scales scale) {
    long double v = fmaxl(r, fmaxl(g, b)), range = v - fminl(r, fminl(g, b));
    long double sixths = range == 0 ? 0
                         : v == r   ? (g - b) / range
                         : v == g   ? 2 + (b - r) / range
                                    : 4 + (r - g) / range;
    long double hue = fmodl(sixths + 6, 6) * scale.turn / 6;
    return (colour){{scale.full > 1 && hue > scale.turn - 0.501L ? 0 : hue,
                     v > 0 ? scale.full * range / v : 0, v}};
}

static colour decode(const picture *source, spot at, const char *space, scales scale) {
    colour in = {{0, 0, 0, scale.full}};
    for (at.channel = 0; at.channel < source->channels; at.channel++)
        in.parts[at.channel] = value_at(source, at, at.y, at.x);
    if (space[0] == 'h') return from_hsv(in, scale);
    if (space[0] == 'g') return (colour){{in.parts[0], in.parts[0], in.parts[0], scale.full}};
    if (space[0] == 'b') return (colour){{in.parts[2], in.parts[1], in.parts[0], in.parts[3]}};
    if (space[0] == 'r') return in;
    long double y = in.parts[0], cb = in.parts[1] - scale.middle, cr = in.parts[2] - scale.middle;
    if (source->channels < 3) {
        at.channel = source->channels - 1;
        int64_t row = space[0] == 'n' ? source->height * 2 / 3 + at.y / 2 : at.y;
        y = (y - 16) * 255 / 219;
        cb = (value_at(source, at, row, at.x & ~1) - 128) * 255 / 224;
        cr = (value_at(source, at, row, at.x | 1) - 128) * 255 / 224;
    }
    long double r = y + 1.402L * cr, b = y + 1.772L * cb;
    return (colour){{r, (y - 0.299L * r - 0.114L * b) / 0.587L, b, scale.full}};
}

static colour encode(colour in, const char *space, scales scale) {
    long double r = in.parts[0], g = in.parts[1], b = in.parts[2],
                y = 0.299L * r + 0.587L * g + 0.114L * b;
    if (space[0] == 'h') return to_hsv(r, g, b, scale);
    if (space[0] == 'b') return (colour){{b, g, r, in.parts[3]}};
    if (space[0] == 'r') return in;
    return (colour){{y, scale.middle + (b - y) / 1.772L, scale.middle + (r - y) / 1.402L}};
}

static expectation colour_reference(const op_case *row, const tensor *input) {
    char from[8] = "", to[8] = "";
    strncat(from, case_text(row, "from"), 7);
    strncat(to, case_text(row, "to"), 7);
    picture source = picture_of(input, "edge"), frame = source;
    if (from[0] == 'n') frame.height = frame.height / 3 * 2;
    frame.channels = to[0] == 'g' ? 1 : to[3] == 'a' ? 4 : 3;
    int64_t shape[] = {input->shape[0], frame.height, frame.width, frame.channels};
    int rank = input->rank == 4 ? 4 : to[0] == 'g' ? 2 : 3;
    expectation expected = expectation_create(input->dtype, rank, shape + (rank < 4));
    scales scale = scales_of(input->dtype);
    /* The weights for u8 have 13 bits or more, which moves a result by under 1/32. */
    bool weighs = is_luma(from) || is_luma(to) || to[0] == 'g',
         copies = !weighs && from[0] != 'h' && to[0] != 'h';
    for (int64_t index = 0; index < expected.form.count; index++) {
        spot at = spot_of(&frame, index);
        long double size = to[0] == 'h' && at.channel == 0 ? scale.turn : scale.full;
        expect(&expected, index,
               encode(decode(&source, at, from, scale), to, scale).parts[at.channel],
               copies                              ? 0
               : weighs && input->dtype == KILN_U8 ? 0x1p18L
                                                   : 8 * size);
    }
    free(source.values);
    return expected;
}

/* Within range, with greys, blacks and equal channels among them. */
static void fill_colours(tensor *image, int count, generator *source) {
    (void)count;
    scales scale = scales_of(image->dtype);
    for (int64_t i = 0; i < image->count; i++) {
        long double unit = i / 12 % 2 ? random_unit(source) : random_below(source, 2);
        tensor_set(image, i, scale.full > 1 ? rintl(unit * scale.full) : unit);
    }
}

static void fill_hues(tensor *image, int count, generator *source) {
    fill_colours(image, count, source);
    for (int64_t i = 0; i < image->count; i += 3)
        tensor_set(image, i, random_below(source, (int64_t)scales_of(image->dtype).turn + 40));
}

enum { COLOUR_TYPES = TYPE(U8) | TYPE(U16) | FLOAT_TYPES, BYTES = TYPE(U8) };

#define CONVERT(types, shape, from, to, fill, only)                                             \
    {                                                                                           \
        "convert_colour", types, shape, "from=" #from " to=" #to, colour_reference, fill, NULL, \
            only, false                                                                         \
    }
#define ON_CPU(types, shape, from, to, fill) CONVERT(types, shape, from, to, fill, ONLY_CPU)
#define TO_ORDERS(types, shape, from, fill)                                       \
    ON_CPU(types, shape, from, rgb, fill), ON_CPU(types, shape, from, bgr, fill), \
        ON_CPU(types, shape, from, rgba, fill), ON_CPU(types, shape, from, bgra, fill)
#define TO_LINEAR(types, shape, from)                                                            \
    TO_ORDERS(types, shape, from, fill_colours), ON_CPU(types, shape, from, grey, fill_colours), \
        ON_CPU(types, shape, from, ycbcr, fill_colours)
#define TO_ALL(shape, from) \
    TO_LINEAR(COLOUR_TYPES, shape, from), ON_CPU(COLOUR_TYPES, shape, from, hsv, fill_colours)

static const op_case conversions[] = {
    TO_ALL("2x71x3", rgb),
    TO_ALL("2x71x3", bgr),
    TO_ALL("2x71x4", rgba),
    TO_ALL("2x2x5x4", bgra),
    TO_ALL("2x71", grey),
    TO_LINEAR(COLOUR_TYPES, "2x71x3", ycbcr),
    TO_ORDERS(COLOUR_TYPES, "2x71x3", hsv, fill_hues),
    ON_CPU(TYPE(F64), "2x71x3", hsv, grey, fill_hues),
    TO_LINEAR(BYTES, "6x70", nv12),
    TO_LINEAR(BYTES, "3x70x2", yuyv),
    ON_CPU(BYTES, "3x2", nv12, rgb, NULL),
    ON_CPU(BYTES, "3x12002", nv12, rgba, NULL),
    CONVERT(BYTES, "0x3x3", bgr, grey, NULL, 0),
    CONVERT(BYTES, "211x223x3", bgr, grey, NULL, 0),
    {"convert_colour", BYTES, "2x3x9x3", "from=rgb to=grey", colour_reference, .all_forms = true},
    CONVERT(BYTES, "2x9x38x1", nv12, bgra, NULL, 0),
    CONVERT(BYTES, "5x38x2", yuyv, rgb, NULL, AS_GPU),
    CONVERT(BYTES, "9x37x4", bgra, hsv, fill_colours, 0),
    CONVERT(TYPE(F32), "9x37x3", hsv, bgr, fill_hues, AS_GPU),
    CONVERT(TYPE(U16), "9x37x4", rgba, bgra, NULL, AS_GPU),
};

CASE_TABLE(colour, conversions)
