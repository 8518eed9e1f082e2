/* Image ops on the caller's memory, and where results must be exact. */
#include "tests/support/arrays.h"
#include "tests/support/case_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RESIZE_NEAREST,
    RESIZE_LINEAR,
    RESIZE_HALF,
    RESIZE_CUBIC,
    RESIZE_AREA,
    BLUR,
    TURN_NEAREST,
    TURN_LINEAR,
    GAUSSIAN,
    BOX,
    SMOOTH,
    ALONG_ROWS,
    OPERATION_COUNT
};

static kiln_array apply(kiln_scope *scope, int operation, kiln_array image, int64_t height,
                        int64_t width) {
    static const float taps[] = {0.1F, 0.2F, 0.05F, 0.15F, 0.1F, 0.1F, 0.05F, 0.2F, 0.05F};
    switch (operation) {
    case RESIZE_NEAREST:
        return kiln_resize(scope, image, height + 1, 2 * width, KILN_NEAREST, KILN_ORIGIN_CENTRE);
    case RESIZE_LINEAR:
        return kiln_resize(scope, image, height + 1, 2 * width, KILN_LINEAR, KILN_ORIGIN_CENTRE);
    case RESIZE_HALF:
        return kiln_resize(scope, image, height / 2, width / 2, KILN_LINEAR, KILN_ORIGIN_CENTRE);
    case RESIZE_CUBIC:
    case RESIZE_AREA:
        return kiln_resize(scope, image, height - 1, width * 2 / 3,
                           operation == RESIZE_AREA ? KILN_AREA : KILN_CUBIC, KILN_ORIGIN_CENTRE);
    case TURN_NEAREST: return kiln_rotate(scope, image, 2, false, KILN_NEAREST, KILN_BORDER_ZERO);
    case TURN_LINEAR: return kiln_rotate(scope, image, 179, false, KILN_LINEAR, KILN_BORDER_EDGE);
    case BLUR:
        return kiln_convolve(scope, image, kiln_from(scope, taps, KILN_F32, KILN_SHAPE(3, 3)),
                             KILN_BORDER_MIRROR);
    case GAUSSIAN: return kiln_gaussian_filter(scope, image, 1, 0, KILN_BORDER_WRAP);
    case BOX: return kiln_box_filter(scope, image, 7, 19, KILN_BORDER_MIRROR);
    case ALONG_ROWS:
        return kiln_convolve1d(scope, image, kiln_from(scope, taps, KILN_F32, KILN_SHAPE(9)), -2,
                               KILN_EXTENT_SAME);
    default: return kiln_bilateral(scope, image, 2, 2.5, 0.5, KILN_BORDER_WRAP);
    }
}

static tensor random_image(kiln_dtype dtype, int64_t height, int64_t width, int64_t channels) {
    tensor image = tensor_create(dtype, KILN_SHAPE(height, width, channels));
    fill_plain(&image, &(generator){(uint64_t)width});
    return image;
}

static kiln_array give(kiln_scope *scope, const tensor *image) {
    return kiln_from(scope, image->data, image->dtype, image->rank, image->shape);
}

/* Memory between two pages that fault. */
typedef struct fenced {
    char *start, *end;
} fenced;

static fenced fence(size_t bytes) {
    size_t page = sysconf(_SC_PAGESIZE), size = (bytes + page - 1) / page * page;
    char *all = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert(all != MAP_FAILED);
    ck_assert_int_eq(mprotect(all + page, size, PROT_READ | PROT_WRITE), 0);
    return (fenced){all + page, all + page + size};
}

TEST_EACH(image_memory, pitched_colour_passes_through_an_identity_resize, BACKEND_COUNT) {
    enum { PITCH = 16, ROW = 9, BYTES = PITCH + ROW, PADDING = 0xee };
    uint8_t *in = (uint8_t *)fence(BYTES).end - BYTES, *out = (uint8_t *)fence(BYTES).end - BYTES;
    for (int i = 0; i < BYTES; i++) in[i] = i;
    memset(out, PADDING, BYTES);
    const int64_t strides[] = {PITCH, 3, 1};
    kiln_context *context = open_backend(_i);
    kiln_scope *scope = kiln_begin(context);
    kiln_array image = kiln_borrow(scope, in, KILN_U8, KILN_SHAPE(2, 3, 3), strides);
    kiln_read_strided(scope, kiln_resize(scope, image, 2, 3, KILN_LINEAR, KILN_ORIGIN_CENTRE), out,
                      strides);
    ASSERT_OK(kiln_end(scope));
    for (int i = 0; i < BYTES; i++) ck_assert_int_eq(out[i], i % PITCH < ROW ? i : PADDING);
    close_backend(context, _i);
}

