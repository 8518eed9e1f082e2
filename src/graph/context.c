/* Opening and closing contexts. This is the only file that names both backends. */
#include "src/graph/context.h"

#include "cpu/backend.h"
#include "host/opencl/backend.h"
#include "src/core/trace.h"
#include "src/graph/options.h"
#include "src/graph/plan.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int discover_opencl(machine *self, device **found, int capacity) {
    return opencl_discover(&CONTAINER_OF(self, kiln_context, machine)->options, found, capacity);
}

/* Plain "opencl" means the first GPU, or else the first device. */
static int default_opencl_device(const memory_system *system) {
    for (int i = 1; i < system->device_count; i++)
        if (memory_device(system, i)->kind == KILN_DEVICE_OPENCL_GPU) return i;
    return 1;
}

kiln_status find_device(machine *devices, const char *on, int *index) {
    static const char prefix[] = "opencl:";
    *index = AUTOMATIC;
    if (!on || !strcasecmp(on, "auto")) return KILN_OK;
    *index = HOST;
    if (!strcasecmp(on, "cpu")) return KILN_OK;
    int64_t number = -1;
    if (strcasecmp(on, "opencl") != 0 &&
        (strncasecmp(on, prefix, strlen(prefix)) != 0 ||
         !parse_integer(on + strlen(prefix), 0, INT32_MAX - 1, &number)))
        return FAIL(KILN_ERROR_ARGUMENT, "unknown device \"%s\": use auto, cpu, opencl or opencl:N",
                    on);
    machine_discover(devices);
    *index = number < 0 ? default_opencl_device(&devices->memory) : (int)number + 1;
    if (*index < devices->memory.device_count) return KILN_OK;
    return FAIL(KILN_ERROR_DEVICE, "there is no device %s: %d OpenCL devices were found", on,
                devices->memory.device_count - 1);
}

static kiln_status set_up(kiln_context *context, const kiln_options *options) {
    /* Contexts start far apart, so that one is unlikely to accept another's handle. */
    static atomic_uint opened;
    context->generation = atomic_fetch_add(&opened, 1) * 0x9e3779b9U;
    list_init(&context->ended_scopes);
    list_init(&context->recordings);
    list_init(&context->plans);
    scope_init(&context->root, context, NULL);
    machine *devices = &context->machine;
    machine_init(devices);
    TRY(options_resolve(options, &context->options));
    devices->log = (logger){context->options.log, context->options.log_user};
    devices->forced_implementation = context->options.test.implementation;
    devices->memory.poison = context->options.test.poison;
    devices->discover = discover_opencl;
    devices->memory_budget = context->options.memory_budget;
    if (context->options.trace_file) TRY(trace_open(context->options.trace_file, &devices->trace));
    device *host;
    TRY(cpu_open(&context->options, &host));
    machine_add_device(devices, host);
    machine_lock(devices);
    const char *on = context->options.on;
    kiln_status status =
        context->options.queue ? opencl_check_queue(context->options.queue) : KILN_OK;
    if (status == KILN_OK && context->options.queue)
        status = find_device(devices, "opencl", &devices->pinned);
    if (status == KILN_OK && (on || !context->options.queue))
        status = find_device(devices, on, &devices->pinned);
    machine_unlock(devices);
    context->root.pinned = devices->pinned;
    if (devices->pinned == AUTOMATIC)
        devices->model_directory = context->options.cache_directory;
    else
        devices->candidates = 0;
    return status;
}

kiln_status kiln_open(const kiln_options *options, kiln_context **context) {
    if (!context) return FAIL(KILN_ERROR_ARGUMENT, "open: the context pointer is NULL");
    *context = calloc(1, sizeof **context);
    if (!*context) return OUT_OF_MEMORY();
    kiln_status status = set_up(*context, options);
    if (status != KILN_OK) {
        kiln_close(*context);
        *context = NULL;
    }
    return status;
}

static void destroy(kiln_context *context) {
    FOR_EACH_LINK (link, &context->ended_scopes) free(CONTAINER_OF(link, kiln_scope, sibling));
    for (node *unused = context->free_nodes, *next; unused; unused = next) {
        next = unused->next;
        free(unused);
    }
    machine_close(&context->machine);
    for (kiln_kernel *unused = context->kernels, *next; unused; unused = next) {
        next = unused->next;
        free(unused);
    }
    options_free(&context->options);
    free(context->slots);
    free(context);
}

void context_release_export(kiln_context *context, node *held) {
    machine_lock(&context->machine);
    if (held) node_release(context, held);
    bool last = --context->export_count == 0 && context->closed;
    context_unlock(context);
    if (last) destroy(context);
}

void kiln_close(kiln_context *context) {
    if (!context) return;
    machine_stop(&context->machine);
    FOR_EACH_LINK (link, &context->recordings) kiln_free_plan(CONTAINER_OF(link, kiln_plan, link));
    FOR_EACH_LINK (link, &context->plans) kiln_free_plan(CONTAINER_OF(link, kiln_plan, link));
    machine_lock(&context->machine);
    /* Handles go first, so that nothing is copied from memory that may be gone by now. */
    for (uint32_t i = 1; i < context->slot_capacity; i++)
        if (context->slots[i].generation) handle_free(context, &context->slots[i]);
    FOR_EACH_LINK (link, &context->root.loans)
        node_end_loan(context, CONTAINER_OF(link, node, loan));
    scope_empty(&context->root);
    for (int i = 0; i < context->machine.memory.device_count; i++)
        pool_trim(&context->machine.memory.pools[i], 0);
    context->closed = true;
    context->export_count++;
    context_unlock(context);
    context_release_export(context, NULL);
}
