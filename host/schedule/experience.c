/* A prediction is the model's time, times the error that the nearest timed tasks showed. */
#include "host/schedule/experience.h"

#include "src/core/disk_cache.h"
#include <math.h>
#include <stdlib.h>

/* Tasks within this many doublings of each other share an observation. */
#define SAME_PLACE 0.5F
/* Parallelism matters less than size, as the model has already allowed for it. */
#define WIDTH_WEIGHT 0.5F
#define LARGEST_ERROR 20

static observation place_of(const work *cost) {
    return (observation){log2f((float)(1 + cost->bytes + cost->operations)),
                         log2f((float)(1 + cost->parallelism))};
}

static float distance(observation a, observation b) {
    return fabsf(a.size - b.size) + WIDTH_WEIGHT * fabsf(a.width - b.width);
}

static double modelled_time(const device *where, task_identity identity, const work *cost) {
    return device_run_time(identity.one_thread ? where->one_thread : &where->model, cost);
}

/* Weights fall with the fourth power of distance, so a task's own observation all but decides. */
static float error_near(const record *known, observation place) {
    float errors = 0, weights = 0;
    for (const observation *each = known->seen; each < known->seen + known->count; each++) {
        float away = distance(*each, place) + SAME_PLACE / 2,
              weight = 1 / (away * away * away * away);
        errors += weight * each->error;
        weights += weight;
    }
    return weights > 0 ? errors / weights : 0;
}

double experience_predict(experience *self, const device *where, task_identity identity,
                          const work *cost, bool *timed) {
    const record *known =
        self ? TABLE_PEEK(self->records, mix_key(identity.signature, identity.one_thread)) : NULL;
    *timed = false;
    for (uint32_t i = 0; known && i < known->count; i++)
        *timed |= distance(known->seen[i], place_of(cost)) <= 2 * SAME_PLACE;
    if (self && !known)
        known = TABLE_PEEK(self->records, mix_key(identity.kind, identity.one_thread));
    return modelled_time(where, identity, cost) *
           (known ? exp2f(error_near(known, place_of(cost))) : 1);
}

static void observe(record *known, observation fresh) {
    observation *nearest = known->seen;
    for (observation *each = known->seen; each < known->seen + known->count; each++)
        if (distance(*each, fresh) < distance(*nearest, fresh)) nearest = each;
    if (known->count == 0 || distance(*nearest, fresh) > SAME_PLACE) {
        *(known->count < MOST_OBSERVATIONS ? &known->seen[known->count++] : nearest) = fresh;
        return;
    }
    float change = fresh.error - nearest->error;
    nearest->error += change < 0 ? FASTER_WEIGHT * change : SLOWER_WEIGHT * fminf(change, 1);
}

void experience_add(experience *self, const device *where, task_identity identity, const work *cost,
                    double seconds) {
    observation fresh = place_of(cost);
    fresh.error = (float)log2(seconds / modelled_time(where, identity, cost));
    if (!self || !(fabsf(fresh.error) < LARGEST_ERROR)) return;
    uint64_t now = ++self->observation_count;
    observe(TABLE_TAKE(self->records, mix_key(identity.signature, identity.one_thread), now),
            fresh);
    observe(TABLE_TAKE(self->records, mix_key(identity.kind, identity.one_thread), now), fresh);
}

static XXH128_hash_t key_of(const device *owner) {
    char shape[64];
    snprintf(shape, sizeof shape, "%zu %d %d %zu", sizeof(experience), owner->kind,
             owner->compute_units, owner->share_alignment);
    return disk_cache_key(
        (const char *[]){"model", KILN_VERSION, owner->name, owner->driver, shape, NULL});
}

static bool is_rate(double rate) { return rate >= 1 && rate < 1e20; }
static bool is_amount(double amount) { return amount >= 0 && amount < 1e12; }

static bool model_is_sound(const device_model *model) {
    return is_amount(model->launch_latency) && is_rate(model->bandwidth) &&
           is_rate(model->operation_rate) && is_rate(model->fp64_operation_rate) &&
           is_amount(model->saturating_parallelism) && is_amount(model->transfer_latency) &&
           is_amount(model->build_time);
}

static bool is_sound(const experience *self, const device *owner) {
    bool sound = model_is_sound(&self->model) &&
                 (owner->one_thread ? model_is_sound(&self->one_thread)
                                    : is_rate(self->model.transfer_bandwidth));
    for (const record *known = self->records; sound && known < self->records + MOST_RECORDS;
         known++) {
        sound = known->count <= MOST_OBSERVATIONS;
        for (const observation *each = known->seen; sound && each < known->seen + known->count;
             each++)
            sound = is_amount(each->size) && is_amount(each->width) &&
                    fabsf(each->error) < LARGEST_ERROR;
    }
    return sound;
}

experience *experience_load(const char *directory, device *owner) {
    size_t bytes;
    experience *saved = (experience *)disk_cache_load(directory, key_of(owner), &bytes);
    if (!saved || bytes != sizeof *saved || !is_sound(saved, owner)) {
        free(saved);
        return calloc(1, sizeof *saved);
    }
    owner->model = saved->model;
    if (owner->one_thread) *owner->one_thread = saved->one_thread;
    return saved;
}

void experience_save(const char *directory, const device *owner, experience *self) {
    self->model = owner->model;
    if (owner->one_thread) self->one_thread = *owner->one_thread;
    disk_cache_store(directory, key_of(owner), (const unsigned char *)self, sizeof *self);
}
