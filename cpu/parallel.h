/* The one place where the CPU backend starts threads. */
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include "cpu/device.h"

/* To leave between workers' scratch. Zen 3's prefetcher runs far ahead, and takes lines from
 * another core. */
enum { WORKER_GAP = 64 * KIB };

/* Does items [begin, end). No two calls in progress have the same `worker`. */
typedef void (*range_function)(void *context, int64_t begin, int64_t end, int worker);

/* How many threads the work repays: from 1 to the context's number. */
int parallel_workers(const cpu_device *cpu, const work *cost);

/* Covers [0, count) with ranges, on at most `workers` threads, and fences streaming stores. How the
 * range is cut, and which worker gets a piece, varies from run to run. It runs on the calling
 * thread alone when nested, when another caller holds the cores, and in a forked child. */
void parallel_for(int workers, int64_t count, range_function body, void *context);

/* For a library with its own threads: the number that it may use, from 1 to `workers`. */
int parallel_claim(int workers);
void parallel_release(int claimed);

#endif
