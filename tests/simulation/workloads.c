/* Whole workloads through the public API on imagined machines, against the best placement in
 * hindsight. KILN_TEST_FIGURES=1 prints the ratios. */
#include "tests/simulation/machines.h"
#include "tests/support/backend.h"

#include <math.h>
#include <stdlib.h>

/* The aim for loops is 1.15. A loop that ends soon after its data has paid for a move misses that,
 * and moving sooner would put shorter loops over their bound. docs/performance.md has the figures.
 */
#define LOOP_BOUND 1.3
#define ANY_BOUND 2.0

typedef enum step_op { LIGHT, HEAVY, SUM, SORT, OP_KINDS } step_op;

typedef struct workload {
    const char *name;
    step_op ops[2];  /* of even and odd steps */
    bool replaces;   /* x = f(x) */
    bool reads_each; /* else only the last result is read */
    bool lazy;       /* nothing is evaluated until then */
    int array_count; /* taken in turn; halfway, the first is left behind for as many others */
} workload;

static const workload workloads[] = {
    {"repeated light map", {LIGHT, LIGHT}},
    {"repeated heavy map", {HEAVY, HEAVY}},
    {"repeated sum, each read", {SUM, SUM}, .reads_each = true},
    {"repeated sort", {SORT, SORT}},
    {"x = light(x)", {LIGHT, LIGHT}, true},
    {"x = heavy(x)", {HEAVY, HEAVY}, true},
    {"x = light(x), each read", {LIGHT, LIGHT}, true, true},
    {"x = heavy(x), each read", {HEAVY, HEAVY}, true, true},
    {"heavy and sort by turns", {HEAVY, SORT}, true},
    {"light and sort by turns", {LIGHT, SORT}, true},
    {"heavy and sort, one graph", {HEAVY, SORT}, true, .lazy = true},
};
static const workload full_device = {"full device", {HEAVY, HEAVY}, .array_count = 24};

enum { MOST_ARRAYS = 48, STATES = 1 << MOST_SIMULATED };

static kiln_array apply(kiln_scope *s, step_op op, kiln_array x) {
    return op == LIGHT   ? kiln_neg(s, x)
           : op == HEAVY ? kiln_tgamma(s, kiln_tgamma(s, x))
           : op == SUM   ? kiln_sum(s, x, 0)
                         : kiln_sort(s, x, 0, false);
}

static kiln_array host_array(kiln_scope *s, int64_t count) {
    kiln_pin(s, "cpu");
    kiln_array x = kiln_full(s, 1, KILN_F32, KILN_SHAPE(count));
    kiln_eval(s, 1, &x);
    kiln_pin(s, "auto");
    return x;
}

typedef struct trial {
    const imagined_machine *machine;
    const workload *load;
    int64_t count;
    int steps;
    bool cold;
    double times[OP_KINDS][MOST_SIMULATED], copy_time;
} trial;

static void read_result(kiln_scope *s, kiln_array result) {
    static _Alignas(16) char target[1 << 27];
    kiln_array_info info;
    kiln_describe(s, result, &info);
    ASSERT_OK(kiln_read(s, result, target, info.bytes));
}

/* Finds the true times. Unless the trial is cold, this is also its warm-up, on other data. */
static void prepare(trial *self, kiln_context *context) {
    for (int i = 0; i < 2; i++) {
        step_op op = self->load->ops[i];
        kiln_scope *s = kiln_begin(context);
        kiln_array result = apply(s, op, host_array(s, self->count));
        ASSERT_OK(kiln_warm_up(s, 1, &result));
        for (int index = 0; index < self->machine->device_count; index++)
            self->times[op][index] = true_time(self->machine, index, &last_simulated_task, 0);
        kiln_end(s);
    }
    task copy = {.kind = &map_task,
                 .work = {8.0 * (double)self->count, (double)self->count, (double)self->count}};
    self->copy_time = self->count * 4 < 256 * KIB ? 0 : true_time(self->machine, HOST, &copy, 0);
}

static int array_of(const trial *self, int step) {
    int count = self->load->array_count;
    return count ? step % count + count * (2 * step >= self->steps) : 0;
}

