/* Threads and drivers do not survive fork(), so backends ask whether they are in a child. */
#ifndef SRC_CORE_PROCESS_H
#define SRC_CORE_PROCESS_H

#include "src/core/list.h"
#include <pthread.h>

/* A mutex that is held across fork(), so that a child never inherits it locked. */
typedef struct fork_safe_lock {
    pthread_mutex_t mutex;
    list_link link;
} fork_safe_lock;

void fork_safe_lock_init(fork_safe_lock *lock);
void fork_safe_lock_destroy(fork_safe_lock *lock);

/* True in a child that was forked after a context had been opened. */
bool process_is_forked(void);

#endif
