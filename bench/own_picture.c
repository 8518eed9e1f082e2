#include "bench/own_picture.h"

#include "bench/rows.h"
#include "src/cli/array_file.h"
#include "src/cli/command.h"
#include "src/cli/files.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static sample_array frame;

static void copy_frame(const sample_array *array, uint64_t seed) {
    (void)seed;
    memcpy(array->data, frame.data, sample_bytes(array));
}

static const fill own_picture_fill = {"own_picture", copy_frame};

/* With the published benchmark's weights, which are BT.709's. Alpha is ignored. */
static kiln_array make_grey(kiln_scope *s, kiln_array image, const kiln_array_info *file) {
    static const float weights[] = {0.2126F, 0.7152F, 0.0722F};
    image = kiln_cast(s, image, KILN_F32);
    if (file->rank == 2) return image;
    int channels = file->shape[2] < 3 ? 1 : 3;
    image = kiln_slice(s, image, 2, 0, channels, 1);
    return kiln_sum(
        s,
        channels == 1 ? image : kiln_mul(s, image, kiln_from(s, weights, KILN_F32, KILN_SHAPE(3))),
        2);
}

static bool convert(kiln_scope *s, const char *path) {
    kiln_array image;
    kiln_array_info file;
    if (!array_load(s, path, &image) || !succeeded(kiln_describe(s, image, &file))) return false;
    if (file.rank != 2 && (file.rank != 3 || file.shape[2] > 4))
        return complain("%s is not a picture: it needs a height, a width and at most 4 channels",
                        path);
    image = make_grey(s, image, &file);
    if (file.dtype == KILN_U16) image = kiln_div(s, image, kiln_scalar(s, 257));
    image = kiln_resize(s, image, FRAME_HEIGHT, FRAME_WIDTH, KILN_LINEAR, KILN_ORIGIN_CENTRE);
    return succeeded(kiln_read(s, image, frame.data, sample_bytes(&frame)));
}

bool own_picture_load(const char *path) {
    frame = SAMPLE(KILN_F32, own_picture, FRAME_HEIGHT, FRAME_WIDTH);
    kiln_context *context = open_context(&(command_line){.options.on = "cpu"});
    bool loaded = context && (frame.data = allocate_large(sample_bytes(&frame))) &&
                  convert(kiln_begin(context), path);
    kiln_close(context);
    if (loaded) frame.parameter = (int64_t)(XXH3_64bits(frame.data, sample_bytes(&frame)) >> 1);
    return loaded;
}

void own_picture_free(void) { free(frame.data); }

/* The fill's parameter is a hash of the pixels, so results of different pictures are told apart. */
void own_picture_apply(row *chosen) {
    sample_array *input = chosen->inputs;
    if (!frame.data || input->fill != &picture_fill || input->dtype != frame.dtype ||
        input->rank != 2 || sample_count(input) != sample_count(&frame))
        return;
    input->fill = frame.fill;
    input->parameter = frame.parameter;
}
