/* The caller's say in where work runs and where arrays lie. */
#include "src/graph/transfer.h"
#include <kiln/array.h>
#include <kiln/schedule.h>
#include <stdlib.h>

enum { PAGE = 4096 };

kiln_status kiln_pin(kiln_scope *scope, const char *on) {
    TRY(scope_enter(scope));
    machine *devices = &scope->context->machine;
    int index;
    kiln_status status = find_device(devices, on, &index);
    if (status == KILN_OK) scope->pinned = index == AUTOMATIC ? devices->pinned : index;
    return scope_leave(scope, "pin", status);
}

kiln_status kiln_warm_up(kiln_scope *scope, int count, const kiln_array *arrays) {
    TRY(scope_enter(scope));
    machine *devices = &scope->context->machine;
    if (scope->pinned == AUTOMATIC) machine_discover(devices);
    machine_unlock(devices);
    scope->warms_up = true;
    kiln_status status = kiln_eval(scope, count, arrays);
    scope->warms_up = false;
    machine_lock(devices);
    background_finish(devices);
    machine_unlock(devices);
    return status;
}

static kiln_status prefetch(call *self, const array_view *array, int index) {
    machine *devices = &self->scope->context->machine;
    call_hold_operands(self);
    if (index != HOST) machine_discover(devices);
    if (index < 0 || index >= devices->memory.device_count)
        return FAIL(KILN_ERROR_DEVICE, "there is no device %d", index);
    return call_fetch(self, array, index, &(operand){0});
}

kiln_status kiln_prefetch(kiln_scope *scope, kiln_array array, int index) {
    call self;
    array_view value;
    if (!call_begin(&self, scope, "prefetch", 1, &array, &value)) return kiln_scope_status(scope);
    return call_finish(&self, prefetch(&self, &value, index));
}

/* A context that is pinned to the CPU starts no driver. */
static int reachable_devices(kiln_context *context) {
    return context->machine.pinned == HOST ? 1 : kiln_device_count(context);
}

void *kiln_allocate_host(kiln_context *context, size_t bytes) {
    if (!context) return NULL;
    machine *devices = &context->machine;
    void *memory;
    for (int i = 1, count = reachable_devices(context); i < count; i++) {
        device *each = memory_device(&devices->memory, i);
        if (machine_uses(devices, i) && !each->share_alignment &&
            each->methods->pin(each, bytes, &memory) == KILN_OK)
            return memory;
    }
    return posix_memalign(&memory, PAGE, bytes) == 0 ? memory : NULL;
}

void kiln_free_host(kiln_context *context, void *memory) {
    if (!context || !memory) return;
    for (int i = 1, count = reachable_devices(context); i < count; i++) {
        device *each = memory_device(&context->machine.memory, i);
        if (each->methods->unpin(each, memory)) return;
    }
    free(memory);
}
