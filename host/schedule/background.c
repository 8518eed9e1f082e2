#include "host/schedule/machine.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

/* In pauses: about a second. */
enum { LONGEST_WAIT = 10000 };

/* Over all machines: threads that may be inside a driver, and threads that wait to exit. */
static atomic_int busy_count, exiting_count;
static atomic_int counted_generation;
static _Thread_local bool is_background;

static void wait_for_drivers(void) {
    exiting_count++;
    while (busy_count > 0 && counted_generation == process_generation() && !is_background)
        process_pause();
}

static void at_thread_exit(void *unused) {
    (void)unused;
    wait_for_drivers();
    exiting_count--;
}

/* A compiler that is still running when exit destroys its static objects crashes. It registers some
 * of them during a build, so their handlers run before any that Kiln gave to atexit earlier. Only
 * the exiting thread's own destructors come before them all. */
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
extern int __cxa_thread_atexit_impl(void (*function)(void *), void *, void *) __attribute__((weak));
extern void *__dso_handle;
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

__attribute__((constructor)) static void watch_main_thread(void) {
    if (__cxa_thread_atexit_impl) __cxa_thread_atexit_impl(at_thread_exit, NULL, &__dso_handle);
}

static void watch_other_threads(void) { atexit(wait_for_drivers); }

static bool is_wanted(const machine *owner) {
    return !owner->background.closing && exiting_count == 0;
}

/* If exit was called from a signal handler, the lock may never come free. */
static void take_lock(machine *owner) {
    for (int pause = 0; is_background && (pause < LONGEST_WAIT || exiting_count == 0); pause++) {
        if (lock_try(&owner->lock)) return;
        process_pause();
    }
    busy_count -= is_background;
    machine_lock(owner);
    busy_count += is_background;
}

bool background_relock(machine *owner) {
    take_lock(owner);
    return is_wanted(owner);
}

bool background_step(machine *owner) {
    list_link *errands = &owner->background.errands;
    if (list_is_empty(errands)) return false;
    errand *next = CONTAINER_OF(errands->next, errand, link);
    list_remove(&next->link);
    next->perform(owner, next, !is_wanted(owner));
    free(next);
    return true;
}

static void *run_errands(void *argument) {
    machine *owner = argument;
    is_background = true;
    take_lock(owner);
    while (background_step(owner)) continue;
    busy_count--;
    owner->background.generation = 0;
    machine_unlock(owner);
    return NULL;
}

static bool has_thread(const machine *owner) {
    return owner->background.generation == process_generation() + 1;
}

/* Signals are the application's, so the thread blocks them all. */
static bool start_thread(machine *owner) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_other_threads);
    if (atomic_exchange(&counted_generation, process_generation()) != process_generation())
        busy_count = 0;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    busy_count++;
    bool started = pthread_create(&thread, NULL, run_errands, owner) == 0;
    busy_count -= !started;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started) pthread_detach(thread);
    return started;
}

void background_add(machine *owner, errand *added) {
    background *self = &owner->background;
    if (!self->manual && !has_thread(owner) && !start_thread(owner)) {
        added->perform(owner, added, true);
        free(added);
        return;
    }
    list_append(&self->errands, &added->link);
    if (!self->manual) self->generation = process_generation() + 1;
}

void background_finish(machine *owner) {
    while (has_thread(owner)) machine_wait(owner);
    while (background_step(owner)) continue;
}
