#include "bench/own_picture.h"

#include "bench/rows.h"
#include "src/cli/array_file.h"
#include "src/cli/command.h"
#include "src/cli/files.h"
#include <stdlib.h>
#include <string.h>

static sample_array frame;

static void copy_frame(const sample_array *array, uint64_t seed) {
    (void)seed;
    memcpy(array->data, frame.data, sample_bytes(array));
}

static const fill own_picture_fill = {"own_picture", copy_frame};

/* With the published benchmark's weights, which are BT.709's. Alpha is ignored. */
static kiln_array make_grey(kiln_scope *s, kiln_array image, const host_array *file) {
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

static bool convert(const host_array *file) {
    kiln_context *context;
    kiln_open(&(kiln_options){.on = "cpu"}, &context);
    kiln_scope *s = kiln_begin(context);
    kiln_array grey = make_grey(s, host_array_borrow(s, file), file);
    if (file->dtype == KILN_U16) grey = kiln_div(s, grey, kiln_scalar(s, 257));
    kiln_read(s, kiln_resize(s, grey, FRAME_HEIGHT, FRAME_WIDTH, KILN_LINEAR, KILN_ORIGIN_CENTRE),
              frame.data, sample_bytes(&frame));
    bool converted = kiln_end(s) == KILN_OK || complain("%s", kiln_last_error());
    kiln_close(context);
    for (int64_t i = 0; converted && i < sample_count(&frame); i++)
        frame.parameter =
            (int64_t)(scramble((uint64_t)frame.parameter + ((const uint32_t *)frame.data)[i]) >> 1);
    return converted;
}

bool own_picture_load(const char *path) {
    host_array file;
    frame = SAMPLE(KILN_F32, own_picture, FRAME_HEIGHT, FRAME_WIDTH);
    bool loaded =
        array_load(path, &file) &&
        (file.rank == 2 || (file.rank == 3 && file.shape[2] <= 4) ||
         complain("%s is not a picture: it needs a height, a width and at most 4 channels",
                  path)) &&
        (frame.data = allocate_large(sample_bytes(&frame))) && convert(&file);
    free(file.allocation);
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
