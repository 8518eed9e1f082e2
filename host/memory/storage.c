#include "host/memory/storage.h"

#include "src/core/trace.h"
#include <math.h>
#include <string.h>

#define ON(index) (1U << (index))
#define MEASURABLE_BYTES ((size_t)MIB)

static void drop_replica(memory_system *system, storage *self, int index) {
    device *holder = memory_device(system, index);
    if (self->pooled & ON(index)) memory_give(system, index, self->replicas[index].block);
    if ((self->shared | self->lent) & ON(index))
        holder->methods->release(holder, self->replicas[index].buffer, self->bytes);
    if (index == HOST) self->host = NULL;
    self->valid &= ~ON(index);
    self->pooled &= ~ON(index);
    self->shared &= ~ON(index);
    self->lent &= ~ON(index);
}

/* The host goes last, because shared buffers lie in its block. */
static void keep_only(memory_system *system, storage *self, uint32_t kept) {
    for (uint32_t others = (self->valid | self->pooled | self->shared) & ~kept; others;) {
        int index = 31 - __builtin_clz(others);
        drop_replica(system, self, index);
        others &= ~ON(index);
    }
}

static kiln_status evict_one(memory_system *system, int index) {
    FOR_EACH_LINK (link, &system->on_devices) {
        storage *victim = CONTAINER_OF(link, storage, link);
        if (victim->pins > 0 || !(victim->pooled & ON(index))) continue;
        void *unused;
        if (victim->valid == ON(index))
            TRY(storage_acquire(system, victim, HOST, ACCESS_READ, &unused));
        drop_replica(system, victim, index);
        if (victim->pooled <= ON(HOST)) list_remove(link);
        return KILN_OK;
    }
    return KILN_ERROR_MEMORY;
}

static kiln_status poison(device *owner, const block *fresh) {
    if (owner->methods->poison) return owner->methods->poison(owner, fresh->memory, fresh->bytes);
    memset(fresh->memory, 0xff, fresh->bytes);
    return KILN_OK;
}

kiln_status memory_take(memory_system *system, int index, size_t bytes, block **result) {
    pool *source = &system->pools[index];
    kiln_status status;
    while ((status = pool_take(source, bytes, result)) != KILN_OK)
        if (index == HOST || bytes > source->owner->max_allocation_bytes ||
            evict_one(system, index) != KILN_OK)
            return status;
    kiln_counters *counters = &system->counters;
    counters->allocations++;
    counters->live_bytes += (*result)->bytes;
    if (counters->live_bytes > counters->peak_bytes) counters->peak_bytes = counters->live_bytes;
    if (system->poison && (status = poison(source->owner, *result)) != KILN_OK)
        memory_give(system, index, *result);
    return status;
}

void memory_give(memory_system *system, int index, block *unused) {
    system->counters.live_bytes -= unused->bytes;
    pool_give(&system->pools[index], unused);
}

static kiln_status add_block(memory_system *system, storage *self, int index) {
    if (self->pooled & ON(index)) return KILN_OK;
    TRY(memory_take(system, index, self->bytes, &self->replicas[index].block));
    system->counters.array_bytes += self->bytes;
    self->pooled |= ON(index);
    if (index == HOST) self->host = self->replicas[HOST].block->memory;
    return KILN_OK;
}

static bool can_share(const device *target, const storage *self) {
    return target->share_alignment != 0 && !storage_is_borrowed(self);
}

static kiln_status add_replica(memory_system *system, storage *self, int index) {
    device *target = memory_device(system, index);
    if ((self->pooled | self->shared) & ON(index)) return KILN_OK;
    if (!can_share(target, self) || self->bytes > target->max_allocation_bytes)
        return add_block(system, self, index);
    TRY(add_block(system, self, HOST));
    if ((uintptr_t)self->host % target->share_alignment != 0) return add_block(system, self, index);
    TRY(target->methods->share(target, self->host, self->bytes, &self->replicas[index].buffer));
    self->shared |= ON(index);
    return KILN_OK;
}

static void *replica_memory(const storage *self, int index) {
    if (index == HOST) return self->host;
    return (self->shared | self->lent) & ON(index) ? self->replicas[index].buffer
                                                   : self->replicas[index].block->memory;
}

/* A long transfer is a measurement of the link. */
static void note_transfer(const memory_system *system, device *peer, const char *name, size_t bytes,
                          double start) {
    double seconds = system->clock() - start - peer->model.transfer_latency,
           *rate = &peer->model.transfer_bandwidth;
    if (bytes >= MEASURABLE_BYTES && seconds > 0) {
        double ratio = (double)bytes / seconds / *rate;
        *rate *= ratio > 1 ? pow(ratio, FASTER_WEIGHT) : pow(fmax(ratio, 0.5), SLOWER_WEIGHT);
    }
    trace_span(peer, "transfer", name, start, (double)bytes);
}

