#include "host/schedule/placement.h"

#include <math.h>
#include <stdio.h>

static double by_itself(const estimate *e) { return e->run; }
static double with_data_there(const estimate *e) {
    return e->run + e->later + (e->streams ? e->transfer : 0);
}
static double ignoring_readers(const estimate *e) {
    return e->built ? e->run + e->unpaid : INFINITY;
}
static double in_full(const estimate *e) {
    return e->built ? e->run + e->transfer + e->later : INFINITY;
}
static double at_once(const estimate *e) { return e->built ? estimate_total(e) : INFINITY; }

static int cheapest(const decision *choice, double (*price)(const estimate *)) {
    int best = HOST;
    for (int i = 1; i < choice->estimate_count; i++)
        if (choice->estimates[i].able &&
            price(&choice->estimates[i]) < price(&choice->estimates[best]))
            best = i;
    return best;
}

static placement_reason reason_for(const decision *choice) {
    int able_count = 0, chosen = choice->device;
    for (int i = 0; i < choice->estimate_count; i++) able_count += choice->estimates[i].able;
    if (able_count == 1) return REASON_ONLY_CHOICE;
    if (chosen != cheapest(choice, estimate_total)) return REASON_NOT_BUILT;
    if (chosen != cheapest(choice, in_full)) return REASON_EARNED;
    if (chosen == cheapest(choice, by_itself)) return REASON_FASTEST;
    return chosen == cheapest(choice, ignoring_readers) ? REASON_NOT_WORTH_MOVING : REASON_READERS;
}

void placement_decide(decision *choice) {
    choice->device = cheapest(choice, at_once);
    choice->ideal = cheapest(choice, with_data_there);
    choice->reason = reason_for(choice);
}

static const char *const reasons[] = {
    [REASON_PINNED] = "the work is pinned there",
    [REASON_SMALL] = "the work is shorter than a device's launch",
    [REASON_NO_DRIVER_YET] =
        "the work so far would not repay starting a driver, or one is starting",
    [REASON_ONLY_CHOICE] = "no other device can take it",
    [REASON_FASTEST] = "it is the fastest",
    [REASON_NOT_WORTH_MOVING] = "a faster device would first need the data",
    [REASON_NOT_BUILT] = "a faster device has not built its kernel yet",
    [REASON_READERS] = "what reads the result is better off there",
    [REASON_EARNED] = "repeated use has paid for the transfer",
    [REASON_TRIAL] = "another number of threads is being timed",
    [REASON_FALLBACK] = "the chosen device failed",
    [REASON_HOST_STEP] = "it is a host step",
    [REASON_ROUTED] = "its op is among the CPU ops",
};

static void print_device(FILE *out, int index) {
    if (index == HOST)
        fputs("cpu", out);
    else
        fprintf(out, "opencl:%d", index - 1);
}

/* Whole microseconds, so that no locale's decimal mark gets in. */
static double microseconds(double seconds) { return ceil(seconds * 1e6); }

void placement_explain(const decision *choice, char *text, size_t bytes) {
    text[0] = text[bytes - 1] = '\0';
    FILE *out = fmemopen(text, bytes - 1, "w");
    if (!out) return;
    fprintf(out, "%s (%s) on ", choice->method->kind->name, choice->method->name);
    print_device(out, choice->device);
    fprintf(out, ": %s", reasons[choice->reason]);
    for (int i = 0; i < choice->estimate_count; i++) {
        const estimate *e = &choice->estimates[i];
        if (!e->able) continue;
        fputs("; ", out);
        print_device(out, i);
        fprintf(out, " %.0f us %s + %.0f transfer (%.0f unpaid) + %.0f later%s",
                microseconds(e->run), e->timed ? "timed" : "modelled", microseconds(e->transfer),
                microseconds(e->unpaid), microseconds(e->later), e->built ? "" : ", not built");
    }
    if (choice->device == HOST && choice->workers > 0)
        fprintf(out, "; threads: %d (one %.0f us, several %.0f us)", choice->workers,
                microseconds(choice->one_thread_time), microseconds(choice->team_time));
    fclose(out);
}
