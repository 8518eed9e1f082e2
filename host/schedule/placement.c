#include "host/schedule/placement.h"

#include <math.h>
#include <stdio.h>

static double once_ready(const estimate *e) { return e->run; }
static double in_full(const estimate *e) { return e->run + e->transfer + e->build; }
static double still_owed(const estimate *e) {
    return e->run + e->unpaid_transfer + e->unpaid_build;
}

static int cheapest(const decision *choice, double (*price)(const estimate *)) {
    int best = HOST;
    for (int i = 1; i < choice->estimate_count; i++)
        if (choice->estimates[i].able &&
            price(&choice->estimates[i]) < price(&choice->estimates[best]))
            best = i;
    return best;
}

void placement_decide(decision *choice) {
    int able_count = 0;
    for (int i = 0; i < choice->estimate_count; i++) able_count += choice->estimates[i].able;
    int ideal = cheapest(choice, once_ready);
    choice->device = cheapest(choice, still_owed);
    choice->missed = choice->device == ideal ? -1 : ideal;
    if (able_count == 1)
        choice->reason = REASON_ONLY_CHOICE;
    else if (choice->device != cheapest(choice, in_full))
        choice->reason = REASON_EARNED;
    else
        choice->reason = choice->missed < 0 ? REASON_FASTEST : REASON_NOT_WORTH_MOVING;
    if (choice->missed < 0) return;
    const estimate *chosen = &choice->estimates[choice->device],
                   *better = &choice->estimates[ideal];
    choice->lost_to_transfers = chosen->run - better->run;
    choice->lost_to_build = fmax(0, choice->lost_to_transfers - better->unpaid_transfer);
}

static const char *const reasons[] = {
    [REASON_PINNED] = "the context is pinned there",
    [REASON_SMALL] = "the work is shorter than a device's launch",
    [REASON_NO_DRIVER_YET] = "the work so far would not repay starting a driver",
    [REASON_ONLY_CHOICE] = "no other device can take it",
    [REASON_FASTEST] = "it is the fastest",
    [REASON_NOT_WORTH_MOVING] = "a faster device would first need the data or a build",
    [REASON_EARNED] = "repeated use has paid for the transfer and the build",
    [REASON_FALLBACK] = "the chosen device failed",
    [REASON_HOST_STEP] = "it is a host step",
};

static int print_device(char *text, size_t bytes, const char *prefix, int index) {
    return index == HOST ? snprintf(text, bytes, "%scpu", prefix)
                         : snprintf(text, bytes, "%sopencl:%d", prefix, index - 1);
}

/* Whole microseconds, so that no locale's decimal mark gets in. */
void placement_explain(const decision *choice, char *text, size_t bytes) {
    size_t used =
        snprintf(text, bytes, "%s (%s) on ", choice->method->kind->name, choice->method->name);
    if (used < bytes) used += print_device(text + used, bytes - used, "", choice->device);
    if (used < bytes) used += snprintf(text + used, bytes - used, ": %s", reasons[choice->reason]);
    for (int i = 0; i < choice->estimate_count && used < bytes; i++) {
        const estimate *e = &choice->estimates[i];
        if (!e->able) continue;
        used += print_device(text + used, bytes - used, "; ", i);
        if (used < bytes)
            used += snprintf(text + used, bytes - used, " %.0f us + %.0f transfer + %.0f build",
                             ceil(e->run * 1e6), e->transfer * 1e6, e->build * 1e6);
    }
}
