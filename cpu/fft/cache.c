/* A device's latest plans. One that is evicted lives until its last user has finished. */
#include "cpu/fft/plan.h"

#include "src/core/process.h"

/* The newest plan stays even if it is larger than the limit on bytes. */
enum { MOST_PLANS = 64, MOST_BYTES = 128 * MIB };

typedef struct plan_cache {
    fork_safe_lock lock;
    fft_plan *plans[MOST_PLANS]; /* the latest first, and then NULL */
} plan_cache;

static void destroy_cache(device *owner, void *state) {
    (void)owner;
    plan_cache *self = state;
    if (!lock_try(&self->lock)) return;
    for (int i = 0; i < MOST_PLANS; i++) plan_release(self->plans[i]);
}

/* fork() does not wait for this lock, since it is taken while a context's is held. So a child that
 * finds it taken does without the cache. */
static bool enter(plan_cache *self) {
    if (process_is_forked()) return lock_try(&self->lock);
    lock_take(&self->lock);
    return true;
}

static void move_to_front(plan_cache *self, int index, fft_plan *plan) {
    for (; index > 0; index--) self->plans[index] = self->plans[index - 1];
    self->plans[0] = plan;
    plan->users++;
}

static fft_plan *find(plan_cache *self, plan_key key) {
    for (int i = 0; i < MOST_PLANS && self->plans[i]; i++) {
        const plan_key *held = &self->plans[i]->key;
        if (held->length != key.length || held->precision != key.precision ||
            held->lines != key.lines || held->halved != key.halved)
            continue;
        move_to_front(self, i, self->plans[i]);
        return self->plans[0];
    }
    return NULL;
}

static void insert(plan_cache *self, fft_plan *plan) {
    plan_release(self->plans[MOST_PLANS - 1]);
    move_to_front(self, MOST_PLANS - 1, plan);
    int64_t bytes = plan->bytes;
    for (int i = 1; i < MOST_PLANS && self->plans[i]; i++) {
        bytes += self->plans[i]->bytes;
        if (bytes <= MOST_BYTES) continue;
        plan_release(self->plans[i]);
        self->plans[i] = NULL;
    }
}

kiln_status plan_acquire(device *cpu, plan_key key, fft_plan **result) {
    static const attachment_type type = {sizeof(plan_cache), destroy_cache};
    plan_cache *self = device_attachment(cpu, &type);
    if (!self) return OUT_OF_MEMORY();
    *result = NULL;
    if (enter(self)) {
        *result = find(self, key);
        lock_release(&self->lock);
    }
    if (*result) return KILN_OK;
    *result = plan_create(fft_kernels_of(as_cpu(cpu), key.precision), key);
    if (!*result) return OUT_OF_MEMORY();
    if (enter(self)) {
        insert(self, *result);
        lock_release(&self->lock);
    }
    return KILN_OK;
}
