/* Substitution with one right-hand side, GROUP_LINES unknowns at a time. Lines that are rows take
 * their dot products with the unknowns so far; lines that are columns are subtracted from the rest.
 */

INLINE number quotient(number a, number pivot) {
    if (PARTS == 1) return (number){a.re / pivot.re};
    const divider by = divider_of(pivot);
    if (by.turns) a = times(a, (number){by.turn.straight[0], by.turn.crossed[1]});
    return (number){a.re / by.length[0], a.im / by.length[0]};
}

/* The `count` unknowns from `first` on. */
INLINE void substitute_group(const substitution *job, int64_t first, int count, bool upper) {
    const int64_t step = job->matrix.step, end = first + count;
    const int64_t row_step = job->has_rows ? step : SIZE, column_step = job->has_rows ? SIZE : step;
    const char *line = job->matrix.data + first * step;
    /* The part of these lines that lies outside the group's own triangle. */
    const bool later = upper == job->has_rows;
    const int64_t start = later ? end * SIZE : 0;
    const int64_t length = later ? job->matrix.length - start : first * SIZE;
    number known[GROUP_LINES] = {0};
    if (job->has_rows) dot_group(job->x + start, line + start, step, length, count, false, known);
    FOR_EACH(turn, count) {
        const int i = upper ? count - 1 - turn : turn;
        const char *row = line + first * SIZE + i * row_step;
        number rest = minus(number_at(job->x + (first + i) * SIZE, false), known[i]);
        FOR_EACH(earlier, turn) {
            const int k = upper ? count - 1 - earlier : earlier;
            rest = minus(rest, times(number_at(row + k * column_step, false), known[k]));
        }
        known[i] =
            job->unit_diagonal ? rest : quotient(rest, number_at(row + i * column_step, false));
        memcpy(job->x + (first + i) * SIZE, &known[i], SIZE);
    }
    if (!job->has_rows)
        eliminate(job->x + start, &(lines){(char *)line + start, step, count, length},
                  &(weights){job->x + first * SIZE, SIZE}, 1);
}

INLINE void substitute_groups(const substitution *job, bool upper) {
    const int64_t n = job->matrix.count;
    int64_t done = 0;
    for (; done < n % GROUP_LINES; done++)
        substitute_group(job, upper ? n - 1 - done : done, 1, upper);
    for (; done < n; done += GROUP_LINES)
        substitute_group(job, upper ? n - GROUP_LINES - done : done, GROUP_LINES, upper);
}

static void solve_vector(const substitution *given) {
    const substitution job = *given;
    job.upper ? substitute_groups(&job, true) : substitute_groups(&job, false);
}
