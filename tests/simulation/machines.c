/* Unlike the scheduler's formula, the truth blends memory and arithmetic time instead of taking the
 * larger, has a cache, runs in whole waves, differs by kind of task, and is noisy. */
#include "tests/simulation/machines.h"

#include "src/core/image.h"
#include "src/core/sort.h"
#include "tests/support/backend.h"
#include "tests/support/tensor.h"
#include <math.h>
#include <stdlib.h>

#define GIB ((size_t)1 << 30)
#define NOISE 0.1
/* One core gets this share of the host's bandwidth, and the host's figures are for all of them. */
#define CORE_BANDWIDTH_SHARE 0.35

/* clang-format off */
#define DESKTOP {6e-6, 45e9, 24e6, 250e9, 300e9, 150e9, 8, 1}
#define LARGE_GPU {15e-6, 600e9, 4e6, 1500e9, 9e12, 0.3e12, 6e4, 0.02, 12e-6, 12e9, GIB}

/* The unified machine has the launch time and bandwidths that a published study of Apple silicon
 * shows: no GPU call under 0.16 ms, and streaming kernels no faster than its CPU cores. */
const imagined_machine imagined_machines[MACHINE_COUNT] = {
    {"discrete GPU", 2, 8, {DESKTOP, LARGE_GPU}},
    {"unified GPU", 2, 12, {{40e-6, 50e9, 32e6, 120e9, 350e9, 170e9, 12, 1},
                            {160e-6, 45e9, 8e6, 100e9, 2.5e12, 0.05e12, 2e4, 0.1, 5e-6, 20e9, 8 * GIB, true}}},
    {"weak integrated GPU", 2, 4, {{6e-6, 25e9, 8e6, 120e9, 120e9, 60e9, 4, 1},
                                   {60e-6, 18e9, 1e6, 40e9, 170e9, 10e9, 1500, 0.2, 20e-6, 6e9, 2 * GIB, true}}},
    {"two unequal GPUs", 3, 8, {DESKTOP, {10e-6, 110e9, 1e6, 300e9, 1e12, 0.06e12, 8e3, 0.3, 10e-6, 6e9, GIB}, LARGE_GPU}},
};
/* clang-format on */

double simulated_now;
task last_simulated_task;
int simulated_transfers;

static const imagined_machine *current;
static device devices[MOST_SIMULATED];
static generator noise;
static double errand_started;

static double time_with(const truth *actual, const task *work_item, double bandwidth_share,
                        double rate_share) {
    const work *cost = &work_item->work;
    double cached = fmin(cost->bytes, actual->cache_bytes * actual->cache_bytes / cost->bytes);
    double moving = (cached / actual->cache_bandwidth / rate_share +
                     (cost->bytes - cached) / actual->bandwidth / bandwidth_share);
    double waves = cost->parallelism / actual->lanes;
    double computing = cost->operations / (cost->fp64 ? actual->fp64_rate : actual->rate) /
                       rate_share * ceil(waves) / waves;
    double speed = work_item->kind == &map_task    ? 0.9
                   : work_item->kind == &sort_task ? actual->sort_speed
                                                   : 0.7;
    return hypot(moving, computing) / speed;
}

double true_time(const imagined_machine *which, int index, const task *work_item, int workers) {
    const truth *actual = &which->devices[index];
    if (index != HOST)
        return work_item->work.launches * actual->latency + time_with(actual, work_item, 1, 1);
    if (workers > 0)
        return (workers > 1 ? actual->latency * sqrt(workers) : 0) +
               time_with(actual, work_item, fmin(workers * CORE_BANDWIDTH_SHARE, 1),
                         (double)workers / which->cores);
    return fmin(true_time(which, HOST, work_item, 1),
                true_time(which, HOST, work_item, which->cores));
}

double true_transfer(const truth *peer, size_t bytes) {
    return peer->link_latency + (peer->unified ? 0 : (double)bytes / peer->link_bandwidth);
}

static double read_clock(void) { return simulated_now; }

static kiln_status pass(double seconds) {
    simulated_now += seconds * (1 + NOISE * ((double)(random_bits(&noise) % 2001) / 1000 - 1));
    return KILN_OK;
}

