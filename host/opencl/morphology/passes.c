/* Launches the passes of an erosion or a dilation with a large mask; see cl/morphology/passes.cl.
 */
#include "cl/morphology/survey.h"
#include "host/opencl/morphology/methods.h"

#define PROGRAM "cl/morphology/passes.cl"

enum {
    WIDENING = 6, /* how many times longer a pass makes a run: loads from the cache cost little */
    SURVEY_ITEMS = 256
};

typedef struct pass_run {
    image_launch launch;
    key_rule rule;
    void *survey, *taps, *buffers[2];
    void *source; /* the latest image, which the grid describes */
} pass_run;

/* Writes `rows` rows of each image, which become the source. */
static kiln_status fold_offsets(pass_run *self, bool is_last, int rows, int level, bool is_across,
                                int first, int step, int last) {
    const operand *output = self->launch.task->outputs;
    void *target = is_last ? output->memory : self->buffers[self->source == self->buffers[0]];
    image_grid *grid = &self->launch.grid;
    grid->output_offset = is_last ? output->layout.offset : 0;
    grid->output_rows = rows;
    TRY(image_launch_start(&self->launch, PROGRAM, "fold_offsets",
                           ARGUMENTS(ARGUMENT(self->source), ARGUMENT(target), ARGUMENT(*grid),
                                     ARGUMENT(self->rule), ARGUMENT(self->survey), ARGUMENT(level),
                                     ARGUMENT_AS(i32, is_across), ARGUMENT(first), ARGUMENT(step),
                                     ARGUMENT(last))));
    self->source = target;
    grid->input_offset = 0;
    grid->height = rows;
    grid->row_stride = grid->output_columns;
    grid->batch_stride = grid->row_stride * rows;
    return KILN_OK;
}

/* A run that starts outside the image holds no more than the one at its edge. */
static kiln_status fold_full_mask(pass_run *self, const int64_t *sizes, const int *anchors) {
    self->launch.grid.border = BORDER_EDGE;
    for (int axis = 0; axis < 2; axis++) {
        int size = (int)sizes[axis], before = anchors[axis];
        bool ends = axis == 1 || sizes[1] == 1;
        if (size == 1 && (axis == 1 || !ends)) continue;
        int covered = 1;
        do {
            int growth = (int)min64(size - covered, (int64_t)(WIDENING - 1) * covered);
            int back = (int)min64(before, growth);
            TRY(fold_offsets(self, ends && covered + growth == size, self->launch.grid.height, 0,
                             axis, -back, covered, growth - back));
            before -= back;
            covered += growth;
        } while (covered < size);
    }
    return KILN_OK;
}

/* Images of runs start `anchor` rows above the input, where the topmost runs do. */
static kiln_status fold_levels(pass_run *self, int64_t rows, const int *anchors) {
    const operand *output = self->launch.task->outputs;
    image_grid *grid = &self->launch.grid;
    int height = grid->height;
    grid->border = BORDER_ZERO;
    for (int level = 0; rows >> level > 0; level++) {
        int half = 1 << level >> 1, shift = level == 1 ? -anchors[0] : 0;
        if (level > 0)
            TRY(fold_offsets(self, false, height + anchors[0], level, false, shift, half,
                             shift + half));
        grid->output_offset = output->layout.offset;
        grid->output_rows = height;
        TRY(image_launch_start(
            &self->launch, PROGRAM, "fold_taps",
            ARGUMENTS(ARGUMENT(self->source), ARGUMENT(output->memory), ARGUMENT(*grid),
                      ARGUMENT(self->rule), ARGUMENT(self->survey), ARGUMENT(self->taps),
                      ARGUMENT(level), ARGUMENT_AS(i32, level == 0 ? anchors[0] : 0),
                      ARGUMENT(anchors[1]))));
    }
    return KILN_OK;
}

kiln_status opencl_run_mask_passes(device *target, const task *work_item) {
    const operand *image = &work_item->inputs[0], *mask = &work_item->inputs[1];
    const int64_t *shape = image->layout.shape, *sizes = mask->layout.shape;
    const int anchors[] = {extreme_filter_of(work_item)->anchor_row,
                           extreme_filter_of(work_item)->anchor_column};
    int64_t size = dtype_size(image->dtype), columns = image_row_elements(image);
    pass_run self = {.rule = extreme_filter_rule(work_item), .source = image->memory};
    image_launch_init(&self.launch, target, work_item, pixel_bits(work_item), columns,
                      (tile_shape){key_lanes(target, work_item), 4, 64, 4, 1});
    TRY(task_scratch(work_item, sizeof(mask_survey), &self.survey));
    TRY(task_scratch(work_item, sizes[0] * sizes[1] * sizeof(u32), &self.taps));
    for (int i = 0; i < 2; i++)
        TRY(task_scratch(work_item, shape[BATCH] * (shape[HEIGHT] + anchors[0]) * columns * size,
                         &self.buffers[i]));
    launch survey = {PROGRAM,
                     "survey_mask",
                     &self.launch.definitions,
                     {1},
                     {min64(SURVEY_ITEMS, (int64_t)self.launch.device->group_limit)}};
    TRY(opencl_launch(self.launch.device, &survey,
                      ARGUMENTS(MASK_ARGUMENTS(mask), ARGUMENT_AS(i32, sizes[0]),
                                ARGUMENT_AS(i32, sizes[1]), ARGUMENT(self.survey),
                                ARGUMENT(self.taps))));
    image_grid start = self.launch.grid;
    TRY(fold_full_mask(&self, sizes, anchors));
    self.launch.grid = start;
    self.source = image->memory;
    return fold_levels(&self, sizes[0], anchors);
}
