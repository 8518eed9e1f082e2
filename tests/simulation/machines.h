/* Imagined machines, on which the real scheduler runs against a simulated clock. Nothing is
 * computed. */
#ifndef TESTS_SIMULATION_MACHINES_H
#define TESTS_SIMULATION_MACHINES_H

#include "src/graph/context.h"

enum { MOST_SIMULATED = 3 };

/* How a device really behaves, which the scheduler is not told. Times are in seconds. */
typedef struct truth {
    double latency; /* of a launch, or of waking the host's threads */
    double bandwidth, cache_bytes, cache_bandwidth;
    double rate, fp64_rate, lanes;
    double sort_speed; /* how well it sorts, where 1 is as the work estimate has it */
    double link_latency, link_bandwidth;
    size_t memory_bytes;
    bool unified;
} truth;

typedef struct imagined_machine {
    const char *name;
    int device_count, cores;
    truth devices[MOST_SIMULATED];
} imagined_machine;

enum { DISCRETE, UNIFIED, WEAK, TWO_GPUS, MACHINE_COUNT };
extern const imagined_machine imagined_machines[MACHINE_COUNT];

#define SIMULATED_BUILD_SECONDS 0.3

extern double simulated_now;
extern task last_simulated_task;
extern int simulated_transfers;

/* Its devices start from models that are wrong by up to a factor of three. */
kiln_context *open_imagined(const imagined_machine *which);

/* Lets the background work catch up with the clock, or with `at_once` finish. */
void simulate_background(kiln_context *context, bool at_once);

/* Without noise. On the host, `workers` 0 means the better of one and all. */
double true_time(const imagined_machine *which, int index, const task *work_item, int workers);
double true_transfer(const truth *peer, size_t bytes);

#endif
