/* Sample sort, for rows that outgrow the cache or that workers must share.
 *
 * Splitters from a sample define buckets of about equal size. Each block of the row is grouped by
 * bucket in cache and written to a copy. Then each bucket is gathered from all the blocks, sorted
 * in cache and written to its place. So keys cross the memory bus four times, whatever their
 * number, and workers share nothing that they write. */
#include "cpu/sort/sorter.h"
#include <string.h>

enum {
    /* Two of either fit in a second-level cache of 512 KiB. */
    BLOCK_BYTES = 256 * KIB,
    BUCKET_BYTES = 256 * KIB,
    /* Of a block's mean share of a bucket. Smaller pieces are slow to split and to gather. */
    SMALLEST_PIECE_BYTES = 512,
    MOST_BUCKETS = BLOCK_BYTES / SMALLEST_PIECE_BYTES,
    BUCKETS_PER_WORKER = 8,
    SAMPLES_PER_BUCKET = 16,
    /* The workers' rooms together take this part of a row's size. */
    ROOM_SHARE = 12,
    SMALLEST_ROOM_BYTES = 16 * SMALLEST_PIECE_BYTES,
    /* Measured: a row of less is sorted as fast by quicksort alone, if workers need not share it.
     */
    UNCACHED_BYTES = 8 * MIB,
    PIECES_AHEAD = 4
};

typedef struct sample_sort {
    const sorter *tools;
    int workers, levels;
    bool streams;
    int64_t count, key_bytes, block_keys, blocks, buckets;
    int64_t room_keys; /* each worker has two rooms */
    char *copy, *rooms;
    uint32_t *piece_ends; /* blocks x buckets, each from the start of its block */

    const char *source;
    char *target;
    element splitters[MOST_BUCKETS]; /* holds packed keys */
    bool is_constant[MOST_BUCKETS];
    int64_t starts[MOST_BUCKETS + 1];
} sample_sort;

static void plan_sample_sort(sample_sort *self, const sorter *tools, int64_t count, int workers) {
    int64_t size = tools->value_bytes, all_rooms = count * size / ROOM_SHARE;
    workers = (int)clamp64(all_rooms / (2 * SMALLEST_ROOM_BYTES), 1, workers);
    int64_t room = max64(all_rooms / (2 * workers), SMALLEST_ROOM_BYTES) / CACHE_LINE * CACHE_LINE;
    int64_t block = min64(room, BLOCK_BYTES);
    int64_t wanted =
        max64(divide_up(count * size, min64(room / 2, BUCKET_BYTES)), BUCKETS_PER_WORKER * workers);
    self->buckets =
        min64(power_of_two_above(wanted), power_of_two_below(block / SMALLEST_PIECE_BYTES));
    self->tools = tools;
    self->workers = workers;
    self->levels = __builtin_ctzll(self->buckets);
    self->count = count;
    self->key_bytes = size;
    self->block_keys = block / size;
    self->blocks = divide_up(count, self->block_keys);
    self->room_keys = room / size;
}

static kiln_status allocate_sample_sort(sample_sort *self, const task *work_item) {
    TRY(task_scratch(work_item, self->count * self->key_bytes, (void **)&self->copy));
    TRY(task_scratch(work_item, 2 * self->workers * self->room_keys * self->key_bytes,
                     (void **)&self->rooms));
    return task_scratch(work_item, self->blocks * self->buckets * sizeof *self->piece_ends,
                        (void **)&self->piece_ends);
}

int64_t sample_sort_extra_bytes(int64_t row_bytes) {
    int64_t pieces = row_bytes / SMALLEST_PIECE_BYTES + MOST_BUCKETS;
    return max64(row_bytes / ROOM_SHARE, 2 * SMALLEST_ROOM_BYTES) + 2 * CACHE_LINE +
           pieces * (int64_t)sizeof(uint32_t);
}

