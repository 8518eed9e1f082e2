#include "src/cli/compare/phoronix.h"

#include "src/cli/compare/results.h"

#include <string.h>
#include <strings.h>

/* The text after `key` in the first part that starts with it, or NULL. */
static const char *take_part(char **parts, int count, const char *key) {
    for (int i = 0; i < count; i++)
        if (!strncasecmp(parts[i], key, strlen(key))) return trim(parts[i] + strlen(key));
    return NULL;
}

phoronix_title split_title(char *title) {
    enum { MOST_PARTS = 8 };
    bool is_arrayfire = !strncasecmp(title, "ArrayFire", strlen("ArrayFire"));
    char *parts[MOST_PARTS];
    int count = 0;
    for (char *rest = title; rest && count < MOST_PARTS; count++) {
        parts[count] = rest;
        if ((rest = count + 1 < MOST_PARTS ? strstr(rest, " - ") : NULL)) {
            *rest = '\0';
            rest += strlen(" - ");
        }
    }
    const char *name = take_part(parts, count, "Row:"),
               *platform = take_part(parts, count, "Platform:");
    if (!name) name = take_part(parts, count, "Benchmark:");
    if (platform && !strcasecmp(platform, "OpenCL")) platform = NULL;
    const char *device = take_part(parts, count, "Device:");
    return (phoronix_title){name, device ? device : platform, is_arrayfire};
}

/* A spreadsheet may save the Greek letter as the micro sign, in one byte, or as "?". */
double unit_seconds(const char *unit) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"microseconds", 1e-6},
                 {"us", 1e-6},
                 {"\u03bcs", 1e-6},
                 {"\u00b5s", 1e-6},
                 {"\u039cs", 1e-6},
                 {"\xb5s", 1e-6},
                 {"?s", 1e-6},
                 {"milliseconds", 1e-3},
                 {"ms", 1e-3},
                 {"ns", 1e-9},
                 {"nanoseconds", 1e-9},
                 {"seconds", 1},
                 {"sec", 1},
                 {"s", 1}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (!strcasecmp(unit, units[i].name)) return units[i].seconds;
    return 0;
}
