/* One thread for each machine, which starts drivers and builds kernels while callers go on. It
 * exists only while it has errands. Everything here needs the machine's lock. */
#ifndef HOST_SCHEDULE_BACKGROUND_H
#define HOST_SCHEDULE_BACKGROUND_H

#include "src/core/process.h"

typedef struct machine machine;

/* The start of a block from malloc, which is freed once it has been performed. */
typedef struct errand errand;
struct errand {
    list_link link;
    /* Called with the lock. One that is `cancelled` only tidies up. */
    void (*perform)(machine *owner, errand *self, bool cancelled);
};

typedef struct background {
    list_link errands;
    int generation; /* of the process whose thread is running, plus one; or 0 */
    bool manual;    /* there is no thread: a simulation calls background_step */
    bool closing;
} background;

void background_add(machine *owner, errand *added);

/* Performs the next errand, if there is one. */
bool background_step(machine *owner);

/* Returns when no errand is left. With `closing` set, those that have not started are cancelled. */
void background_finish(machine *owner);

/* How an errand takes the lock again. If it returns false, the errand should wind up. */
bool background_relock(machine *owner);

#endif
