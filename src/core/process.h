/* Threads and drivers do not survive fork(), and a lock must not be inherited while it is held. */
#ifndef SRC_CORE_PROCESS_H
#define SRC_CORE_PROCESS_H

#include "src/core/list.h"
#include <stdatomic.h>

/* Every API call takes one, so it costs one atomic operation where a mutex costs two and two calls.
 * Waiters spin briefly and then poll between short sleeps. */
typedef struct fork_safe_lock {
    atomic_bool held;
    list_link link;
} fork_safe_lock;

void fork_safe_lock_init(fork_safe_lock *lock);
void fork_safe_lock_destroy(fork_safe_lock *lock);

static inline bool lock_try(fork_safe_lock *lock) {
    return !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

void lock_wait(fork_safe_lock *lock);

static inline void lock_take(fork_safe_lock *lock) {
    if (!lock_try(lock)) lock_wait(lock);
}

static inline void lock_release(fork_safe_lock *lock) {
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

/* Sleeps for one polling interval. */
void process_pause(void);

/* How many forks lie between this process and the one that first opened a context. */
int process_generation(void);

static inline bool process_is_forked(void) { return process_generation() > 0; }

#endif
