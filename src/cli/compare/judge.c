#include "src/cli/compare/judge.h"

#include <math.h>
#include <string.h>

/* For a file that has no samples. The Phoronix Test Suite repeats runs until they agree about so
 * well. */
#define ASSUMED_NOISE 0.025

const char *const verdict_names[] = {"", "same", "faster", "slower", "failed", "not comparable"};

const char *family_of(const result_row *self) { return self->known ? self->known->group : "other"; }

comparison comparison_of(const results *all, const column *baseline, double threshold) {
    comparison self = {all, baseline, threshold};
    for (int number = 0; number < all->row_count; number++) {
        const char *family = family_of(&all->rows[number]);
        int place = 0;
        while (place < self.family_count && strcmp(self.families[place], family) < 0) place++;
        if (self.family_count == MOST_FAMILIES ||
            (place < self.family_count && !strcmp(self.families[place], family)))
            continue;
        memmove(&self.families[place + 1], &self.families[place],
                (self.family_count++ - place) * sizeof *self.families);
        self.families[place] = family;
    }
    return self;
}

static double noise_of(cell value) { return value.noise >= 0 ? value.noise : ASSUMED_NOISE; }

judgement judge(const comparison *self, const column *other, int number) {
    cell base = cell_at(self->baseline, number), value = cell_at(other, number);
    const row *known = self->all->rows[number].known;
    if (other == self->baseline || base.state != CELL_TIMED) return (judgement){NO_VERDICT};
    if (value.state != CELL_TIMED)
        return (judgement){value.state == CELL_FAILED ? BROKEN : NO_VERDICT};
    double ratio = base.seconds / value.seconds;
    if (known && known->published_oddity && other->is_arrayfire != self->baseline->is_arrayfire)
        return (judgement){UNLIKE, ratio, known->published_oddity};
    if (base.work && value.work && base.work != value.work)
        return (judgement){UNLIKE, ratio, "the two runs gave this row different work or inputs"};
    double margin = 1 + fmax(self->threshold, noise_of(base) + noise_of(value));
    return (judgement){ratio > margin ? FASTER : ratio * margin < 1 ? SLOWER : SAME, ratio};
}

tally tally_of(const comparison *self, const column *other, const char *family) {
    tally total = {0};
    double logarithms = 0;
    for (int number = 0; number < self->all->row_count; number++) {
        if (family && strcmp(family, family_of(&self->all->rows[number])) != 0) continue;
        judgement each = judge(self, other, number);
        total.counts[each.verdict]++;
        if (each.verdict != SAME && each.verdict != FASTER && each.verdict != SLOWER) continue;
        total.compared++;
        logarithms += log(each.ratio);
    }
    total.mean = total.compared ? exp(logarithms / total.compared) : 0;
    return total;
}