static void run_against_fences(kiln_scope *scope, const tensor *image, int operation, fenced in,
                               fenced out) {
    int64_t height = image->shape[0], width = image->shape[1];
    tensor expected =
        tensor_read(scope, apply(scope, operation, give(scope, image), height, width));
    size_t in_bytes = tensor_bytes(image), out_bytes = tensor_bytes(&expected);
    for (int at_end = 0; at_end < 2; at_end++) {
        char *source = at_end ? in.end - in_bytes : in.start,
             *target = at_end ? out.end - out_bytes : out.start;
        memcpy(source, image->data, in_bytes);
        kiln_scope *inner = kiln_nest(scope);
        kiln_array borrowed = kiln_borrow(inner, source, image->dtype, 3, image->shape, NULL);
        kiln_read(inner, apply(inner, operation, borrowed, height, width), target, out_bytes);
        ASSERT_OK(kiln_end(inner));
        ck_assert(memcmp(target, expected.data, out_bytes) == 0);
    }
    tensor_free(&expected);
}

TEST_EACH(image_memory, nothing_outside_an_operand_is_touched, CPU_BACKEND_COUNT) {
    const kiln_dtype types[] = {KILN_U8, KILN_I16, KILN_F32, KILN_F64};
    fenced in = fence(1 << 16), out = fence(1 << 16);
    kiln_context *context = open_backend(_i);
    for (int64_t width = 2; width < 140; width += 1 + width / 4) {
        for (int kind = 0; kind < 8; kind++) {
            kiln_scope *scope = kiln_begin(context);
            tensor image = random_image(types[kind / 2], 4, width, kind % 2 ? 3 : 1);
            for (int operation = 0; operation < OPERATION_COUNT; operation++)
                run_against_fences(scope, &image, operation, in, out);
            tensor_free(&image);
            ASSERT_OK(kiln_end(scope));
        }
    }
    close_backend(context, _i);
}

static void filter_a_buffer_into_itself(kiln_context *context) {
    for (int operation = BLUR; operation <= SMOOTH; operation++) {
        kiln_scope *scope = kiln_begin(context);
        tensor image = random_image(KILN_F32, 131, 257, 1);
        kiln_array apart = apply(scope, operation, give(scope, &image), 0, 0);
        kiln_array borrowed = kiln_borrow(scope, image.data, KILN_F32, 3, image.shape, NULL);
        ASSERT_OK(kiln_read(scope, apply(scope, operation, borrowed, 0, 0), image.data,
                            tensor_bytes(&image)));
        assert_same(scope, give(scope, &image), apart);
        ASSERT_OK(kiln_end(scope));
        tensor_free(&image);
    }
}

static void repeat_and_reverse_rows(kiln_context *context) {
    enum { ROWS = 6, COLUMNS = 50 };
    kiln_scope *scope = kiln_begin(context);
    tensor image = random_image(KILN_F32, ROWS, COLUMNS, 1);
    const float *last_row = (const float *)image.data + (ROWS - 1) * COLUMNS;
    for (int64_t step = -1; step <= 0; step++) {
        float packed[ROWS][COLUMNS];
        for (int y = 0; y < ROWS; y++)
            memcpy(packed[y], last_row + y * step * COLUMNS, sizeof packed[y]);
        const int64_t strides[] = {step * (int64_t)sizeof packed[0], sizeof(float)};
        kiln_array view =
            kiln_borrow(scope, last_row, KILN_F32, KILN_SHAPE(ROWS, COLUMNS), strides);
        kiln_array copy = kiln_from(scope, packed, KILN_F32, KILN_SHAPE(ROWS, COLUMNS));
        for (int operation = RESIZE_LINEAR; operation < OPERATION_COUNT; operation++)
            assert_same(scope, apply(scope, operation, view, ROWS, COLUMNS),
                        apply(scope, operation, copy, ROWS, COLUMNS));
    }
    ASSERT_OK(kiln_end(scope));
    tensor_free(&image);
}

/* One test, so that the two share their OpenCL builds. */
TEST_EACH(image_memory, views_and_aliases_give_the_same_bits_as_copies, BACKEND_COUNT) {
    kiln_context *context = open_backend(_i);
    filter_a_buffer_into_itself(context);
    repeat_and_reverse_rows(context);
    close_backend(context, _i);
}

