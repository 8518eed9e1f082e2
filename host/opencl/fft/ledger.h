/* Records what a library takes while it plans, because it does not give all of it back when a call
 * fails. With no ledger open on the thread, nothing is recorded. */
#ifndef HOST_OPENCL_FFT_LEDGER_H
#define HOST_OPENCL_FFT_LEDGER_H

#include "host/opencl/device.h"

typedef enum holding_kind {
    HELD_MEMORY,
    HELD_BUFFER,
    HELD_PROGRAM,
    HELD_KERNEL,
    HELD_QUEUE
} holding_kind;

/* VkFFT holds a string for each of a kernel's registers, and a few dozen other things. */
enum { MOST_HOLDINGS = 1024 };

typedef struct ledger {
    int count;
    struct {
        void *thing;
        holding_kind kind;
    } holdings[MOST_HOLDINGS];
} ledger;

void ledger_open(ledger *self);

/* Unless the library `keeps` what it holds, that is released. */
void ledger_close(ledger *self, bool keeps);

/* Returns `thing`, which may be NULL. */
void *ledger_add(holding_kind kind, void *thing);

/* Always reports success, since a failed release is no reason to give up a plan. */
cl_int ledger_release(holding_kind kind, void *thing);

#endif