static kiln_status start(device *self, const implementation *method, const task *work_item) {
    (void)method;
    int index = self->kind == KILN_DEVICE_NATIVE ? HOST : (int)(self - devices);
    last_simulated_task = *work_item;
    return pass(true_time(current, index, work_item,
                          work_is_brief(&work_item->work) ? 1 : work_item->work.workers));
}

static kiln_status cross(device *self, void *memory, size_t bytes) {
    (void)memory;
    return pass(true_transfer(&current->devices[self - devices], bytes));
}

static kiln_status upload(device *self, void *memory, const void *source, size_t bytes) {
    (void)memory, (void)source;
    const truth *peer = &current->devices[self - devices];
    simulated_transfers += bytes > MIB;
    return pass(peer->link_latency + (double)bytes / peer->link_bandwidth);
}

static kiln_status download(device *self, void *memory, size_t offset, void *target, size_t bytes) {
    (void)offset;
    return upload(self, memory, target, bytes);
}

static kiln_status allocate(device *self, size_t bytes, void **memory) {
    (void)bytes;
    *memory = self;
    return KILN_OK;
}

static kiln_status share(device *self, void *host, size_t bytes, void **memory) {
    (void)host;
    allocate(self, bytes, memory);
    return cross(self, host, bytes);
}

static kiln_status fill(device *self, void *memory, size_t bytes) {
    (void)self, (void)memory, (void)bytes;
    return KILN_OK;
}

static void release(device *self, void *memory, size_t bytes) { fill(self, memory, bytes); }
static kiln_status succeed(device *self) { return fill(self, NULL, 0); }
static void do_nothing(device *self) { (void)self; }

static void add_device(kiln_context *context, int index) {
    static const device_methods methods = {.close = do_nothing,
                                           .allocate = allocate,
                                           .release = release,
                                           .start = start,
                                           .build = succeed,
                                           .save = do_nothing,
                                           .upload = upload,
                                           .download = download,
                                           .poison = fill,
                                           .share = share,
                                           .publish = cross};
    static const implementation implementations[] = {{&map_task, "simulated"},
                                                     {&fold_task, "simulated"},
                                                     {&sort_task, "simulated"},
                                                     {&correlate_task, "simulated"},
                                                     {0}};
    const truth *actual = &current->devices[index];
    devices[index] =
        (device){.methods = &methods,
                 .implementations = implementations,
                 .model = {25e-6, actual->bandwidth * 1.5, actual->rate / 2, actual->rate / 32,
                           actual->lanes / 3, 20e-6, 8e9, SIMULATED_BUILD_SECONDS},
                 .kind = KILN_DEVICE_OPENCL_GPU,
                 .memory_bytes = actual->memory_bytes,
                 .max_allocation_bytes = actual->memory_bytes / 4,
                 .share_alignment = actual->unified,
                 .has_fp64 = true};
    snprintf(devices[index].selector, sizeof devices->selector, "opencl:%d", index - 1);
    machine_add_device(&context->machine, &devices[index]);
}

kiln_context *open_imagined(const imagined_machine *which) {
    static device_methods host_methods;
    current = which;
    noise = (generator){1};
    errand_started = INFINITY;
    kiln_context *context;
    ASSERT_OK(kiln_open(&(kiln_options){.threads = which->cores}, &context));
    device *host = memory_device(&context->machine.memory, HOST);
    host_methods = *host->methods;
    host_methods.start = start;
    host->methods = &host_methods;
    /* The same on every processor that the test runs on. */
    *host->one_thread = (device_model){0, 18e9, 32e9, 16e9};
    host->model = (device_model){0, fmin(18e9 * which->cores, 80e9), 32e9 * which->cores,
                                 16e9 * which->cores};
    context->machine.discover = NULL;
    context->machine.background.manual = true;
    context->machine.memory.clock = read_clock;
    for (int i = 1; i < which->device_count; i++) add_device(context, i);
    return context;
}

void simulate_background(kiln_context *context, bool at_once) {
    machine *owner = &context->machine;
    double now = simulated_now;
    machine_lock(owner);
    if (!list_is_empty(&owner->background.errands)) errand_started = fmin(errand_started, now);
    if (at_once || now >= errand_started + SIMULATED_BUILD_SECONDS) {
        background_finish(owner);
        errand_started = INFINITY;
    }
    machine_unlock(owner);
    simulated_now = now;
}
