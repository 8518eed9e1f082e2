#include "src/core/norm.h"

const task_kind norm_task = {.name = "norm", .takes_any_data = true};

norm_rows norm_rows_of_task(const task *work_item) {
    const layout *input = &work_item->inputs[0].layout, *output = &work_item->outputs[0].layout;
    int64_t parts = dtype_parts(work_item->inputs[0].dtype);
    return (norm_rows){.offset = input->offset * parts,
                       .row_step = input->strides[0] * parts,
                       .length = input->shape[1] * parts,
                       .row_blocks = output->shape[1],
                       .blocks = layout_count(output),
                       .result_offset = output->offset};
}
