/* The bytes of an array, and which devices hold them. The caller serialises access. */
#ifndef HOST_MEMORY_STORAGE_H
#define HOST_MEMORY_STORAGE_H

#include "host/memory/pool.h"
#include "src/core/list.h"

/* What placement remembers of an array. Moments are values of memory_system.now, or 0 for never. */
typedef struct provenance {
    uint64_t maker; /* the key of its task's habit, or 0 */
    uint64_t made_at, last_use;
    double credit; /* the share of a transfer to this device that staying put has already cost */
    int credited_device;
} provenance;

/* Each mask has a bit for each device. A device's replica is a pooled block, or a buffer that it
 * shares with the host's block, or one that the caller has lent. The host's may also be the
 * caller's. */
typedef struct storage {
    size_t bytes;
    void *host;
    uint32_t valid, pooled, shared, lent;
    int plan_buffer; /* its number in the plan that is being recorded, if there is one */
    int pins;        /* running tasks that use it */
    provenance past;
    list_link link;
    union {
        block *block;
        void *buffer;
    } replicas[MAX_DEVICES];
} storage;

/* The memory of all of a context's devices. */
typedef struct memory_system {
    int device_count;
    bool poison;
    double (*clock)(void);
    uint64_t now; /* counts placements */
    kiln_counters counters;
    list_link on_devices; /* storage that could be evicted, least recently used first */
    pool pools[MAX_DEVICES];
} memory_system;

typedef enum access_mode { ACCESS_READ, ACCESS_OVERWRITE, ACCESS_MODIFY } access_mode;

static inline device *memory_device(const memory_system *system, int index) {
    return system->pools[index].owner;
}

/* When the device is full: trims its pool, then evicts what no task is using. */
kiln_status memory_take(memory_system *system, int index, size_t bytes, block **result);
void memory_give(memory_system *system, int index, block *unused);

static inline void storage_init(storage *self, size_t bytes) {
    self->bytes = bytes;
    self->host = NULL;
    self->valid = self->pooled = self->shared = self->lent = 0;
    self->pins = 0;
    self->past = (provenance){0};
    list_init(&self->link);
}

static inline bool storage_is_on(const storage *self, int index) {
    return self->valid >> index & 1U;
}
static inline bool storage_is_borrowed(const storage *self) {
    return self->host && !(self->pooled & 1U << HOST);
}

static inline bool storage_is_callers(const storage *self) {
    return storage_is_borrowed(self) || self->lent;
}

/* Takes over one reference to the buffer. */
static inline void storage_wrap(storage *self, int index, void *buffer) {
    self->replicas[index].buffer = buffer;
    self->valid = self->lent = 1U << index;
}

static inline void storage_borrow(storage *self, const void *data) {
    self->host = (void *)data;
    self->valid = 1U << HOST;
}

/* Makes the storage usable on a device, with every transfer that this takes. */
kiln_status storage_acquire(memory_system *system, storage *self, int index, access_mode mode,
                            void **memory);

/* Copies part of it from a discrete device, with no stop in a host replica. Sets `done` if so. */
kiln_status storage_download(memory_system *system, storage *self, size_t offset, size_t bytes,
                             void *target, bool *done);

/* Seconds that storage_acquire would spend on transfers for a read. */
double storage_transfer_time(const memory_system *system, const storage *self, int index);

/* The same, for an array that is yet to be made. */
double memory_crossing_time(const memory_system *system, size_t bytes, int from, int to);

/* Seconds to make room on a device, or infinity. Victims that were used after `idle_since` set
 * `wanted_back`. */
double memory_eviction_time(const memory_system *system, int index, size_t bytes,
                            uint64_t idle_since, bool *wanted_back);

/* Makes it the first to be evicted. */
void storage_demote(memory_system *system, storage *self);

/* Replaces the caller's memory with a copy. */
kiln_status storage_detach(memory_system *system, storage *self);

/* Gives the contents to `target`, which has none. */
void storage_move(storage *target, storage *source);

/* Frees every replica. */
void storage_clear(memory_system *system, storage *self);

#endif