kiln_status storage_download(memory_system *system, storage *self, size_t offset, size_t bytes,
                             void *target, bool *done) {
    *done = self->valid && !storage_is_on(self, HOST) && !(self->valid & self->shared);
    if (!*done) return KILN_OK;
    int index = __builtin_ctz(self->valid);
    device *source = memory_device(system, index);
    system->counters.downloaded_bytes += bytes;
    double start = system->clock();
    TRY(source->methods->download(source, replica_memory(self, index), offset, target, bytes));
    note_transfer(system, source, "download", bytes, start);
    return KILN_OK;
}

static kiln_status bring_to_host(memory_system *system, storage *self) {
    if (!self->valid) return FAIL(KILN_ERROR_DEVICE, "an input was lost when its device failed");
    TRY(add_block(system, self, HOST));
    bool downloaded;
    TRY(storage_download(system, self, 0, self->bytes, self->host, &downloaded));
    if (!downloaded) {
        int index = __builtin_ctz(self->valid & self->shared);
        device *source = memory_device(system, index);
        TRY(source->methods->publish(source, self->replicas[index].buffer, self->bytes));
    }
    self->valid |= ON(HOST);
    return KILN_OK;
}

static kiln_status bring(memory_system *system, storage *self, int index) {
    if (index == self->past.credited_device) self->past.credit = 0;
    if (!storage_is_on(self, HOST)) TRY(bring_to_host(system, self));
    if (index == HOST) return KILN_OK;
    TRY(add_replica(system, self, index));
    if (!(self->shared & ON(index))) {
        device *target = memory_device(system, index);
        system->counters.uploaded_bytes += self->bytes;
        double start = system->clock();
        TRY(target->methods->upload(target, replica_memory(self, index), self->host, self->bytes));
        note_transfer(system, target, "upload", self->bytes, start);
    }
    self->valid |= ON(index);
    return KILN_OK;
}

kiln_status storage_acquire(memory_system *system, storage *self, int index, access_mode mode,
                            void **memory) {
    if (mode == ACCESS_OVERWRITE)
        TRY(add_replica(system, self, index));
    else if (!storage_is_on(self, index))
        TRY(bring(system, self, index));
    if (mode != ACCESS_READ) {
        keep_only(system, self, ON(index) | (self->shared & ON(index) ? ON(HOST) : 0));
        self->valid = ON(index);
    }
    if (index != HOST) {
        list_remove(&self->link);
        list_append(&system->on_devices, &self->link);
    }
    *memory = replica_memory(self, index);
    return KILN_OK;
}

static double crossing_time(const device *peer, size_t bytes, bool shared) {
    return peer->model.transfer_latency +
           (shared ? 0 : (double)bytes / peer->model.transfer_bandwidth);
}

double memory_crossing_time(const memory_system *system, size_t bytes, int from, int to) {
    if (from == to) return 0;
    const device *source = memory_device(system, from), *target = memory_device(system, to);
    return (from == HOST ? 0 : crossing_time(source, bytes, source->share_alignment)) +
           (to == HOST ? 0 : crossing_time(target, bytes, target->share_alignment));
}

double memory_eviction_time(const memory_system *system, int index, size_t bytes,
                            uint64_t idle_since, bool *wanted_back) {
    const pool *target = &system->pools[index];
    size_t room = target->owner->memory_bytes - target->live_bytes;
    double seconds = 0;
    FOR_EACH_LINK (link, &system->on_devices) {
        const storage *victim = CONTAINER_OF(link, storage, link);
        if (room >= bytes) break;
        if (victim->pins > 0 || !(victim->pooled & ON(index))) continue;
        room += victim->bytes;
        *wanted_back |= victim->past.last_use > idle_since;
        seconds +=
            crossing_time(target->owner, victim->valid == ON(index) ? victim->bytes : 0, false);
    }
    return room >= bytes ? seconds : INFINITY;
}

double storage_transfer_time(const memory_system *system, const storage *self, int index) {
    if (storage_is_on(self, index) || !self->valid) return 0;
    const device *source = memory_device(system, __builtin_ctz(self->valid)),
                 *target = memory_device(system, index);
    double down = storage_is_on(self, HOST)
                      ? 0
                      : crossing_time(source, self->bytes, self->valid & self->shared);
    return down + (index == HOST ? 0 : crossing_time(target, self->bytes, can_share(target, self)));
}

void storage_demote(memory_system *system, storage *self) {
    list_remove(&self->link);
    list_append(system->on_devices.next, &self->link);
}

kiln_status storage_detach(memory_system *system, storage *self) {
    if (self->lent) {
        if (!storage_is_on(self, HOST)) TRY(bring_to_host(system, self));
        drop_replica(system, self, __builtin_ctz(self->lent));
    }
    if (!storage_is_borrowed(self)) return KILN_OK;
    const void *borrowed = self->host;
    TRY(add_block(system, self, HOST));
    memcpy(self->host, borrowed, self->bytes);
    return KILN_OK;
}

void storage_move(storage *target, storage *source) {
    list_remove(&target->link);
    *target = *source;
    list_init(&target->link);
    if (!list_is_empty(&source->link)) list_append(&source->link, &target->link);
    list_remove(&source->link);
    storage_init(source, source->bytes);
}

void storage_clear(memory_system *system, storage *self) {
    keep_only(system, self, 0);
    list_remove(&self->link);
}