static char *room_of(const sample_sort *self, int worker, int which) {
    return self->rooms + (2 * worker + which) * self->room_keys * self->key_bytes;
}

static void write_out(const sample_sort *self, char *target, const char *source, int64_t count) {
    if (self->streams)
        self->tools->cpu->moves->stream(target, source, count * self->key_bytes);
    else
        memcpy(target, source, count * self->key_bytes);
}

static void find_splitters(sample_sort *self) {
    const sorter *tools = self->tools;
    int64_t count = self->buckets * SAMPLES_PER_BUCKET, size = self->key_bytes;
    int64_t step = self->count / count;
    char *sample = room_of(self, 0, 0);
    for (int64_t i = 0; i < count; i++) {
        int64_t place = i * step + scattered_place((uintptr_t)self->source + i, step);
        memcpy(sample + i * size, self->source + place * size, size);
    }
    tools->coding->encode(sample, sample, count, tools->rule);
    tools->keys->sort(sample, room_of(self, 0, 1), count);
    tools->keys->choose_splitters(self->splitters, self->is_constant, sample, self->buckets,
                                  SAMPLES_PER_BUCKET);
}

static void split_blocks(void *context, int64_t begin, int64_t end, int worker) {
    const sample_sort *self = context;
    const sorter *tools = self->tools;
    for (int64_t block = begin; block < end; block++) {
        int64_t first = block * self->block_keys, offset = first * self->key_bytes;
        int64_t count = min64(self->block_keys, self->count - first);
        tools->coding->encode(room_of(self, worker, 0), self->source + offset, count, tools->rule);
        tools->keys->split(room_of(self, worker, 0), room_of(self, worker, 1), count,
                           self->splitters, self->levels, self->piece_ends + block * self->buckets);
        write_out(self, self->copy + offset, room_of(self, worker, self->levels % 2), count);
    }
}

static void place_buckets(sample_sort *self) {
    memset(self->starts, 0, (self->buckets + 1) * sizeof *self->starts);
    for (int64_t block = 0; block < self->blocks; block++)
        for (int64_t bucket = 0; bucket < self->buckets; bucket++)
            self->starts[bucket + 1] += self->piece_ends[block * self->buckets + bucket];
}

static int64_t bucket_size(const sample_sort *self, int64_t bucket) {
    return self->starts[bucket + 1] - self->starts[bucket];
}

static char *bucket_target(const sample_sort *self, int64_t bucket) {
    return self->target + self->starts[bucket] * self->key_bytes;
}

static const char *find_piece(const sample_sort *self, int64_t block, int64_t bucket,
                              int64_t *bytes) {
    const uint32_t *end = self->piece_ends + block * self->buckets + bucket;
    int64_t begin = bucket > 0 ? end[-1] : 0;
    *bytes = (*end - begin) * self->key_bytes;
    return self->copy + (block * self->block_keys + begin) * self->key_bytes;
}

/* Pieces are too short for the processor to fetch ahead by itself. */
static void gather_bucket(const sample_sort *self, int64_t bucket, char *target) {
    for (int64_t block = 0, bytes; block < self->blocks; block++) {
        if (block + PIECES_AHEAD < self->blocks) {
            const char *later = find_piece(self, block + PIECES_AHEAD, bucket, &bytes);
            for (int64_t i = 0; i < min64(bytes, 4 * SMALLEST_PIECE_BYTES); i += CACHE_LINE)
                __builtin_prefetch(later + i);
        }
        const char *piece = find_piece(self, block, bucket, &bytes);
        memcpy(target, piece, bytes);
        target += bytes;
    }
}

static bool outgrows_rooms(const sample_sort *self, int64_t bucket) {
    return !self->is_constant[bucket] && bucket_size(self, bucket) > 2 * self->room_keys;
}

static void sort_and_decode(const sorter *tools, char *keys, char *spare, int64_t count) {
    tools->keys->sort(keys, spare, count);
    tools->coding->decode(keys, keys, count, tools->rule);
}

