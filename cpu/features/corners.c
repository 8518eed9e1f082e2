/* Finding a level's best corners.
 *
 * Workers gather keys in lists of their own. If few corners are wanted, a full list is cut to the
 * best, and the threshold rises to the worst of those, so that most of the image is never scored.
 * Otherwise it is emptied into the level's list. */
#include "cpu/features/detector.h"

#include <string.h>

enum {
    SHORTEST_LIST = 256,  /* of a worker; it repays a sort or an atomic addition */
    SEARCH_OPERATIONS = 8 /* for each byte */
};

/* A long list is split into buckets by a sample, for the workers to sort. */
enum {
    SHARED_SORT_KEYS = 8192,
    MOST_LEVELS = 4,
    MOST_BUCKETS = 1 << MOST_LEVELS,
    SAMPLE_SPACING = 64
};

typedef struct search {
    const detector *detector;
    const search_level *level;
    bool prunes;
    i64 *keys;
    atomic_int_fast64_t count;
} search;

/* It follows a worker's rows, and its list and a spare follow it. */
typedef struct worker_scan {
    _Alignas(64) corner_scan scan;
    search *search;
    i64 *spare;
} worker_scan;

/* Workers' lists then hold no more than the level could. */
static bool can_prune(const search_level *level, int workers) {
    return (int64_t)2 * level->kept * workers <= level->capacity;
}

static int64_t list_limit(const search_level *level, int workers) {
    return max64(can_prune(level, workers) ? (int64_t)2 * level->kept : 0, SHORTEST_LIST);
}

static int64_t rows_bytes(const pyramid *plan) {
    return round_up(scan_row_bytes(plan->levels[0].width), _Alignof(worker_scan));
}

static worker_scan *scan_of(const detector *self, int worker) {
    return (worker_scan *)(self->worker_scratch + worker * self->worker_bytes +
                           rows_bytes(self->pyramid));
}

static void prune(corner_scan *scan) {
    const worker_scan *self = CONTAINER_OF(scan, worker_scan, scan);
    int64_t kept = scan->level->kept;
    if (scan->count <= kept) return;
    self->search->detector->sorting->sort_places(scan->keys, self->spare, scan->count, 0, kept);
    scan->count = kept;
    /* An equal score can still win by its place. */
    scan->threshold = nextafterf(key_score(scan->keys[kept - 1]), 0);
}

static void hand_over(corner_scan *scan) {
    search *shared = CONTAINER_OF(scan, worker_scan, scan)->search;
    memcpy(shared->keys + atomic_fetch_add(&shared->count, scan->count), scan->keys,
           scan->count * sizeof(i64));
    scan->count = 0;
}

static void scan_bands(void *context, int64_t begin, int64_t end, int worker) {
    const search *self = context;
    const search_level *level = self->level;
    const scan_kernels *kernels = ISA_PICK(self->detector->cpu->isa, features_scan);
    (self->detector->task->inputs[0].dtype == KILN_U8 ? kernels->of_u8 : kernels->of_f32)(
        &scan_of(self->detector, worker)->scan, (i32)(level->margin + begin * BAND_ROWS),
        (i32)min64(level->margin + end * BAND_ROWS, level->height - level->margin));
}

corner_room corner_room_of(const pyramid *plan, int workers) {
    int64_t longest_list = 0, most_found = 0, kept = 0;
    for (const search_level *level = plan->levels; level < plan->levels + plan->level_count;
         level++) {
        int64_t limit = list_limit(level, workers);
        longest_list = max64(longest_list, limit + level->width);
        most_found =
            max64(most_found, can_prune(level, workers) ? min64(limit * workers, level->capacity)
                                                        : level->capacity);
        kept += level->kept;
    }
    return (corner_room){rows_bytes(plan) +
                             (int64_t)(sizeof(worker_scan) + 2 * sizeof(i64) * longest_list),
                         kept + most_found, most_found};
}

typedef struct buckets {
    const detector *detector;
    i64 *keys;
    int64_t wanted;
    u32 bounds[MOST_BUCKETS + 1];
} buckets;

static void sort_buckets(void *context, int64_t begin, int64_t end, int worker) {
    const buckets *self = context;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t first = self->bounds[i], count = self->bounds[i + 1] - first,
                wanted = min64(self->wanted - first, count);
        if (wanted > 0)
            self->detector->sorting->sort_places(self->keys + first, self->detector->spare + first,
                                                 count, 0, wanted);
    }
}

void sort_best(const detector *self, i64 *keys, int64_t count, int64_t wanted) {
    buckets parts = {self, keys, wanted, {0, (u32)count}};
    int workers = wanted < SHARED_SORT_KEYS ? 1 : self->workers;
    /* After an even number of levels, keys are back in place. */
    int levels = workers == 1 ? 0 : workers == 2 ? 2 : MOST_LEVELS;
    if (levels > 0) {
        i64 sampled[MOST_BUCKETS * SAMPLE_SPACING], splitters[MOST_BUCKETS];
        int64_t size = (int64_t)SAMPLE_SPACING << levels;
        for (int64_t i = 0; i < size; i++) sampled[i] = keys[i * count / size];
        self->sorting->sort(sampled, self->spare, size);
        for (int64_t i = 0; i < 1 << levels; i++)
            splitters[i] = sampled[(i + 1) * SAMPLE_SPACING - 1];
        self->sorting->split(keys, self->spare, count, splitters, levels, parts.bounds + 1);
    }
    parallel_for(workers, 1 << levels, sort_buckets, &parts);
}

int64_t find_corners(const detector *self, const search_level *level, const void *pixels,
                     i64 *keys) {
    if (level->kept == 0) return 0;
    const detector_parameters *given = detector_of(self->task);
    search shared = {self, level, can_prune(level, self->workers), keys};
    int64_t bytes = (int64_t)level->height * level->width * dtype_size(self->task->inputs[0].dtype);
    int64_t limit = list_limit(level, self->workers);
    int workers = detector_workers(self, bytes * SEARCH_OPERATIONS);
    for (int i = 0; i < workers; i++) {
        worker_scan *own = scan_of(self, i);
        i64 *list = (i64 *)(own + 1);
        *own = (worker_scan){{level, pixels, given->arc, given->suppress, given->threshold,
                              self->worker_scratch + i * self->worker_bytes, list, 0, limit,
                              shared.prunes ? prune : hand_over},
                             &shared,
                             list + limit + level->width};
    }
    parallel_for(workers, divide_up(level->height - 2 * level->margin, BAND_ROWS), scan_bands,
                 &shared);
    for (int i = 0; i < workers; i++) hand_over(&scan_of(self, i)->scan);
    int64_t found = shared.count, count = min64(found, level->kept);
    sort_best(self, keys, found, count);
    return count;
}
