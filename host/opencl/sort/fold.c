/* Launches cl/sort/fold.cl: once for each level of the tree, and once for the segments. */
#include "host/opencl/sort/sorter.h"

/* An item's block of f32 is one cache line. */
enum { FAN = 16 };

static void define_fold(definitions *self, const task *work_item) {
    kiln_dtype total = work_item->outputs->dtype;
    definitions_init(self);
    if (dtype_is(total, TYPES_COMPLEX))
        definitions_print(self, "#define T %s\n#include \"cl/common/scalar.h\"\n#undef T\n",
                          dtype_name(dtype_component(total)));
    define_type(self, "T", total);
    define_type(self, "INPUT", work_item->inputs->dtype);
    define_integer(self, "FAN", FAN);
    definitions_print(self, "#define COMBINE %s\n", op_table[sort_of(work_item)->combine].name);
}

kiln_status run_fold_tree(device *self, const task *work_item) {
    opencl_device *target = as_opencl(self);
    const operand *values = work_item->inputs, *results = work_item->outputs;
    segment_list list = segments_of(work_item);
    void *tree;
    TRY(task_scratch(work_item, (list.key_count / (FAN - 1) + 1) * dtype_size(results->dtype),
                     &tree));
    definitions text;
    define_fold(&text, work_item);
    int64_t items = fit_tile(target, 1, 1, 0).group_size;
    launch request = {"cl/sort/fold.cl", "fold_blocks", &text, .group_size = {items}};
    for (int64_t below = -1, level = 0, blocks = list.key_count / FAN; blocks > 0; blocks /= FAN) {
        request.groups[0] = divide_up(blocks, items);
        TRY(opencl_launch(target, &request,
                          ARGUMENTS(OPERAND_ARGUMENTS(values), ARGUMENT(tree), ARGUMENT(below),
                                    ARGUMENT(level), ARGUMENT(blocks))));
        below = level;
        level += blocks;
    }
    request.kernel = "fold_segments";
    request.groups[0] = divide_up(list.count, items);
    return opencl_launch(target, &request,
                         ARGUMENTS(OPERAND_ARGUMENTS(values), ARGUMENT(tree),
                                   ARGUMENT(offsets_of(work_item)->memory), ARGUMENT(list),
                                   OPERAND_ARGUMENTS(results), ARGUMENT(work_item->fault)));
}