/* A bucket too large for one room is sorted in its place, with both rooms as its spare. One too
 * large for both waits there until the copy is free. */
static void sort_buckets(void *context, int64_t begin, int64_t end, int worker) {
    const sample_sort *self = context;
    char *room = room_of(self, worker, 0);
    for (int64_t bucket = begin; bucket < end; bucket++) {
        int64_t count = bucket_size(self, bucket);
        char *target = bucket_target(self, bucket);
        if (count == 0 || self->is_constant[bucket]) continue;
        if (count <= self->room_keys) {
            gather_bucket(self, bucket, room);
            sort_and_decode(self->tools, room, room_of(self, worker, 1), count);
            write_out(self, target, room, count);
        } else {
            gather_bucket(self, bucket, target);
            if (!outgrows_rooms(self, bucket)) sort_and_decode(self->tools, target, room, count);
        }
    }
}

static void sort_large_buckets(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const sample_sort *self = context;
    for (int64_t bucket = begin; bucket < end; bucket++)
        if (outgrows_rooms(self, bucket))
            sort_and_decode(self->tools, bucket_target(self, bucket),
                            self->copy + self->starts[bucket] * self->key_bytes,
                            bucket_size(self, bucket));
}

/* By places in the row, since one constant bucket can be most of it. */
static void fill_constant_buckets(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const sample_sort *self = context;
    const sorter *tools = self->tools;
    for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
        int64_t first = max64(begin, self->starts[bucket]),
                last = min64(end, self->starts[bucket + 1]);
        if (!self->is_constant[bucket] || first >= last) continue;
        element value;
        tools->coding->decode(&value, (const char *)self->splitters + bucket * self->key_bytes, 1,
                              tools->rule);
        tools->keys->fill(self->target + first * self->key_bytes, &value, last - first);
    }
}

static void sample_sort_row(sample_sort *self, char *target, const char *source) {
    self->source = source;
    self->target = target;
    find_splitters(self);
    parallel_for(self->workers, self->blocks, split_blocks, self);
    place_buckets(self);
    parallel_for(self->workers, self->buckets, sort_buckets, self);
    bool any_large = false, any_constant = false;
    for (int64_t bucket = 0; bucket < self->buckets; bucket++) {
        any_large |= outgrows_rooms(self, bucket);
        any_constant |= self->is_constant[bucket];
    }
    if (any_large) parallel_for(self->workers, self->buckets, sort_large_buckets, self);
    if (any_constant) parallel_for(self->workers, self->count, fill_constant_buckets, self);
}

fitness offer_sample_sort(const device *self, const task *work_item) {
    const operand *input = work_item->inputs;
    int64_t size = dtype_size(input->dtype), bytes = input->layout.shape[1] * size;
    if (size == 1 || bytes < 2 * SMALLEST_ROOM_BYTES) return DECLINES;
    if (bytes >= UNCACHED_BYTES) return PREFERRED;
    int64_t rows = input->layout.shape[0];
    int workers = parallel_workers(as_cpu(self), &work_item->work);
    int64_t sharers = min64(workers, bytes / (ROOM_SHARE * 2 * SMALLEST_ROOM_BYTES));
    bool gains = sharers > rows || (sharers == workers && !rows_occupy_workers(rows, workers));
    return gains ? PREFERRED : ABLE;
}

kiln_status run_sample_sort(device *self, const task *work_item) {
    row_sort job = row_sort_create(self, work_item);
    sample_sort state;
    plan_sample_sort(&state, &job.sorter, job.length, job.workers);
    state.streams = cpu_should_stream(job.output_pitch);
    TRY(allocate_sample_sort(&state, work_item));
    for (int64_t row = 0; row < job.rows; row++)
        sample_sort_row(&state, job.output + row * job.output_pitch,
                        job.input + row * job.input_pitch);
    return KILN_OK;
}
