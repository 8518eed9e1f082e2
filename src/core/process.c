#include "src/core/process.h"

#include "src/core/common.h"

static pthread_once_t handlers_installed = PTHREAD_ONCE_INIT;
static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static list_link registry = {&registry, &registry};
static bool forked;

static void lock_all(void) {
    pthread_mutex_lock(&registry_mutex);
    FOR_EACH_LINK (link, &registry)
        pthread_mutex_lock(&CONTAINER_OF(link, fork_safe_lock, link)->mutex);
}

static void unlock_all(void) {
    FOR_EACH_LINK (link, &registry)
        pthread_mutex_unlock(&CONTAINER_OF(link, fork_safe_lock, link)->mutex);
    pthread_mutex_unlock(&registry_mutex);
}

static void enter_child(void) {
    forked = true;
    unlock_all();
}

static void install_handlers(void) { pthread_atfork(lock_all, unlock_all, enter_child); }

void fork_safe_lock_init(fork_safe_lock *lock) {
    pthread_once(&handlers_installed, install_handlers);
    pthread_mutex_init(&lock->mutex, NULL);
    pthread_mutex_lock(&registry_mutex);
    list_append(&registry, &lock->link);
    pthread_mutex_unlock(&registry_mutex);
}

void fork_safe_lock_destroy(fork_safe_lock *lock) {
    pthread_mutex_lock(&registry_mutex);
    list_remove(&lock->link);
    pthread_mutex_unlock(&registry_mutex);
    pthread_mutex_destroy(&lock->mutex);
}

bool process_is_forked(void) { return forked; }
