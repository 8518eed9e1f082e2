#include "cpu/sort/sorter.h"

sorter sorter_create(const cpu_device *cpu, kiln_dtype dtype, bool descending) {
    int64_t bytes = dtype_size(dtype);
    return (sorter){.cpu = cpu,
                    .keys = bytes <= 2   ? ISA_PICK(cpu->isa, sort_keys_16)
                            : bytes == 4 ? ISA_PICK(cpu->isa, sort_keys_32)
                            : bytes == 8 ? ISA_PICK(cpu->isa, sort_keys_64)
                                         : ISA_PICK(cpu->isa, sort_keys_128),
                    .spans = bytes <= 2   ? ISA_PICK(cpu->isa, sort_spans_16)
                             : bytes == 4 ? ISA_PICK(cpu->isa, sort_spans_32)
                             : bytes == 8 ? ISA_PICK(cpu->isa, sort_spans_64)
                                          : NULL,
                    .coding = &ISA_PICK(cpu->isa, sort_coding)->widths[__builtin_ctzll(bytes)],
                    .rule = key_rule_signed(key_rule_create(dtype, bytes, descending), bytes),
                    .value_bytes = bytes};
}

row_sort row_sort_create(const device *cpu, const task *work_item) {
    const operand *input = work_item->inputs;
    int64_t bytes = dtype_size(input->dtype);
    return (row_sort){.sorter =
                          sorter_create(as_cpu(cpu), input->dtype, sort_of(work_item)->descending),
                      .input = operand_address(input),
                      .output = operand_address(work_item->outputs),
                      .rows = input->layout.shape[0],
                      .length = input->layout.shape[1],
                      .input_pitch = input->layout.strides[0] * bytes,
                      .output_pitch = input->layout.shape[1] * bytes,
                      .workers = parallel_workers(as_cpu(cpu), &work_item->work),
                      .streams = cpu_should_stream(layout_count(&input->layout) * bytes)};
}

/* The last round of rows may leave a fifth of the workers' time idle. */
bool rows_occupy_workers(int64_t rows, int workers) {
    return 5 * rows >= 4 * round_up(rows, workers);
}
