#include "host/opencl/fft/library.h"

#include "host/opencl/fft/proof.h"
#include <inttypes.h>
#include <locale.h>
#include <string.h>

/* A failure may be a passing lack of memory, so the library is asked again. But one that always
 * fails at a shape can spend seconds on each attempt. */
enum { MOST_PLANS = 32, MOST_FAILURES = 3 };

typedef struct plan_cache {
    int count;
    library_plan plans[MOST_PLANS]; /* the latest first */
} plan_cache;

static void drop_plan(library_plan *self) {
    if (self->plan && opencl_driver_is_usable()) self->library->destroy(self->plan);
    self->plan = NULL;
    self->proven = false;
}

static void destroy_cache(device *owner, void *state) {
    (void)owner;
    plan_cache *self = state;
    for (int i = 0; i < self->count; i++) drop_plan(&self->plans[i]);
}

static void log_outcome(const opencl_device *owner, const library_plan *self, const char *outcome) {
    log_message(&owner->log, "%s %s %" PRId64 " x %" PRId64 " x %" PRId64 " on %s",
                self->library->name, outcome, self->problem.outer, self->problem.length,
                self->problem.inner, owner->base.selector);
}

/* Both libraries print numbers into their kernels. uselocale affects this thread alone. */
static void make_plan(opencl_device *owner, library_plan *self) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return;
    locale_t callers = uselocale(plain);
    self->plan = self->library->plan(owner, &self->problem, &self->spare_bytes);
    uselocale(callers);
    freelocale(plain);
    if (self->spare_bytes > owner->base.max_allocation_bytes) drop_plan(self);
    if (!self->plan && library_awaits_build(owner)) return;
    self->failures += !self->plan;
    log_outcome(owner, self, self->plan ? "planned" : "could not plan");
}

static bool is_plan_for(const library_plan *self, const fft_library *library,
                        const fft_problem *problem) {
    const fft_problem *own = &self->problem;
    return self->library == library && own->precision == problem->precision &&
           own->inverse == problem->inverse && own->outer == problem->outer &&
           own->length == problem->length && own->inner == problem->inner;
}

library_plan *library_find(opencl_device *owner, const fft_library *library,
                           const fft_problem *problem) {
    static const attachment_type type = {sizeof(plan_cache), destroy_cache};
    plan_cache *self = device_attachment(&owner->base, &type);
    if (!self || !library->takes(owner, problem)) return NULL;
    int index = 0;
    while (index < self->count && !is_plan_for(&self->plans[index], library, problem)) index++;
    if (index == self->count) {
        if (self->count == MOST_PLANS)
            drop_plan(&self->plans[--index]);
        else
            self->count++;
        self->plans[index] = (library_plan){library, *problem};
    }
    library_plan found = self->plans[index];
    if (!found.plan && found.failures < MOST_FAILURES) make_plan(owner, &found);
    memmove(self->plans + 1, self->plans, index * sizeof found);
    self->plans[0] = found;
    return found.plan ? self->plans : NULL;
}

bool library_run(opencl_device *owner, library_plan *self, fft_buffers buffers) {
    self->proven = self->proven || plan_proves_right(owner, self, buffers);
    const bool ran = self->proven && self->library->run(owner, self->plan, &self->problem, buffers);
    self->failures = ran ? 0 : self->failures + 1;
    if (ran) return true;
    log_outcome(owner, self, self->proven ? "could not run" : "failed its trial of");
    drop_plan(self);
    return false;
}
