/* Makes a plan's tables. A root of unity is the long double product of two that come from the C
 * library, so it is rounded only once to speak of, and a table costs few sines. */
#include "cpu/fft/method.h"
#include "cpu/fft/team.h"

#include <stdlib.h>

enum {
    TABLE_ALIGNMENT = 128,
    /* A grid that is larger keeps its twiddles as two factors, a vector's length times smaller. */
    LARGEST_WHOLE_TWIDDLES = 64 * KIB
};

typedef struct wide {
    long double re, im;
} wide;

typedef struct root_table {
    int64_t order;
    int shift;
    wide *fine, *coarse; /* one allocation */
} root_table;

static wide exact_root(int64_t power, int64_t order) {
    int64_t quarters = (4 * power + order / 2) / order;
    long double angle = -M_PI_2l * (long double)(4 * power - quarters * order) / (long double)order;
    wide root = {cosl(angle), sinl(angle)};
    for (; quarters > 0; quarters--) root = (wide){root.im, -root.re};
    return root;
}

static bool roots_init(root_table *self, int64_t order) {
    int shift = (64 - __builtin_clzll(order)) / 2;
    int64_t fine = INT64_C(1) << shift, coarse = divide_up(order, fine);
    *self = (root_table){order, shift, calloc(fine + coarse, sizeof(wide))};
    if (!self->fine) return false;
    self->coarse = self->fine + fine;
    for (int64_t i = 0; i < fine; i++) self->fine[i] = exact_root(i % order, order);
    for (int64_t i = 0; i < coarse; i++) self->coarse[i] = exact_root(i * fine, order);
    return true;
}

