/* Keeps one device's freed blocks for reuse, up to a bound. The caller serialises access. */
#ifndef HOST_MEMORY_POOL_H
#define HOST_MEMORY_POOL_H

#include "src/core/device.h"

/* Eight sizes for each doubling, so a block wastes at most an eighth of what was asked for. */
enum { CLASS_STEP_BITS = 3, CLASS_COUNT = 64 << CLASS_STEP_BITS };

typedef struct block {
    void *memory;
    size_t bytes;
    int size_class;
    struct block *next;
} block;

typedef struct pool {
    device *owner;
    size_t live_bytes, idle_bytes;
    block *idle[CLASS_COUNT];
} pool;

/* Trims itself before it reports that the device is full. */
kiln_status pool_take(pool *self, size_t bytes, block **result);
void pool_give(pool *self, block *unused);

/* Releases idle blocks, largest first, until at most `bytes` are idle. */
void pool_trim(pool *self, size_t bytes);

#endif
