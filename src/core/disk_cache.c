/* An entry is a checksum, seeded with the key, and then the binary. Entries appear by rename, so
 * that processes can share the directory. Binaries are code, so the directory must be writable by
 * its user alone. */
#include "src/core/disk_cache.h"

#include "src/core/common.h"
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1, KEY_DIGITS = 32 };
#define CACHE_LIMIT (256 * MIB)

XXH128_hash_t disk_cache_key(const char *const *texts) {
    XXH128_hash_t chain[2] = {{FORMAT_VERSION, 0}};
    for (; *texts; texts++) {
        chain[1] = XXH3_128bits(*texts, strlen(*texts));
        chain[0] = XXH3_128bits(chain, sizeof chain);
    }
    return chain[0];
}

void make_directories(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* Sets `path` to the entry's, and returns the length of its directory part, or 0. */
static int entry_path(const char *directory, XXH128_hash_t key, bool create, char *path) {
    int length = directory ? snprintf(path, PATH_MAX, "%s/kiln-programs/", directory) : 0;
    if (length <= 0 || length > PATH_MAX - 2 * KEY_DIGITS) return 0;
    if (create) make_directories(path);
    struct stat status;
    if (stat(path, &status) != 0 || status.st_uid != geteuid() ||
        status.st_mode & (S_IWGRP | S_IWOTH))
        return 0;
    snprintf(path + length, PATH_MAX - length, "%016" PRIx64 "%016" PRIx64, key.high64, key.low64);
    return length;
}

static unsigned char *read_entry(FILE *file, XXH128_hash_t key, size_t *bytes) {
    struct stat status;
    uint64_t checksum;
    if (fstat(fileno(file), &status) != 0 || status.st_size <= (off_t)sizeof checksum ||
        status.st_size > CACHE_LIMIT)
        return NULL;
    *bytes = status.st_size - sizeof checksum;
    unsigned char *binary = malloc(*bytes);
    if (binary && fread(&checksum, sizeof checksum, 1, file) == 1 &&
        fread(binary, *bytes, 1, file) == 1 &&
        checksum == XXH3_64bits_withSeed(binary, *bytes, key.low64)) {
        futimens(fileno(file), NULL); /* pruning goes by last use */
        return binary;
    }
    free(binary);
    return NULL;
}

unsigned char *disk_cache_load(const char *directory, XXH128_hash_t key, size_t *bytes) {
    char path[PATH_MAX];
    FILE *file = entry_path(directory, key, false, path) ? fopen(path, "rbe") : NULL;
    if (!file) return NULL;
    unsigned char *binary = read_entry(file, key, bytes);
    fclose(file);
    return binary;
}

/* The bytes of the entries, whole or abandoned, that were last used after `cutoff`. Deletes the
 * others. `oldest` gets the earliest use among those that stay. */
static int64_t sweep(DIR *folder, time_t cutoff, time_t *oldest) {
    int64_t total = 0;
    *oldest = INT64_MAX;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (strspn(entry->d_name, "0123456789abcdef") != KEY_DIGITS ||
            fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            continue;
        if (status.st_mtime <= cutoff) {
            unlinkat(dirfd(folder), entry->d_name, 0);
            continue;
        }
        total += status.st_size;
        *oldest = min64(*oldest, status.st_mtime);
    }
    return total;
}

static void prune(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return;
    for (time_t cutoff = -1; sweep(folder, cutoff, &cutoff) > CACHE_LIMIT;) continue;
    closedir(folder);
}

void disk_cache_store(const char *directory, XXH128_hash_t key, const unsigned char *binary,
                      size_t bytes) {
    char path[PATH_MAX], partial[PATH_MAX + sizeof ".XXXXXX"];
    int folder_length = entry_path(directory, key, true, path);
    if (folder_length == 0) return;
    snprintf(partial, sizeof partial, "%s.XXXXXX", path);
    int descriptor = mkostemp(partial, O_CLOEXEC);
    if (descriptor < 0) return;
    uint64_t checksum = XXH3_64bits_withSeed(binary, bytes, key.low64);
    bool written = write(descriptor, &checksum, sizeof checksum) == sizeof checksum &&
                   write(descriptor, binary, bytes) == (ssize_t)bytes;
    if (close(descriptor) != 0 || !written || rename(partial, path) != 0) unlink(partial);
    path[folder_length] = '\0';
    prune(path);
}
