/* Dynamic programming over the tree in which each task has only its first reader. Upwards, a task's
 * costs become those of all that it needs, for each device that it might run on. Downwards, `later`
 * becomes the cost of everything else. On a tree, tasks that each minimise their own cost plus
 * `later` minimise the total. */
#include "host/schedule/survey.h"

#include "host/schedule/place.h"
#include <math.h>

void survey_input(const machine *self, surveyed_task *reader, const storage *array) {
    reader->work.bytes +=
        reader->kind == &map_task || reader->kind == &fold_task ? (double)array->bytes : 0;
    for (int i = 0; i < self->memory.device_count; i++)
        reader->costs[i] += storage_transfer_time(&self->memory, array, i) * unpaid_share(array, i);
}

static double run_time(machine *self, int index, const surveyed_task *each) {
    uint64_t kind = kind_signature(each->kind);
    if (index != HOST &&
        (!(self->candidates >> index & 1U) || kind_state(self, index, kind)->declined ||
         (each->work.fp64 && !memory_device(&self->memory, index)->has_fp64)))
        return INFINITY;
    return machine_predict(self, index, (task_identity){kind, kind}, &each->work);
}

/* The least cost of having a task's result on a device. */
static double delivered_cost(const machine *self, const surveyed_task *each, int index) {
    double least = INFINITY;
    for (int from = 0; from < self->memory.device_count; from++)
        least =
            fmin(least, each->costs[from] +
                            memory_crossing_time(&self->memory, each->result_bytes, from, index));
    return least;
}

static void find_later(const machine *self, const surveyed_task *tasks, const surveyed_task *each) {
    int count = self->memory.device_count;
    double others[MAX_DEVICES];
    for (int to = 0; to < count; to++)
        others[to] = each->reader >= 0
                         ? tasks[each->reader].costs[to] + tasks[each->reader].later[to] -
                               delivered_cost(self, each, to)
                     : each->reader == NO_READER || to == HOST ? 0
                                                               : INFINITY;
    for (int from = 0; from < count; from++) {
        double least = INFINITY;
        for (int to = 0; to < count; to++)
            least = fmin(least, others[to] + memory_crossing_time(&self->memory, each->result_bytes,
                                                                  from, to));
        each->later[from] = (float)least;
    }
}

void survey_solve(machine *self, surveyed_task *tasks, int count) {
    for (surveyed_task *each = tasks + count - 1; each >= tasks; each--) {
        for (int i = 0; i < self->memory.device_count; i++)
            each->costs[i] += run_time(self, i, each);
        for (int i = 0; each->reader >= 0 && i < self->memory.device_count; i++)
            tasks[each->reader].costs[i] += delivered_cost(self, each, i);
    }
    for (int i = 0; i < count; i++) find_later(self, tasks, &tasks[i]);
}
