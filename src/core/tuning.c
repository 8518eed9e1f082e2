/* The file is a line "kiln-tuning 1" and then a name and a value on each line, for the parameters
 * that are not at their defaults. It is named after the device alone, so it outlasts driver
 * updates. */
#include "src/core/tuning.h"

#include "src/core/disk_cache.h"
#include "src/core/output_file.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FORMAT_VERSION = 1, LONGEST_LINE = 256, MOST_LINES = 4096, LONGEST_NAME = 128 };

static const char heading[] = "kiln-tuning", separators[] = " \t\r\n=:,;\"\xef\xbb\xbf";

kiln_status tuning_set(tuning *self, const char *name, int64_t value) {
    for (int i = 0; i < self->count; i++) {
        const tunable *parameter = &self->parameters[i];
        if (strcasecmp(parameter->name, name) != 0) continue;
        bool allowed = value == parameter->defaults[self->class];
        for (int choice = 0; choice < parameter->choice_count; choice++)
            allowed |= value == parameter->choices[choice];
        if (!allowed)
            return FAIL(KILN_ERROR_ARGUMENT, "%" PRId64 " is not a choice for %s", value,
                        parameter->name);
        self->values[i] = (int)value;
        return KILN_OK;
    }
    return FAIL(KILN_ERROR_ARGUMENT, "there is no parameter \"%s\"", name);
}

static kiln_status read_line(tuning *self, char *line) {
    char *rest, *end;
    line[strcspn(line, "#")] = '\0';
    const char *name = strtok_r(line, separators, &rest),
               *text = name ? strtok_r(NULL, separators, &rest) : NULL;
    if (!name || !strcasecmp(name, heading)) return KILN_OK;
    int64_t value = text ? strtoll(text, &end, 10) : 0;
    return text && *end == '\0' ? tuning_set(self, name, value)
                                : FAIL(KILN_ERROR_ARGUMENT, "it is not a name and a whole number");
}

static void choose_path(tuning *self, const char *directory, const char *device_name) {
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s", device_name);
    for (char *letter = name; *letter; letter++)
        if (*letter < '0' || !isalnum(*letter)) *letter = '-';
    int length = directory ? snprintf(self->path, sizeof self->path, "%s/kiln-tuning/%s-%s.txt",
                                      directory, self->class == CLASS_CPU ? "cpu" : "gpu", name)
                           : 0;
    if (length <= 0 || length >= (int)sizeof self->path) self->path[0] = '\0';
}

void tuning_load(tuning *self, const char *directory, const char *device_name, const logger *log) {
    for (int i = 0; i < self->count; i++)
        self->values[i] = self->parameters[i].defaults[self->class];
    choose_path(self, directory, device_name);
    FILE *file = fopen(self->path, "re");
    if (!file) return;
    char line[LONGEST_LINE];
    for (int number = 1; number <= MOST_LINES && fgets(line, sizeof line, file); number++)
        if (read_line(self, line) != KILN_OK)
            log_message(log, "line %d of %s is ignored: %s", number, self->path, kiln_last_error());
    fclose(file);
}

kiln_status tuning_save(const tuning *self) {
    if (!self->path[0])
        return FAIL(KILN_ERROR_ARGUMENT, "there is no cache directory to save the tuning in");
    char path[PATH_MAX];
    make_directories(memcpy(path, self->path, sizeof path));
    output_file file;
    bool opened = output_file_open(&file, path);
    if (opened) fprintf(file.stream, "%s %d\n", heading, FORMAT_VERSION);
    for (int i = 0; opened && i < self->count; i++)
        if (self->values[i] != self->parameters[i].defaults[self->class])
            fprintf(file.stream, "%s %d\n", self->parameters[i].name, self->values[i]);
    return opened && output_file_close(&file, true)
               ? KILN_OK
               : FAIL(KILN_ERROR_FILE, "cannot write %s: %s", path, strerror(errno));
}
