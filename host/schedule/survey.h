/* Plans a whole pending graph: finds what each place for a task's result would cost the rest. */
#ifndef HOST_SCHEDULE_SURVEY_H
#define HOST_SCHEDULE_SURVEY_H

#include "host/schedule/machine.h"

enum { NO_READER = -1, CALLER_READS = -2 };

/* A task that the graph is expected to become. Its reader comes before it in the list. */
typedef struct surveyed_task {
    const task_kind *kind;
    work work;
    int reader;
    size_t result_bytes;
    double costs[MAX_DEVICES]; /* starts as the transfers of its stored inputs */
    float *later;              /* is filled in, for each device */
} surveyed_task;

/* Adds the transfer of a stored input. */
void survey_input(const machine *self, surveyed_task *reader, const storage *array);

void survey_solve(machine *self, surveyed_task *tasks, int count);

#endif
