/* A comparison as one web page. The figures go into page.html as JSON, which its script lays out.
 */
#include "src/cli/compare/judge.h"

#include "src/cli/command.h"
#include "src/cli/files.h"
#include <stdlib.h>
#include <string.h>

#define EMBED(name, path)                                                       \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name \
            ":\n.incbin \"" path "\"\n.byte 0\n.popsection")
EMBED(page_template, "src/cli/compare/page.html");
EMBED(geforce_results, "bench/published/geforce-2017.csv");

static json_t *describe_tally(const char *family, tally total) {
    return json_pack("{ss si si si si sf}", "family", family, "rows", total.compared, "faster",
                     total.counts[FASTER], "slower", total.counts[SLOWER], "same",
                     total.counts[SAME], "mean", total.mean);
}

static json_t *describe_column(const comparison *self, const column *each) {
    json_t *tallies = json_array();
    json_array_append_new(tallies, describe_tally("all", tally_of(self, each, NULL)));
    for (int i = 0; i < self->family_count; i++)
        json_array_append_new(
            tallies, describe_tally(self->families[i], tally_of(self, each, self->families[i])));
    return json_pack("{ss sb sb sO so}", "label", each->label, "baseline", each == self->baseline,
                     "published", each->is_arrayfire, "facts", each->facts, "tallies", tallies);
}

/* NULL for a row that only extra columns have. */
static json_t *describe_row(const comparison *self, int number) {
    static const char *const states[] = {"", "timed", "skipped", "failed"};
    const result_row *named = &self->all->rows[number];
    json_t *cells = json_array();
    bool shown = false;
    for (const column *each = self->all->columns;
         each < self->all->columns + self->all->column_count; each++) {
        cell value = cell_at(each, number);
        judgement found = judge(self, each, number);
        shown |= value.state != CELL_ABSENT && !each->is_extra;
        json_array_append_new(cells,
                              json_pack("{ss sf sf ss ss*}", "state", states[value.state], "ms",
                                        1e3 * value.seconds, "ratio", found.ratio, "verdict",
                                        verdict_names[found.verdict], "note", found.note));
    }
    bool sweeps = named->known && row_is_in_suite(named->known, "crossover");
    json_t *described =
        shown ? json_pack("{ss ss sI sO}", "name", named->name, "family", family_of(named), "size",
                          (json_int_t)(sweeps ? sample_count(named->known->inputs) : 0), "cells",
                          cells)
              : NULL;
    json_decref(cells);
    return described;
}

static char *describe(const comparison *self) {
    json_t *columns = json_array(), *rows = json_array();
    for (int i = 0; i < self->all->column_count; i++)
        json_array_append_new(columns, describe_column(self, &self->all->columns[i]));
    for (int number = 0; number < self->all->row_count; number++)
        json_array_append_new(rows, describe_row(self, number));
    json_t *document =
        json_pack("{so so sf}", "columns", columns, "rows", rows, "threshold", self->threshold);
    char *text = json_dumps(document, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(5));
    json_decref(document);
    return text;
}

/* With no "<" in it, nothing in the data can end its script element. */
bool write_comparison_page(const comparison *self, const char *path) {
    static const char placeholder[] = "{{data}}";
    const char *place = strstr(page_template, placeholder);
    char *data = describe(self);
    output_file file;
    bool opened = data ? output_open(&file, path) : complain("out of memory");
    if (opened) {
        fwrite(page_template, 1, place - page_template, file.stream);
        for (const char *letter = data; *letter; letter++) {
            if (*letter == '<')
                fputs("\\u003c", file.stream);
            else
                fputc(*letter, file.stream);
        }
        fputs(place + strlen(placeholder), file.stream);
    }
    free(data);
    return opened && output_close(&file, true);
}