/* A batch this large is streamed and shared among threads. One of its images alone is neither. */
TEST_EACH(image_memory, threads_and_streaming_change_no_bit, CPU_BACKEND_COUNT) {
    const struct {
        kiln_dtype dtype;
        int64_t width, channels;
    } forms[] = {{KILN_F32, 1024, 1}, {KILN_F32, 342, 3}, {KILN_I32, 1030, 1}};
    enum { ROWS = 100, OUTPUT_BYTES = 13 << 20 };
    kiln_options options = backend_options(_i);
    options.threads = 3;
    kiln_context *many = open_with(&options);
    options.threads = 1;
    kiln_context *one = open_with(&options);
    for (int trial = 0; trial < 3 * OPERATION_COUNT; trial++) {
        int operation = trial / 3;
        int64_t width = forms[trial % 3].width, channels = forms[trial % 3].channels;
        tensor image = random_image(forms[trial % 3].dtype, ROWS, width, channels);
        kiln_scope *small = kiln_begin(one), *large = kiln_begin(many);
        tensor alone =
            tensor_read(small, apply(small, operation, give(small, &image), ROWS, width));
        size_t bytes = tensor_bytes(&alone);
        int64_t count = (int64_t)(OUTPUT_BYTES / bytes), pixel = channels * 4;
        kiln_array batch =
            kiln_borrow(large, image.data, image.dtype, KILN_SHAPE(count, ROWS, width, channels),
                        (int64_t[]){0, width * pixel, pixel, 4});
        kiln_array result = apply(large, operation, batch, ROWS, width);
        kiln_eval(large, 1, &result);
        tensor together = tensor_read(large, result);
        for (int64_t i = 0; i < count; i++)
            ck_assert(memcmp((char *)together.data + i * bytes, alone.data, bytes) == 0);
        ASSERT_OK(kiln_end(small));
        ASSERT_OK(kiln_end(large));
        tensor_free(&image);
        tensor_free(&alone);
        tensor_free(&together);
    }
    close_backend(many, _i);
    close_backend(one, _i);
}

TEST_EACH(image_memory, an_identity_resize_keeps_every_bit, BACKEND_COUNT) {
    kiln_options options = backend_options(_i);
    options.test.no_fp64 = true;
    kiln_context *context = open_with(&options);
    kiln_scope *scope = kiln_begin(context);
    for (int floats = 0; floats < 2; floats++) {
        tensor image = random_image(floats ? KILN_F64 : KILN_I64, 9, 40, 1);
        if (floats) fill_awkward(&image, &(generator){1});
        kiln_array given = give(scope, &image);
        assert_same(scope, given,
                    kiln_resize(scope, given, 9, 40, KILN_LINEAR, KILN_ORIGIN_CENTRE));
        tensor_free(&image);
    }
    ASSERT_OK(kiln_end(scope));
    close_backend(context, _i);
}

TEST_EACH(image_memory, ties_round_to_even_and_nan_gives_zero, BACKEND_COUNT) {
    enum { PAIRS = 100 };
    uint8_t ramp[2][2 * PAIRS], halved[PAIRS], scaled[2][2 * PAIRS], spoilt[2][2 * PAIRS];
    for (int i = 0; i < 2 * PAIRS; i++) ramp[0][i] = ramp[1][i] = (i + 1) / 2;
    kiln_context *context = open_backend(_i);
    kiln_scope *scope = kiln_begin(context);
    kiln_array image = kiln_from(scope, ramp, KILN_U8, KILN_SHAPE(2, 2 * PAIRS));
    kiln_array half = kiln_from(scope, &(float){0.5F}, KILN_F32, KILN_SHAPE(1, 1));
    kiln_array no_number = kiln_from(scope, &(float){NAN}, KILN_F32, KILN_SHAPE(1, 1));
    kiln_read(scope, apply(scope, RESIZE_HALF, image, 2, 2 * PAIRS), halved, sizeof halved);
    kiln_read(scope, kiln_correlate(scope, image, half, KILN_BORDER_EDGE), scaled, sizeof scaled);
    kiln_read(scope, kiln_correlate(scope, image, no_number, KILN_BORDER_EDGE), spoilt,
              sizeof spoilt);
    ASSERT_OK(kiln_end(scope));
    for (int i = 0; i < PAIRS; i++) {
        ck_assert_int_eq(halved[i], i + i % 2);
        ck_assert_int_eq(scaled[1][2 * i], i / 2 + (i % 4 == 3));
        ck_assert_int_eq(spoilt[1][2 * i], 0);
    }
    close_backend(context, _i);
}
