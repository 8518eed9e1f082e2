#include "host/opencl/fft/ledger.h"

#include <stdlib.h>

static _Thread_local ledger *current;

void ledger_open(ledger *self) {
    self->count = 0;
    current = self;
}

void ledger_close(ledger *self, bool keeps) {
    current = NULL;
    for (int i = self->count - 1; i >= 0 && !keeps; i--)
        ledger_release(self->holdings[i].kind, self->holdings[i].thing);
}

void *ledger_add(holding_kind kind, void *thing) {
    if (!current || !thing || current->count == MOST_HOLDINGS) return thing;
    current->holdings[current->count].thing = thing;
    current->holdings[current->count++].kind = kind;
    return thing;
}

cl_int ledger_release(holding_kind kind, void *thing) {
    int place = current ? current->count - 1 : -1;
    while (place >= 0 && current->holdings[place].thing != thing) place--;
    if (place >= 0) current->holdings[place] = current->holdings[--current->count];
    switch (kind) {
    case HELD_MEMORY: free(thing); break;
    case HELD_BUFFER: clReleaseMemObject(thing); break;
    case HELD_PROGRAM: clReleaseProgram(thing); break;
    case HELD_KERNEL: clReleaseKernel(thing); break;
    case HELD_QUEUE: clReleaseCommandQueue(thing); break;
    }
    return CL_SUCCESS;
}
