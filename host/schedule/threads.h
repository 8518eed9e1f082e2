/* Choosing between one thread of the host and several, by their times. */
#ifndef HOST_SCHEDULE_THREADS_H
#define HOST_SCHEDULE_THREADS_H

#include "host/schedule/machine.h"

/* Sets the decision's threads and the host's estimate, and says whether the job is to be timed. */
void threads_choose(machine *self, habit *past, job *request, decision *choice);

#endif
