/* Launches cl/indexing/expand.cl. */
#include "host/opencl/indexing/methods.h"

/* Returns the number of blocks. */
static int64_t prepare(indexing_program *code, device *self, const operand *counts,
                       int64_t value_bytes) {
    indexing_program_init(code, self, "cl/indexing/expand.cl", dtype_unsigned(value_bytes));
    define_integer(&code->definitions, "IS_MASK", counts->dtype == KILN_BOOL);
    return divide_up(counts->layout.shape[0], TALLY_BLOCK);
}

/* Where T goes unused it is u32, whose program is the likeliest to be built anyway. */
enum { ANY_VALUE_BYTES = 4 };

kiln_status opencl_run_tally(device *self, const task *work_item) {
    const operand *counts = work_item->inputs, *totals = work_item->outputs;
    indexing_program code;
    int64_t blocks = prepare(&code, self, counts, ANY_VALUE_BYTES);
    TRY(launch_items(&code, "total_blocks", blocks * code.group_size,
                     ARGUMENTS(OPERAND_ARGUMENTS(counts), ARGUMENT(counts->layout.shape[0]),
                               ARGUMENT(totals->memory), ARGUMENT(work_item->fault))));
    return launch_items(&code, "scan_totals", code.group_size,
                        ARGUMENTS(ARGUMENT(totals->memory), ARGUMENT(blocks)));
}

kiln_status opencl_run_expand(device *self, const task *work_item) {
    const operand *counts = work_item->inputs;
    const operand *values = work_item->input_count > 2 ? &work_item->inputs[2] : &(operand){0};
    indexing_program code;
    int64_t blocks =
        prepare(&code, self, counts, values->memory ? dtype_size(values->dtype) : ANY_VALUE_BYTES);
    return launch_items(&code, "expand", blocks * code.group_size,
                        ARGUMENTS(OPERAND_ARGUMENTS(counts), ARGUMENT(counts->layout.shape[0]),
                                  ARGUMENT(work_item->inputs[1].memory), OPERAND_ARGUMENTS(values),
                                  ARGUMENT(work_item->outputs[0].memory),
                                  {work_item->parameters, sizeof(position_shape)},
                                  ARGUMENT(work_item->outputs[0].layout.strides[0])));
}
