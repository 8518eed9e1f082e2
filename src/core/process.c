#include "src/core/process.h"

#include "src/core/common.h"
#include <pthread.h>
#include <time.h>

/* The spin outlasts an ordinary API call; the pause is about the shortest that Linux sleeps. */
enum { SPINS = 2000, PAUSE_NANOSECONDS = 50000 };

static pthread_once_t handlers_installed = PTHREAD_ONCE_INIT;
static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static list_link registry = {&registry, &registry};
static int generation;

void process_pause(void) { nanosleep(&(struct timespec){0, PAUSE_NANOSECONDS}, NULL); }

void lock_wait(fork_safe_lock *lock) {
    for (;; process_pause())
        for (int spin = 0; spin < SPINS; spin++)
            if (!atomic_load_explicit(&lock->held, memory_order_relaxed) && lock_try(lock)) return;
}

static void release_before(const list_link *end) {
    for (list_link *link = registry.next; link != end; link = link->next)
        lock_release(CONTAINER_OF(link, fork_safe_lock, link));
    pthread_mutex_unlock(&registry_mutex);
}

/* Other threads may nest the locks in any order, so this takes all of them or none. */
static void take_all(void) {
    for (;; process_pause()) {
        pthread_mutex_lock(&registry_mutex);
        list_link *link = registry.next;
        while (link != &registry && lock_try(CONTAINER_OF(link, fork_safe_lock, link)))
            link = link->next;
        if (link == &registry) return;
        release_before(link);
    }
}

static void release_all(void) { release_before(&registry); }

static void enter_child(void) {
    generation++;
    release_all();
}

static void install_handlers(void) { pthread_atfork(take_all, release_all, enter_child); }

void fork_safe_lock_init(fork_safe_lock *lock) {
    pthread_once(&handlers_installed, install_handlers);
    atomic_init(&lock->held, false);
    pthread_mutex_lock(&registry_mutex);
    list_append(&registry, &lock->link);
    pthread_mutex_unlock(&registry_mutex);
}

void fork_safe_lock_destroy(fork_safe_lock *lock) {
    pthread_mutex_lock(&registry_mutex);
    list_remove(&lock->link);
    pthread_mutex_unlock(&registry_mutex);
}

int process_generation(void) { return generation; }
