/* Chooses a device from estimates alone, so that it can be tested on any imagined machine. */
#ifndef HOST_SCHEDULE_PLACEMENT_H
#define HOST_SCHEDULE_PLACEMENT_H

#include "src/core/device.h"

/* Seconds for one task on one device. A transfer serves later tasks too, so the time already lost
 * by not making it pays for it; `unpaid` is the part that is still owed. */
typedef struct estimate {
    bool able, built;
    bool timed;   /* `run` rests on measurements of this very work */
    bool streams; /* it has no room to keep the inputs */
    double run;
    double transfer, unpaid;
    double reading; /* the part of `later` that is the caller's */
    double later;   /* what leaving the result there will cost its readers, over the best place */
} estimate;

static inline double estimate_total(const estimate *e) { return e->run + e->unpaid + e->later; }

typedef enum placement_reason {
    REASON_PINNED,
    REASON_SMALL,
    REASON_NO_DRIVER_YET,
    REASON_ONLY_CHOICE,
    REASON_FASTEST,
    REASON_NOT_WORTH_MOVING,
    REASON_NOT_BUILT,
    REASON_READERS,
    REASON_EARNED,
    REASON_TRIAL,
    REASON_FALLBACK,
    REASON_HOST_STEP,
    REASON_ROUTED
} placement_reason;

typedef struct decision {
    int device;
    placement_reason reason;
    const implementation *method;
    int workers;                       /* on the host; 0 leaves them to the implementation */
    double one_thread_time, team_time; /* if `workers` was chosen by them */
    int ideal;                         /* the best device if the data were there */
    int estimate_count;
    estimate estimates[MAX_DEVICES];
} decision;

/* Fills in the choice from the estimates, of which the host's must be able and built. */
void placement_decide(decision *choice);

/* One line, with the reason and the estimates. Device i > 0 is called opencl:(i - 1). */
void placement_explain(const decision *choice, char *text, size_t bytes);

#endif
