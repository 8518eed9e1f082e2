#include "src/graph/options.h"

#include "src/core/device.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_THREADS = 1024 };

bool parse_integer(const char *text, int64_t low, int64_t high, int64_t *result) {
    char *end;
    errno = 0;
    *result = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && *result >= low && *result <= high;
}

static const char *environment(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

static kiln_status join(const char *start, const char *end, const char **result) {
    char *text = NULL;
    if (start && asprintf(&text, "%s%s", start, end) < 0) return OUT_OF_MEMORY();
    *result = text;
    return KILN_OK;
}

static kiln_status resolve_cache(const char *given, const char **result) {
    const char *chosen = given ? given : secure_getenv("KILN_CACHE_DIR");
    if (chosen) return join(*chosen ? chosen : NULL, "", result);
    if (environment("XDG_CACHE_HOME")) return join(environment("XDG_CACHE_HOME"), "/kiln", result);
    return join(environment("HOME"), "/.cache/kiln", result);
}

static kiln_status resolve_threads(int *threads) {
    const char *text = environment("KILN_THREADS");
    int64_t count = *threads;
    if (count < 0 || count > MOST_THREADS)
        return FAIL(KILN_ERROR_ARGUMENT, "threads must be from 1 to %d, not %d", MOST_THREADS,
                    *threads);
    if (count == 0 && text && !parse_integer(text, 0, MOST_THREADS, &count))
        return FAIL(KILN_ERROR_ARGUMENT, "KILN_THREADS must be from 1 to %d, not \"%s\"",
                    MOST_THREADS, text);
    *threads = (int)count;
    return KILN_OK;
}

static kiln_status resolve_budget(uint64_t *bytes) {
    const char *text = environment("KILN_MEMORY_MIB");
    int64_t mebibytes;
    if (*bytes > 0 || !text) return KILN_OK;
    if (!parse_integer(text, 0, INT32_MAX, &mebibytes))
        return FAIL(KILN_ERROR_ARGUMENT, "KILN_MEMORY_MIB must be a whole number, not \"%s\"",
                    text);
    *bytes = mebibytes * MIB;
    return KILN_OK;
}

bool list_has_word(const char *list, const char *word) {
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        if (length == strlen(word) && !strncasecmp(list, word, length)) return true;
    }
    return false;
}

static void log_to_standard_error(void *user, const char *message) {
    (void)user;
    fprintf(stderr, "kiln: %s\n", message);
}

/* The options that are text, which a context keeps its own copies of. */
static const struct {
    size_t offset;
    const char *variable;
} texts[] = {
    {offsetof(kiln_options, on), "KILN_ON"},
    {offsetof(kiln_options, instruction_set), "KILN_ISA"},
    {offsetof(kiln_options, build_options), "KILN_BUILD_OPTIONS"},
    {offsetof(kiln_options, cpu_ops), "KILN_CPU_OPS"},
    {offsetof(kiln_options, trace_file), "KILN_TRACE"},
    {offsetof(kiln_options, test.implementation), NULL},
    {offsetof(kiln_options, test.vendor), "KILN_TEST_VENDOR"},
    {offsetof(kiln_options, test.source_directory), "KILN_TEST_SOURCES"},
};

static const char **text_of(const kiln_options *options, int index) {
    return (const char **)((const char *)options + texts[index].offset);
}

kiln_status options_resolve(const kiln_options *given, kiln_options *result) {
    static const kiln_options defaults;
    if (!given) given = &defaults;
    *result = *given;
    result->cache_directory = NULL;
    for (int i = 0; i < COUNT_OF(texts); i++) *text_of(result, i) = NULL;
    const char *log = environment("KILN_LOG");
    if (!given->log && log && strcmp(log, "0") != 0) result->log = log_to_standard_error;
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *text = *text_of(given, i), *variable = texts[i].variable;
        TRY(join(text || !variable ? text : environment(variable), "", text_of(result, i)));
    }
    TRY(resolve_cache(given->cache_directory, &result->cache_directory));
    if (result->build_options && strlen(result->build_options) > LONGEST_BUILD_OPTIONS)
        return FAIL(KILN_ERROR_SIZE, "the build options are over %d bytes", LONGEST_BUILD_OPTIONS);
    TRY(resolve_budget(&result->memory_budget));
    return resolve_threads(&result->threads);
}

void options_free(kiln_options *options) {
    free((char *)options->cache_directory);
    for (int i = 0; i < COUNT_OF(texts); i++) free((char *)*text_of(options, i));
}
