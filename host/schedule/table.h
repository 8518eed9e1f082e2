/* A fixed table of entries by 64-bit key, which forgets the least recently used. */
#ifndef HOST_SCHEDULE_TABLE_H
#define HOST_SCHEDULE_TABLE_H

#include "src/core/common.h"
#include <string.h>

/* The first member of each entry. A zeroed table is empty. */
typedef struct table_slot {
    uint64_t key, last_use;
} table_slot;

/* With eight ways, a table that is half full hardly ever loses an entry. */
enum { TABLE_WAYS = 8 };

static inline uint64_t mix_key(uint64_t key, uint64_t other) {
    key = (key ^ other) * 0x9e3779b97f4a7c15U;
    return (key ^ key >> 29) | 1;
}

/* The entry with this key, or else the one that would make way for it. Keys come from mix_key. */
static inline table_slot *table_search(void *entries, size_t entry_bytes, size_t count,
                                       uint64_t key) {
    char *first = (char *)entries + (key >> 32) % (count / TABLE_WAYS) * TABLE_WAYS * entry_bytes;
    table_slot *found = (table_slot *)first;
    for (int way = 1; way < TABLE_WAYS && found->key != key; way++) {
        table_slot *next = (table_slot *)(first + way * entry_bytes);
        if (next->key == key || next->last_use < found->last_use) found = next;
    }
    return found;
}

static inline void *table_peek(void *entries, size_t entry_bytes, size_t count, uint64_t key) {
    table_slot *found = table_search(entries, entry_bytes, count, key);
    return found->key == key ? found : NULL;
}

/* A missing entry is added, zeroed. */
static inline void *table_take(void *entries, size_t entry_bytes, size_t count, uint64_t key,
                               uint64_t now) {
    table_slot *found = table_search(entries, entry_bytes, count, key);
    if (found->key != key) memset(found, 0, entry_bytes);
    *found = (table_slot){key, now};
    return found;
}

#define TABLE_PEEK(table, key) table_peek(table, sizeof *(table), COUNT_OF(table), key)
#define TABLE_TAKE(table, key, now) table_take(table, sizeof *(table), COUNT_OF(table), key, now)

#endif
