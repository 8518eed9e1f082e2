/* What a device's measured times say about its model, kept from one process to the next. */
#ifndef HOST_SCHEDULE_EXPERIENCE_H
#define HOST_SCHEDULE_EXPERIENCE_H

#include "host/schedule/table.h"
#include "src/core/device.h"

enum { MOST_OBSERVATIONS = 12, MOST_RECORDS = 512 };

/* All three are logarithms to base 2: of the amount of work, of its parallelism, and of the
 * measured time over the model's. */
typedef struct observation {
    float size, width, error;
} observation;

typedef struct record {
    table_slot slot;
    uint32_t count;
    observation seen[MOST_OBSERVATIONS];
} record;

/* This is also the content of a model file. */
typedef struct experience {
    device_model model, one_thread;
    uint64_t observation_count;
    record records[MOST_RECORDS];
} experience;

/* Tasks are known by their signature, and before that has been timed, by their kind. */
typedef struct task_identity {
    uint64_t signature, kind;
    bool one_thread; /* of the host */
} task_identity;

/* Sets `timed` if this signature has been, at about this size. `self` may be NULL. */
double experience_predict(experience *self, const device *where, task_identity identity,
                          const work *cost, bool *timed);
void experience_add(experience *self, const device *where, task_identity identity, const work *cost,
                    double seconds);

/* What was saved for this device, driver and release, whose model then becomes the device's; or
 * else none. `directory` may be NULL. NULL when out of memory. */
experience *experience_load(const char *directory, device *owner);
void experience_save(const char *directory, const device *owner, experience *self);

#endif
