#include "cpu/parallel.h"

#include "src/core/process.h"
#include <omp.h>
#include <sched.h>

/* Each worker starts on its own region, where its cache may still hold the last op's data, and then
 * helps with the others', so one that is held up delays the rest very little. */
enum { RANGES_PER_WORKER = 16, MOST_REGIONS = 64 };

typedef struct region {
    _Alignas(64) atomic_int_fast64_t next;
    int64_t end;
} region;

static atomic_flag cores_taken = ATOMIC_FLAG_INIT;

int parallel_workers(const cpu_device *cpu, const work *cost) {
    if (work_is_brief(cost)) return 1;
    if (cost->workers > 0) return cost->workers;
    double repaid = device_run_time(&cpu->one_core, cost) / SECONDS_PER_WORKER;
    return repaid < 2 ? 1 : repaid < cpu->threads ? (int)repaid : cpu->threads;
}

int parallel_claim(int workers) {
    return workers > 1 && !process_is_forked() && !omp_in_parallel() &&
                   !atomic_flag_test_and_set(&cores_taken)
               ? workers
               : 1;
}

void parallel_release(int claimed) {
    if (claimed > 1) atomic_flag_clear(&cores_taken);
}

static void fence_streaming_stores(void) {
#ifdef __x86_64__
    __builtin_ia32_sfence();
#endif
}

/* Under load, Linux can leave a worker on the caller's core. Each then spins through a whole time
 * slice waiting for the other, in every task, so the worker moves itself and is free again. */
static void leave_core(int core, int workers) {
    cpu_set_t allowed, others;
    if (core < 0 || sched_getcpu() != core || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) < workers)
        return;
    others = allowed;
    CPU_CLR(core, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void parallel_for(int workers, int64_t count, range_function body, void *context) {
    workers = parallel_claim((int)min64(workers, count));
    if (workers == 1) {
        if (count > 0) body(context, 0, count, 0);
        fence_streaming_stores();
        return;
    }
    int64_t grain = divide_up(count, (int64_t)workers * RANGES_PER_WORKER);
    int region_count = (int)min64(workers, MOST_REGIONS);
    region regions[MOST_REGIONS];
    for (int i = 0; i < region_count; i++) {
        atomic_init(&regions[i].next, count * i / region_count);
        regions[i].end = count * (i + 1) / region_count;
    }
    int callers_core = sched_getcpu();
#pragma omp parallel num_threads(workers)
    {
        int worker = omp_get_thread_num();
        if (worker > 0) leave_core(callers_core, workers);
        for (int i = 0; i < region_count; i++) {
            region *part = &regions[(worker + i) % region_count];
            for (int64_t begin; (begin = atomic_fetch_add(&part->next, grain)) < part->end;)
                body(context, begin, min64(begin + grain, part->end), worker);
        }
        fence_streaming_stores();
    }
    parallel_release(workers);
}