static double scheduled_time(const trial *self, kiln_context *context) {
    const workload *load = self->load;
    kiln_scope *outer = kiln_begin(context);
    kiln_array arrays[MOST_ARRAYS] = {0};
    for (int i = 0; i <= array_of(self, self->steps - 1) || i < 2 * load->array_count; i++)
        arrays[i] = host_array(outer, self->count);
    double start = simulated_now;
    for (int step = 0; step < self->steps; step++) {
        kiln_scope *s = kiln_nest(outer);
        kiln_array *x = &arrays[array_of(self, step)], result = apply(s, load->ops[step % 2], *x);
        bool last = step == self->steps - 1;
        if (!load->lazy && (load->replaces || !last)) ASSERT_OK(kiln_eval(s, 1, &result));
        if (load->reads_each || last) read_result(s, result);
        if (load->replaces) kiln_replace(s, x, result);
        ASSERT_OK(kiln_end(s));
        simulate_background(context, !self->cold);
    }
    kiln_end(outer);
    return simulated_now - start;
}

static double move_time(const trial *self, unsigned holders, int to, size_t bytes) {
    if (holders >> to & 1U) return 0;
    const truth *devices = self->machine->devices;
    return (holders & 1U ? 0 : true_transfer(&devices[__builtin_ctz(holders)], bytes)) +
           (to == HOST ? 0 : true_transfer(&devices[to], bytes));
}

/* The host computes a last result straight into the reader's memory, unless it is also kept. */
static double step_time(const trial *self, int step, unsigned holders, int index) {
    const workload *load = self->load;
    step_op op = load->ops[step % 2];
    size_t bytes = self->count * sizeof(float);
    double seconds = move_time(self, holders, index, bytes) + self->times[op][index];
    if (!load->reads_each && step < self->steps - 1) return seconds;
    if (op == SUM) return seconds + move_time(self, 1U << index, HOST, sizeof(float));
    bool copies =
        index == HOST ? load->replaces && !load->lazy : self->machine->devices[index].unified;
    return seconds + move_time(self, 1U << index, HOST, bytes) + (copies ? self->copy_time : 0);
}

/* Over every choice for every step of one array, by the set of devices that hold it. `usable` has a
 * bit for each device that it may stay on. A cold device starts one build's time late. */
static double best_for_array(const trial *self, int array, unsigned usable) {
    double best[STATES], next[STATES], least = 0;
    for (int i = 0; i < STATES; i++) best[i] = i == 1U << HOST ? 0 : INFINITY;
    for (int step = 0; step < self->steps; step++) {
        if (array_of(self, step) != array) continue;
        int ready = self->cold && least < SIMULATED_BUILD_SECONDS ? 1 : self->machine->device_count;
        for (int i = 0; i < STATES; i++) next[i] = INFINITY;
        least = INFINITY;
        for (unsigned holders = 1; holders < STATES; holders++) {
            for (int index = 0; index < ready && isfinite(best[holders]); index++) {
                unsigned after =
                    self->load->replaces ? 1U << index : holders | (1U << index & usable);
                next[after] =
                    fmin(next[after], best[holders] + step_time(self, step, holders, index));
                least = fmin(least, next[after]);
            }
        }
        memcpy(best, next, sizeof best);
    }
    return least;
}

/* Each device keeps as many arrays as leave room for a result, the fastest device first. */
static double hindsight_time(const trial *self) {
    int count = self->load->array_count;
    if (count == 0) return best_for_array(self, 0, ~0U);
    double seconds = 0;
    for (int array = 0; array < 2 * count; array++) {
        unsigned usable = 0;
        int64_t place = array % count;
        for (int index = self->machine->device_count - 1; index > HOST && !usable; index--)
            if ((place -= (int64_t)(self->machine->devices[index].memory_bytes / sizeof(float)) /
                              self->count -
                          1) < 0)
                usable = 1U << index;
        seconds += best_for_array(self, array, usable);
    }
    return seconds;
}

