/* Learning from published timings. KILN_TEST_CROSSOVER names a table with the columns primitive,
 * series, length, the milliseconds on one thread, all threads and the GPU, and the verdict. Without
 * one, the times are those of the imagined unified machine. */
#include "host/schedule/place.h"
#include "tests/simulation/machines.h"
#include "tests/support/backend.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_POINTS = 256, ONE_THREAD = 0, ALL_THREADS, GPU, LANES };
/* Times closer than this are a tie. */
#define TIE 1.15

typedef struct point {
    task_identity identity;
    work cost;
    double seconds[LANES];
    char verdict[8];
} point;

/* As an op's front end would estimate it. A GARCH recurrence is serial along each series, and is
 * run for as many sets of parameters as its name ends with. */
static point point_of(const char *primitive, double series, double length) {
    uint64_t signature = kind_signature(&(task_kind){.name = primitive});
    const char *sets = strstr(primitive, "_P");
    double values = series * length, repeats = sets ? strtod(sets + 2, NULL) : 1;
    return (point){
        {signature, 1},
        {4 * values, (sets ? 30 : 10) * values * repeats, sets ? series * repeats : values, 1}};
}

static int read_points(const char *path, point *points) {
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);
    int count = 0;
    for (char line[256]; count < MOST_POINTS && fgets(line, sizeof line, file);) {
        char *rest = line, *primitive = strsep(&rest, "\t");
        double series = rest ? strtod(rest, &rest) : 0;
        if (!rest || series == 0) continue;
        point *next = &points[count++];
        *next = point_of(primitive, series, strtod(rest, &rest));
        for (int lane = 0; lane < LANES; lane++) next->seconds[lane] = 1e-3 * strtod(rest, &rest);
        snprintf(next->verdict, sizeof next->verdict, "%.3s", rest + strspn(rest, "\t"));
    }
    fclose(file);
    return count;
}

static int imagine_points(point *points) {
    const imagined_machine *which = &imagined_machines[UNIFIED];
    int count = 0;
    for (int heavy = 0; heavy < 2; heavy++) {
        for (int size = 0; size < 30; size++) {
            point *next = &points[count++];
            *next = point_of(heavy ? "heavy" : "light", pow(10, size % 5),
                             390 * pow(3, floor(size / 5.0)));
            task actual = {.kind = &map_task, .work = next->cost};
            actual.work.operations *= heavy ? 30 : 1;
            next->seconds[ONE_THREAD] = true_time(which, HOST, &actual, 1);
            next->seconds[ALL_THREADS] = true_time(which, HOST, &actual, which->cores);
            double gpu = next->seconds[GPU] = true_time(which, 1, &actual, 0),
                   cpu = fmin(next->seconds[ONE_THREAD], next->seconds[ALL_THREADS]);
            snprintf(next->verdict, sizeof next->verdict,
                     gpu * TIE < cpu   ? "GPU"
                     : cpu * TIE < gpu ? "CPU"
                                       : "tie");
        }
    }
    return count;
}

static int verdict_of(machine *owner, const point *asked) {
    decision choice = {.estimate_count = 2,
                       .estimates = {{true, true, .run = INFINITY}, {true, true, .run = INFINITY}}};
    for (int lane = 0; lane < LANES; lane++) {
        int index = lane == GPU;
        task_identity identity = {asked->identity.signature, asked->identity.kind,
                                  lane == ONE_THREAD};
        estimate *each = &choice.estimates[index];
        each->run = fmin(each->run, experience_predict(machine_experience(owner, index),
                                                       memory_device(&owner->memory, index),
                                                       identity, &asked->cost, &each->timed));
    }
    placement_decide(&choice);
    return choice.device;
}

TEST_EACH(simulation, half_of_a_table_predicts_the_other_half, 2) {
    static point points[MOST_POINTS];
    const char *path = getenv("KILN_TEST_CROSSOVER");
    int count = path ? read_points(path, points) : imagine_points(points), asked = 0, right = 0;
    kiln_context *context = open_imagined(&imagined_machines[UNIFIED]);
    machine *owner = &context->machine;
    /* As calibration would find it: the shortest call. */
    double *latency = &memory_device(&owner->memory, 1)->model.launch_latency;
    *latency = INFINITY;
    for (int i = _i; i < count; i += 2) *latency = fmin(*latency, points[i].seconds[GPU]);
    for (int i = _i; i < count; i += 2) {
        for (int lane = 0; lane < LANES; lane++) {
            task_identity identity = {points[i].identity.signature, points[i].identity.kind,
                                      lane == ONE_THREAD};
            experience_add(machine_experience(owner, lane == GPU),
                           memory_device(&owner->memory, lane == GPU), identity, &points[i].cost,
                           points[i].seconds[lane]);
        }
    }
    for (int i = 1 - _i; i < count; i += 2) {
        if (!strcmp(points[i].verdict, "tie")) continue;
        asked++;
        bool agrees = (verdict_of(owner, &points[i]) == HOST) == !strcmp(points[i].verdict, "CPU");
        right += agrees;
        if (!agrees && getenv("KILN_TEST_FIGURES"))
            printf("simulated: row %d, %s, is missed\n", i + 1, points[i].verdict);
    }
    if (getenv("KILN_TEST_FIGURES"))
        printf("simulated: %d of %d verdicts, from the %s rows\n", right, asked,
               _i ? "even" : "odd");
    fflush(stdout);
    ck_assert_msg(asked > 0 && right >= 0.9 * asked, "%d of %d verdicts", right, asked);
    kiln_close(context);
}
