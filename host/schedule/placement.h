/* Chooses a device from estimates alone, so that it can be tested on any imagined machine. */
#ifndef HOST_SCHEDULE_PLACEMENT_H
#define HOST_SCHEDULE_PLACEMENT_H

#include "src/core/device.h"

/* Seconds for one task on one device. Transfers and builds serve later tasks too, so the time
 * already lost by not making them pays for them; `unpaid` is the part that is still owed. */
typedef struct estimate {
    bool able;
    double run;
    double transfer, unpaid_transfer;
    double build, unpaid_build;
} estimate;

typedef enum placement_reason {
    REASON_PINNED,
    REASON_SMALL,
    REASON_NO_DRIVER_YET,
    REASON_ONLY_CHOICE,
    REASON_FASTEST,
    REASON_NOT_WORTH_MOVING,
    REASON_EARNED,
    REASON_FALLBACK,
    REASON_HOST_STEP
} placement_reason;

typedef struct decision {
    int device;
    placement_reason reason;
    int missed;               /* a device that would have been faster once ready, or -1 */
    double lost_to_transfers; /* seconds lost because it lacks the data, */
    double lost_to_build;     /* and because it lacks the program */
    const implementation *method;
    int estimate_count;
    estimate estimates[MAX_DEVICES];
} decision;

/* Fills in the choice from the estimates, of which the host's must be able. */
void placement_decide(decision *choice);

/* One line, with the reason and the estimates. Device i > 0 is called opencl:(i - 1). */
void placement_explain(const decision *choice, char *text, size_t bytes);

#endif
