#include "src/core/search.h"

const task_kind extreme_task = {.name = "extreme", .takes_any_data = true};
const task_kind search_task = {.name = "search"};
const task_kind digitize_task = {"digitize", "an edge is NaN or out of order at position"};
const task_kind histogram_task = {"histogram", "an edge is NaN or out of order at position"};
const task_kind bincount_task = {"bincount", "an element is negative at position"};

extreme_rule extreme_rule_create(kiln_dtype dtype, bool smallest, bool skips_nan) {
    int64_t highest = INT64_MAX >> (64 - 8 * dtype_size(dtype)), flip = smallest ? -1 : 0;
    if (!dtype_is(dtype, TYPES_FLOAT))
        return (extreme_rule){.flip = dtype_is(dtype, TYPES_SIGNED) ? flip : flip ^ ~highest};
    int fraction_bits = dtype == KILN_F16 ? 10 : dtype == KILN_F32 ? 23 : 52;
    return (extreme_rule){flip, highest >> fraction_bits << fraction_bits,
                          skips_nan ? ~highest : highest};
}
