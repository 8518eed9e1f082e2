/* The files of `kiln bench --json`. */
#include "src/cli/compare/results.h"

#include "bench/report.h"
#include "src/cli/command.h"
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

/* An input's name covers its type, shape and values. Its view is named only if it is not packed. */
static uint64_t hash_work(const json_t *work) {
    json_t *essence =
               json_pack("[O? O? O?]", json_object_get(work, "op"),
                         json_object_get(work, "arguments"), json_object_get(work, "constant")),
           *input;
    size_t index;
    json_array_foreach (json_object_get(work, "inputs"), index, input) {
        const char *view = text_of(input, "view");
        json_array_append_new(essence,
                              json_pack("[s? s?]", text_of(input, "name"),
                                        view && strcmp(view, "packed") != 0 ? view : NULL));
    }
    char *text = json_dumps(essence, JSON_SORT_KEYS);
    uint64_t hash = work && text ? XXH3_64bits(text, strlen(text)) : 0;
    free(text);
    json_decref(essence);
    return hash;
}

static void add_facts(column *target, const results *self, const json_t *document) {
    json_t *device;
    size_t index;
    add_fact(target, "File", self->path);
    add_fact(target, "Kiln", text_of(document, "kiln"));
    add_fact(target, "Placement", text_of(document, "on"));
    add_fact(target, "Picture", text_of(document, "picture"));
    add_fact(target, "Calls",
             json_is_true(json_object_get(document, "replay")) ? "replayed plans" : NULL);
    add_fact(target, "Data",
             json_is_true(json_object_get(document, "trip")) ? "from the caller's memory and back"
                                                             : NULL);
    json_array_foreach (json_object_get(document, "devices"), index, device) {
        const char *selector, *name, *driver;
        int units, in_use;
        if (json_unpack(device, "{ss ss ss si sb}", "selector", &selector, "name", &name, "driver",
                        &driver, "compute_units", &units, "in_use", &in_use) != 0 ||
            (index > 0 && !in_use))
            continue;
        json_t *summary = json_sprintf("%s (%s; %d %s)", name, driver, units,
                                       index ? "compute units" : "threads");
        add_fact(target, selector, json_string_value(summary));
        json_decref(summary);
    }
}

static bool read_row(results *self, const json_t *document, const json_t *entry,
                     const char *label) {
    const char *name = text_of(entry, "name"), *state = text_of(entry, "outcome");
    const json_t *spread = json_object_get(entry, "spread");
    cell value = {CELL_TIMED, 1e-3 * json_number_value(json_object_get(entry, "median_ms")),
                  json_is_number(spread) ? json_number_value(spread) : -1,
                  hash_work(json_object_get(entry, "work"))};
    if (!name || !state) return complain("%s has a row with no name or outcome", self->path);
    if (strcmp(state, "timed") != 0)
        value.state = strcmp(state, "skipped") ? CELL_FAILED : CELL_SKIPPED;
    if (value.state == CELL_TIMED && !is_plausible(value.seconds))
        return complain("%s has a timed row with no usable median_ms", self->path);
    column *target = results_column(self, label, text_of(entry, "placement"));
    if (target && json_array_size(target->facts) == 0) add_facts(target, self, document);
    return results_set(self, target, name, value);
}

bool read_json_results(results *self, const char *text, size_t bytes) {
    json_error_t error;
    json_t *document = json_loadb(text, bytes, 0, &error), *entry;
    if (!document)
        return complain("%s is not valid JSON, at line %d: %s", self->path, error.line, error.text);
    const char *format = text_of(document, "format"), *label = text_of(document, "label");
    bool read = (format && !strcmp(format, "kiln-bench")) ||
                complain("%s is JSON, but not from `kiln bench`", self->path);
    if (read && json_number_value(json_object_get(document, "version")) > RESULT_FORMAT_VERSION)
        read = complain("%s is from a newer Kiln; upgrade to read it", self->path);
    size_t index;
    json_array_foreach (json_object_get(document, "rows"), index, entry)
        read = read && read_row(self, document, entry, label && *label ? label : self->path);
    json_decref(document);
    return read;
}
