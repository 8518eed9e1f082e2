/* The public side of a device's tunable parameters. */
#include "src/graph/context.h"
#include <kiln/tuning.h>

static kiln_status find_tuning(kiln_context *context, int index, tuning **found) {
    TRY(kiln_describe_device(context, index, &(kiln_device_info){0}));
    *found = &memory_device(&context->machine.memory, index)->tuning;
    return KILN_OK;
}

kiln_status kiln_describe_tunable(kiln_context *context, int index, int number,
                                  kiln_tunable *info) {
    tuning *all;
    TRY(find_tuning(context, index, &all));
    if (!info || number < 0 || number >= all->count)
        return FAIL(KILN_ERROR_ARGUMENT,
                    "describe_tunable: there is no parameter %d, or no place for it", number);
    const tunable *each = &all->parameters[number];
    *info = (kiln_tunable){each->name,          each->row,
                           all->values[number], each->defaults[all->class],
                           each->choice_count,  each->choices};
    return KILN_OK;
}

kiln_status kiln_set_tunable(kiln_context *context, int index, const char *name, int value) {
    tuning *all;
    TRY(find_tuning(context, index, &all));
    return tuning_set(all, name ? name : "", value);
}

kiln_status kiln_save_tuning(kiln_context *context, int index, const char **path) {
    tuning *all;
    TRY(find_tuning(context, index, &all));
    if (path) *path = all->path;
    return tuning_save(all);
}
