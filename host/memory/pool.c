#include "host/memory/pool.h"

#include <stdlib.h>

enum {
    SMALLEST_BLOCK = 128,
    /* A request may use an idle block this many classes up, at most half as large again. */
    CLASS_REACH = 4,
    /* Room for the outputs of a few large ops, while most of the device is left to others. */
    IDLE_SHARE = 8
};
#define MOST_IDLE_BYTES (4096 * MIB)

static int size_class(size_t bytes, size_t *rounded) {
    size_t last = (size_t)max64((int64_t)bytes, SMALLEST_BLOCK) - 1;
    int shift = 63 - __builtin_clzll(last) - CLASS_STEP_BITS;
    *rounded = ((last >> shift) + 1) << shift;
    return (shift << CLASS_STEP_BITS) + (int)(last >> shift);
}

static block *pop(pool *self, int index) {
    block *first = self->idle[index];
    self->idle[index] = first->next;
    self->idle_bytes -= first->bytes;
    return first;
}

static void destroy(pool *self, block *unused) {
    self->owner->methods->release(self->owner, unused->memory, unused->bytes);
    free(unused);
}

void pool_trim(pool *self, size_t bytes) {
    for (int index = CLASS_COUNT - 1; index >= 0 && self->idle_bytes > bytes; index--)
        while (self->idle[index] && self->idle_bytes > bytes) destroy(self, pop(self, index));
}

static kiln_status allocate(pool *self, size_t bytes, void **memory) {
    device *owner = self->owner;
    if (bytes > owner->memory_bytes - self->live_bytes)
        return FAIL(KILN_ERROR_MEMORY, "%s has no room for %zu more bytes: %zu of %zu are in use",
                    owner->selector, bytes, self->live_bytes, owner->memory_bytes);
    pool_trim(self, owner->memory_bytes - self->live_bytes - bytes);
    kiln_status status = owner->methods->allocate(owner, bytes, memory);
    if (status == KILN_OK || self->idle_bytes == 0) return status;
    pool_trim(self, 0);
    return owner->methods->allocate(owner, bytes, memory);
}

static kiln_status create(pool *self, size_t bytes, int index, block **result) {
    block *fresh = malloc(sizeof *fresh);
    if (!fresh) return OUT_OF_MEMORY();
    *fresh = (block){.bytes = bytes, .size_class = index};
    kiln_status status = allocate(self, bytes, &fresh->memory);
    if (status == KILN_OK)
        *result = fresh;
    else
        free(fresh);
    return status;
}

kiln_status pool_take(pool *self, size_t bytes, block **result) {
    size_t limit = self->owner->max_allocation_bytes, rounded;
    if (bytes > limit)
        return FAIL(KILN_ERROR_MEMORY, "%s cannot allocate %zu bytes at once: its limit is %zu",
                    self->owner->selector, bytes, limit);
    int index = size_class(bytes, &rounded), found = index;
    while (found < index + CLASS_REACH && !self->idle[found]) found++;
    if (self->idle[found])
        *result = pop(self, found);
    else
        TRY(create(self, rounded < limit ? rounded : limit, index, result));
    self->live_bytes += (*result)->bytes;
    return KILN_OK;
}

void pool_give(pool *self, block *unused) {
    size_t limit = min64((int64_t)self->owner->memory_bytes / IDLE_SHARE, MOST_IDLE_BYTES);
    self->live_bytes -= unused->bytes;
    if (unused->bytes > limit) {
        destroy(self, unused);
        return;
    }
    if (self->idle_bytes > limit - unused->bytes) pool_trim(self, limit - unused->bytes);
    unused->next = self->idle[unused->size_class];
    self->idle[unused->size_class] = unused;
    self->idle_bytes += unused->bytes;
}