/* exp(-2 pi i power / order), for a power below the order. */
static wide root(const root_table *self, int64_t power) {
    wide a = self->coarse[power >> self->shift];
    wide b = self->fine[power & ((INT64_C(1) << self->shift) - 1)];
    return (wide){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static void set_part(const fft_plan *self, void *table, int64_t index, long double value) {
    if (self->key.precision == KILN_F32)
        ((f32 *)table)[index] = (f32)value;
    else
        ((f64 *)table)[index] = (f64)value;
}

static void set_number(const fft_plan *self, void *table, int64_t index, wide value) {
    set_part(self, table, 2 * index, value.re);
    set_part(self, table, 2 * index + 1, value.im);
}

static void *allocate(int64_t bytes) {
    return aligned_alloc(TABLE_ALIGNMENT, round_up(bytes, TABLE_ALIGNMENT));
}

static void *add_table(fft_plan *self, int64_t bytes) {
    self->bytes += bytes;
    return self->tables[self->table_count++] = allocate(bytes);
}

static void *add_numbers(fft_plan *self, int64_t count) {
    return add_table(self, count * self->kernels->number_bytes);
}

static int64_t root_count(int64_t radix) {
    return radix > LARGEST_UNROLLED_RADIX ? round_up(radix / 2, PRIME_WAYS) * (radix / 2) : radix;
}

static int64_t root_power(int64_t radix, int64_t place) {
    if (radix <= LARGEST_UNROLLED_RADIX) return place;
    const int64_t input = place / PRIME_WAYS % (radix / 2),
                  group = place / PRIME_WAYS / (radix / 2);
    return (input + 1) * (group * PRIME_WAYS + place % PRIME_WAYS + 1) % radix;
}

static void fill_stage(const fft_plan *self, const root_table *roots, fft_stage *stage,
                       char **next) {
    const int64_t radix = stage->radix, step = roots->order / (radix * stage->span);
    int64_t count = 0;
    for (; count < root_count(radix); count++)
        set_number(self, *next, count, root(roots, root_power(radix, count) * step * stage->span));
    for (int64_t j = 0; j < stage->span; j++)
        for (int64_t leg = 1; leg < radix; leg++)
            set_number(self, *next, count++, root(roots, j * leg * step));
    stage->roots = *next;
    stage->twiddles = *next + root_count(radix) * self->kernels->number_bytes;
    *next += count * self->kernels->number_bytes;
}

/* The last stage's leg is the lowest digit of an input's index. */
static void fill_origins(const lane_plan *lanes, int64_t butterflies, int64_t *origins) {
    int64_t filled = 1;
    origins[0] = 0;
    for (int stage = 1; stage < lanes->stage_count; stage++) {
        const int64_t next = filled * lanes->stages[stage].radix;
        for (int64_t i = filled; i < next; i++)
            origins[i] = origins[i - filled] + butterflies / next;
        filled = next;
    }
    for (int i = 0; i < MOST_AHEAD; i++) origins[butterflies + i] = 0;
}

static bool add_stages(fft_plan *self, lane_plan *lanes, const lane_method *method) {
    int64_t length = 1, radices = 0;
    lanes->stage_count = method->stage_count;
    for (int i = 0; i < method->stage_count; length *= method->radices[i++]) {
        lanes->stages[i] = (fft_stage){.radix = method->radices[i], .span = length};
        radices += root_count(method->radices[i]);
    }
    char *numbers = add_numbers(self, length + radices);
    const int64_t butterflies = length / method->radices[0];
    int64_t *origins = add_table(self, (butterflies + MOST_AHEAD) * (int64_t)sizeof *origins);
    root_table roots;
    if (!numbers || !origins || !roots_init(&roots, length)) return false;
    for (int i = 0; i < method->stage_count; i++)
        fill_stage(self, &roots, &lanes->stages[i], &numbers);
    free(roots.fine);
    fill_origins(lanes, butterflies, origins);
    lanes->origins = origins;
    return true;
}

/* With the stages of `lanes`, or if there are none with the plan's grid. */
static bool transform_once(const fft_plan *self, const lane_plan *lanes, int64_t length,
                           void *target, const void *source) {
    fft_team team = {self->kernels, .workers = 1};
    fft_pass pass = {FFT_COMPLEX, false, 1, length, 1, 1 / (double)length};
    team.buffers = allocate(lanes ? lines_buffer_bytes(self->kernels, lanes)
                                  : grid_buffer_bytes(self->kernels, &self->grid));
    if (!team.buffers) return false;
    if (lanes)
        self->kernels->lines(lanes, &(fft_lines){&pass, source, target, 0, 1}, team.buffers);
    else
        team_transform_grid(&team, &self->grid, target, source, (fft_ends){.scale = pass.scale});
    free(team.buffers);
    return true;
}

static bool add_chirp(fft_plan *self, const lane_plan *lanes, int64_t length, int64_t padded,
                      chirp_tables *result) {
    void *chirp = add_numbers(self, length), *spectrum = add_numbers(self, padded);
    void *filter = calloc(padded, self->kernels->number_bytes);
    root_table roots = {0};
    bool made = chirp && spectrum && filter && roots_init(&roots, 2 * length);
    for (int64_t k = 0, square = 0; made && k < length; k++) {
        wide value = root(&roots, square);
        set_number(self, chirp, k, value);
        value.im = -value.im;
        set_number(self, filter, k, value);
        set_number(self, filter, k ? padded - k : 0, value);
        square += 2 * k + 1;
        if (square >= 2 * length) square -= 2 * length;
    }
    made = made && transform_once(self, lanes, padded, spectrum, filter);
    free(roots.fine);
    free(filter);
    *result = (chirp_tables){padded, chirp, spectrum};
    return made;
}

static const lane_plan *add_lanes(fft_plan *self, int64_t length) {
    lane_method method = choose_lane_method(self->kernels, length);
    lane_plan *lanes = add_table(self, sizeof *lanes);
    if (!lanes) return NULL;
    *lanes = (lane_plan){.length = method.padded ? method.padded : length};
    if (!add_stages(self, lanes, &method) ||
        (method.padded && !add_chirp(self, lanes, length, method.padded, &lanes->padded)))
        return NULL;
    lanes->length = length;
    return lanes;
}

/* The twiddle of row k and column c is the root's power k c. */
static bool add_grid_twiddles(fft_plan *self, int64_t rows, int64_t columns) {
    const fft_kernels *kernels = self->kernels;
    const int64_t lanes = kernels->lanes, vectors = divide_up(columns, lanes);
    const bool whole = rows * columns * kernels->number_bytes <= LARGEST_WHOLE_TWIDDLES;
    void *bundles = add_numbers(self, (whole ? vectors : 1) * rows * lanes);
    void *numbers = whole ? NULL : add_numbers(self, vectors * rows);
    root_table roots;
    if (!bundles || !(whole || numbers) || !roots_init(&roots, rows * columns)) return false;
    for (int64_t vector = 0, at = 0; vector < vectors; vector++) {
        int64_t column = min64(vector * lanes, columns - lanes);
        for (int64_t k = 0; k < rows; k++, at++) {
            if (!whole) set_number(self, numbers, at, root(&roots, k * column));
            for (int64_t lane = 0; lane < lanes && (whole || vector == 0); lane++) {
                wide value = root(&roots, k * (column + kernels->lane_columns[lane]));
                set_part(self, bundles, 2 * at * lanes + lane, value.re);
                set_part(self, bundles, (2 * at + 1) * lanes + lane, value.im);
            }
        }
    }
    free(roots.fine);
    self->grid.first.lane_twiddles = bundles;
    self->grid.first.vector_twiddles = numbers;
    return true;
}

static bool add_real_twiddles(fft_plan *self) {
    const int64_t half = self->key.length;
    void *twiddles = add_numbers(self, half / 2 + 1);
    root_table roots;
    if (!twiddles || !roots_init(&roots, 2 * half)) return false;
    for (int64_t k = 0; k <= half / 2; k++) {
        wide value = root(&roots, k);
        set_number(self, twiddles, k, (wide){value.im, -value.re});
    }
    free(roots.fine);
    self->real_twiddles = twiddles;
    return true;
}

static bool add_tables(fft_plan *self) {
    line_method method = choose_line_method(self->kernels, self->key);
    if (self->key.halved && !add_real_twiddles(self)) return false;
    if (method.first == 0) return (self->lanes = add_lanes(self, self->key.length)) != NULL;
    const lane_plan *first = add_lanes(self, method.first);
    const lane_plan *second =
        method.second == method.first ? first : add_lanes(self, method.second);
    if (!first || !second) return false;
    self->grid = plan_grid(self->kernels, first, second);
    return add_grid_twiddles(self, method.first, method.second) &&
           (!method.padded ||
            add_chirp(self, NULL, self->key.length, method.padded, &self->padded));
}

static void destroy(fft_plan *self) {
    for (int i = 0; i < self->table_count; i++) free(self->tables[i]);
    free(self);
}

fft_plan *plan_create(const fft_kernels *kernels, plan_key key) {
    fft_plan *self = malloc(sizeof *self);
    if (!self) return NULL;
    *self = (fft_plan){key, kernels, .users = 1};
    if (add_tables(self)) return self;
    destroy(self);
    return NULL;
}

void plan_release(fft_plan *self) {
    if (self && --self->users == 0) destroy(self);
}