static double regret(trial self) {
    kiln_context *context = open_imagined(self.machine);
    prepare(&self, context);
    if (self.cold) {
        kiln_close(context);
        context = open_imagined(self.machine);
    }
    simulated_transfers = 0;
    double ratio = scheduled_time(&self, context) / hindsight_time(&self);
    if (getenv("KILN_TEST_FIGURES"))
        printf("simulated %s, %s, %lld elements, %d steps%s: %.3f, %d transfers\n",
               self.machine->name, self.load->name, (long long)self.count, self.steps,
               self.cold ? ", cold" : "", ratio, simulated_transfers);
    close_clean(context);
    return ratio;
}

static void assert_within(trial self, double bound) {
    double ratio = regret(self);
    ck_assert_msg(ratio <= bound, "%s, %s, %lld elements, %d steps: %.2f times the best",
                  self.machine->name, self.load->name, (long long)self.count, self.steps, ratio);
}

TEST_EACH(simulation, placement_is_close_to_hindsight, MACHINE_COUNT) {
    static const int64_t counts[] = {1000, 70001, 500009, 3000017, 1 << 24};
    static const int lengths[] = {1, 2, 3, 5, 10, 30, 100, 400};
    for (const workload *load = workloads; load < workloads + COUNT_OF(workloads); load++)
        for (int i = 0; i < COUNT_OF(counts); i++)
            for (int j = 0; j < COUNT_OF(lengths); j++)
                assert_within((trial){&imagined_machines[_i], load, counts[i], lengths[j]},
                              lengths[j] >= 100 ? LOOP_BOUND : ANY_BOUND);
}

TEST_EACH(simulation, a_cold_start_costs_little_more_than_the_build, MACHINE_COUNT) {
    for (const workload *load = workloads; load < workloads + COUNT_OF(workloads); load++)
        assert_within((trial){&imagined_machines[_i], load, 1 << 24, 1000, .cold = true},
                      LOOP_BOUND);
}

TEST_EACH(simulation, a_full_device_does_not_thrash, MACHINE_COUNT) {
    assert_within((trial){&imagined_machines[_i], &full_device, 1 << 24, 4800}, LOOP_BOUND);
}

/* No step alone repays the upload, but the chain does. */
TEST_EACH(simulation, a_pending_graph_is_placed_as_a_whole, 2) {
    kiln_context *context = open_imagined(&imagined_machines[DISCRETE]);
    kiln_scope *s = kiln_begin(context);
    kiln_array taps = kiln_reshape(s, host_array(s, 9), KILN_SHAPE(3, 3)), x;
    for (int links = 1; links <= 1 + 9 * _i; links += 9) {
        kiln_array first = kiln_reshape(s, host_array(s, 1 << 24), KILN_SHAPE(4096, 4096));
        x = kiln_correlate(s, first, taps, KILN_BORDER_EDGE);
        if (links == 1) ASSERT_OK(kiln_warm_up(s, 1, &x));
        for (int i = 1; i < links; i++) x = kiln_correlate(s, x, taps, KILN_BORDER_EDGE);
    }
    kiln_counters before = counters_of(context);
    ASSERT_OK(kiln_eval(s, 1, &x));
    ck_assert_uint_eq(counters_of(context).cpu_tasks, before.cpu_tasks);
    ck_assert_uint_eq(counters_of(context).opencl_tasks, 10 * (uint64_t)_i);
    kiln_close(context);
}

TEST(simulation, a_busy_machine_gets_one_thread) {
    imagined_machine busy = imagined_machines[DISCRETE];
    busy.device_count = 1;
    busy.cores = 2;
    busy.devices[HOST].latency = 5e-3;
    assert_within((trial){&busy, workloads, 3000017, 5000}, ANY_BOUND);
}

/* A team is slow on small work, which says nothing about large work. */
TEST(simulation, small_work_does_not_keep_large_work_on_one_thread) {
    imagined_machine alone = imagined_machines[UNIFIED];
    alone.device_count = 1;
    kiln_context *context = open_imagined(&alone);
    trial small = {&alone, workloads, 20011, 2000}, large = {&alone, workloads, 1 << 24, 10};
    scheduled_time(&small, context);
    double seconds = scheduled_time(&large, context);
    prepare(&large, context);
    ck_assert_double_lt(seconds, LOOP_BOUND * hindsight_time(&large));
    close_clean(context);
}
