/* A comparison as text and as CSV. */
#include "src/cli/compare/judge.h"

#include "src/cli/files.h"

static const char *const states[] = {"-", "", "skipped", "failed"};

/* The shown column after `current`, with the baseline first; NULL at the end. */
static const column *next_column(const comparison *self, const column *current) {
    const column *next = current == self->baseline ? self->all->columns : current + 1,
                 *end = self->all->columns + self->all->column_count;
    while (next < end && (next == self->baseline || next->is_extra)) next++;
    return next < end ? next : NULL;
}

#define FOR_EACH_OTHER(each, self)                                           \
    for (const column *(each) = next_column(self, (self)->baseline); (each); \
         (each) = next_column(self, each))

static bool is_shown(const comparison *self, int number) {
    bool shown = cell_at(self->baseline, number).state != CELL_ABSENT;
    FOR_EACH_OTHER (each, self) shown |= cell_at(each, number).state != CELL_ABSENT;
    return shown;
}

static void print_time(cell value) {
    if (value.state == CELL_TIMED)
        printf(" %10.4g", 1e3 * value.seconds);
    else
        printf(" %10s", states[value.state]);
}

static void print_row(const comparison *self, int number) {
    const char *note = NULL;
    printf("%-38s", self->all->rows[number].name);
    print_time(cell_at(self->baseline, number));
    FOR_EACH_OTHER (each, self) {
        judgement found = judge(self, each, number);
        print_time(cell_at(each, number));
        if (found.ratio > 0)
            printf(" %7.2fx %-6s", found.ratio, found.note ? "*" : verdict_names[found.verdict]);
        else
            printf("%16s", "");
        if (found.note) note = found.note;
    }
    printf(note ? "  * not comparable: %s\n" : "\n", note);
}

static void print_tally(const char *name, tally total) {
    printf("  %-36s %5d %7d %7d %5d", name, total.compared, total.counts[FASTER],
           total.counts[SLOWER], total.counts[SAME]);
    printf(total.compared ? " %14.2fx\n" : "\n", total.mean);
}

static void print_summary(const comparison *self, const column *other) {
    printf("\n%s against %s\n  %-36s %5s %7s %7s %5s %15s\n", other->label, self->baseline->label,
           "family", "rows", "faster", "slower", "same", "geometric mean");
    for (int i = 0; i < self->family_count; i++) {
        tally family = tally_of(self, other, self->families[i]);
        if (family.compared) print_tally(self->families[i], family);
    }
    tally total = tally_of(self, other, NULL);
    print_tally("all", total);
    if (total.counts[UNLIKE] + total.counts[BROKEN])
        printf("  left out: %d not comparable, %d failed\n", total.counts[UNLIKE],
               total.counts[BROKEN]);
}

void print_comparison(const comparison *self) {
    int place = 1;
    printf("[1] %s (the baseline)\n", self->baseline->label);
    FOR_EACH_OTHER (each, self) printf("[%d] %s\n", ++place, each->label);
    printf("\nTimes are in ms. A ratio is the baseline's time over the other's, so above 1 is "
           "faster.\n\n%-38s %10s",
           "row", "[1]");
    for (int i = 2; i <= place; i++) printf("%*s[%d]%16s", i < 10 ? 8 : 7, "", i, "");
    putchar('\n');
    for (int number = 0; number < self->all->row_count; number++)
        if (is_shown(self, number)) print_row(self, number);
    FOR_EACH_OTHER (each, self) print_summary(self, each);
}

static void write_line(FILE *out, const comparison *self, const column *each, int number) {
    cell value = cell_at(each, number);
    judgement found = judge(self, each, number);
    if (value.state == CELL_ABSENT) return;
    print_csv_text(out, self->all->rows[number].name);
    fprintf(out, ",\"%s\",", family_of(&self->all->rows[number]));
    print_csv_text(out, each->label);
    fprintf(out, value.state == CELL_TIMED ? ",%.6g" : ",", 1e3 * value.seconds);
    fprintf(out, found.ratio > 0 ? ",%.4g" : ",", found.ratio);
    fprintf(out, ",%s,\"%s\"\n",
            value.state == CELL_TIMED ? verdict_names[found.verdict] : states[value.state],
            found.note ? found.note : "");
}

bool write_comparison_csv(const comparison *self, const char *path) {
    output_file file;
    if (!output_open(&file, path)) return false;
    fputs("row,family,result,ms,ratio,verdict,note\n", file.stream);
    for (int number = 0; number < self->all->row_count; number++) {
        write_line(file.stream, self, self->baseline, number);
        FOR_EACH_OTHER (each, self) write_line(file.stream, self, each, number);
    }
    return output_close(&file, true);
}
