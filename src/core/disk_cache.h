/* Program binaries and machine models on disk. Whatever goes wrong, an entry is simply absent. */
#ifndef SRC_CORE_DISK_CACHE_H
#define SRC_CORE_DISK_CACHE_H

#include <stddef.h>
#include <xxhash.h>

/* Covers the cache's format and every given text; the list ends with NULL. */
XXH128_hash_t disk_cache_key(const char *const *texts);

/* The caller frees the result. NULL unless the entry is whole. */
unsigned char *disk_cache_load(const char *directory, XXH128_hash_t key, size_t *bytes);

void disk_cache_store(const char *directory, XXH128_hash_t key, const unsigned char *binary,
                      size_t bytes);

/* Those that lead to a file, for their user alone. `path` is the same afterwards. */
void make_directories(char *path);

#endif
