/* What a caller can learn about a context: its devices, counters and placements. */
#include "src/graph/context.h"

int kiln_device_count(kiln_context *context) {
    if (!context) return 0;
    machine_lock(&context->machine);
    machine_discover(&context->machine);
    int count = context->machine.memory.device_count;
    machine_unlock(&context->machine);
    return count;
}

kiln_status kiln_describe_device(kiln_context *context, int index, kiln_device_info *info) {
    if (!context || !info) return FAIL(KILN_ERROR_ARGUMENT, "describe_device: an argument is NULL");
    if (index != HOST && (index < 0 || index >= kiln_device_count(context)))
        return FAIL(KILN_ERROR_DEVICE, "describe_device: there is no device %d", index);
    const device *found = memory_device(&context->machine.memory, index);
    *info = (kiln_device_info){
        .selector = found->selector,
        .name = found->name,
        .driver = found->driver,
        .kind = found->kind,
        .compute_units = found->compute_units,
        .memory_bytes = found->memory_bytes,
        .shares_host_memory = index == HOST || found->share_alignment != 0,
        .has_fp64 = found->has_fp64,
        .in_use = machine_uses(&context->machine, index),
    };
    return KILN_OK;
}

kiln_status kiln_get_counters(kiln_context *context, kiln_counters *counters) {
    if (!context || !counters)
        return FAIL(KILN_ERROR_ARGUMENT, "get_counters: an argument is NULL");
    const memory_system *system = &context->machine.memory;
    machine_lock(&context->machine);
    *counters = system->counters;
    for (int i = 0; i < system->device_count; i++) {
        counters->idle_bytes += system->pools[i].idle_bytes;
        counters->programs_built += memory_device(system, i)->programs_built;
        counters->programs_loaded += memory_device(system, i)->programs_loaded;
    }
    machine_unlock(&context->machine);
    return KILN_OK;
}

void kiln_trim(kiln_context *context) {
    if (!context) return;
    memory_system *system = &context->machine.memory;
    machine_lock(&context->machine);
    for (int i = 0; i < system->device_count; i++) pool_trim(&system->pools[i], 0);
    machine_unlock(&context->machine);
}

kiln_status kiln_explain(kiln_scope *scope, kiln_placement *placement) {
    if (!placement) return FAIL(KILN_ERROR_ARGUMENT, "explain: the placement is NULL");
    *placement = (kiln_placement){.device = -1,
                                  .op = "",
                                  .implementation = "",
                                  .explanation = "nothing has run in this scope"};
    TRY(kiln_scope_status(scope));
    const decision *latest = &scope->latest;
    if (!latest->method) return KILN_OK;
    placement->device = latest->device;
    placement->op = latest->method->kind->name;
    placement->implementation = latest->method->name;
    placement_explain(latest, placement->explanation, sizeof placement->explanation);
    return KILN_OK;
}
