/* Searching a table. With enough samples to repay it, a guide takes each straight to a window of
 * the table: one entry wide for evenly spaced edges, and at worst the whole table. */
#include "cpu/indexing/searcher.h"

#include <float.h>
#include <string.h>

enum {
    BUCKETS_PER_ENTRY = 8,
    MOST_BUCKETS = 1 << 21, /* f32 counts them exactly */
    SAMPLES_PER_BUCKET = 4, /* making a bucket costs about as much as a few steps of a search */
    FEWEST_BUCKETS = 16,
    MOST_FLAGS = 4 * MIB, /* past these, a guide stays in cache better */
    FLAGS_PER_SAMPLE = 8
};

block_reader block_reader_create(const cpu_device *cpu, const operand *source, kiln_dtype dtype) {
    return (block_reader){
        operand_address(source), dtype_size(source->dtype),
        source->dtype == dtype ? NULL : cpu->casts[dtype_in_kernels(source->dtype)][dtype]};
}

/* Spans the entries that f32 can subtract. Any others fall in the first and last buckets. */
static bool fit_buckets(searcher *self, int64_t buckets) {
    search_table *table = &self->table;
    double ends[2];
    for (int64_t side = 0; side < 2; side++) {
        ends[side] = NAN;
        for (int64_t i = 0; i < table->length && !(fabs(ends[side]) < FLT_MAX / 2); i++)
            ends[side] = self->kernels->entry(table->entries, side ? table->length - 1 - i : i);
    }
    table->low = ends[0];
    table->scale = (double)(buckets - 1) / (ends[1] - ends[0]);
    table->last_bucket = (i32)buckets - 1;
    return table->scale > FLT_MIN && table->scale < FLT_MAX && fabs(table->low) < FLT_MAX;
}

static void fill_guide(searcher *self, u32 *starts, int64_t entry_size) {
    search_table *table = &self->table;
    memset(starts, 0, (table->last_bucket + 1) * sizeof *starts);
    for (int64_t first = 0; first < table->length; first += SEARCH_BLOCK) {
        i32 buckets[SEARCH_BLOCK];
        int64_t count = min64(SEARCH_BLOCK, table->length - first);
        self->kernels->buckets(buckets, (const char *)table->entries + first * entry_size, count,
                               table);
        for (int64_t i = 0; i < count; i++) starts[buckets[i]]++;
    }
    int64_t window = 0, before = 0;
    for (int64_t i = 0; i <= table->last_bucket; i++) window = max64(window, starts[i]);
    for (int64_t i = 0, latest = table->length - window; i <= table->last_bucket; i++) {
        int64_t entries = starts[i];
        starts[i] = (u32)min64(before, latest);
        before += entries;
    }
    table->window = window;
    table->starts = starts;
}

/* Centres a bucket on each edge, and says whether each falls in its own. */
static bool fit_even_edges(searcher *self, int64_t entry_size) {
    search_table *table = &self->table;
    if (table->length > MOST_BUCKETS || !fit_buckets(self, table->length)) return false;
    table->low -= 0.5 / table->scale;
    bool is_even = fabs(table->low) < FLT_MAX;
    for (int64_t first = 0; is_even && first < table->length; first += SEARCH_BLOCK) {
        i32 buckets[SEARCH_BLOCK];
        int64_t count = min64(SEARCH_BLOCK, table->length - first);
        self->kernels->buckets(buckets, (const char *)table->entries + first * entry_size, count,
                               table);
        for (int64_t i = 0; i < count; i++) is_even &= buckets[i] == first + i;
    }
    return is_even;
}

static kiln_status order_edges(searcher *self, const cpu_device *cpu, const task *work_item) {
    search_table *table = &self->table;
    kiln_dtype dtype = work_item->inputs[1].dtype;
    int64_t size = dtype_size(dtype);
    void *copy = NULL;
    if (work_item->kind == &digitize_task)
        TRY(task_scratch(work_item, table->length * size, &copy));
    self->reversed = copy && self->kernels->descends(table->entries, table->length);
    int64_t bad = self->kernels->find_disorder(table->entries, table->length, self->reversed);
    if (bad >= 0) fault_report(work_item->fault, bad);
    if (!self->reversed) return KILN_OK;
    cpu->moves->by_size[size_class(dtype)](
        copy, 0, size, (const char *)table->entries + (table->length - 1) * size, 0, -size, 1,
        table->length);
    table->entries = copy;
    return KILN_OK;
}

/* Integer members in a short range become a flag for each value. The scratch depends on the shapes
 * alone, so it is as long as the longest range that is taken. */
static kiln_status flag_members(searcher *self, const task *work_item) {
    int64_t room = min64(layout_count(&work_item->inputs[0].layout) * FLAGS_PER_SAMPLE, MOST_FLAGS);
    void *flags;
    TRY(task_scratch(work_item, room, &flags));
    self->kernels->flag_entries(&self->table, flags, room);
    return KILN_OK;
}

kiln_status searcher_init(searcher *self, const cpu_device *cpu, const task *work_item) {
    const operand *samples = work_item->inputs, *table = &work_item->inputs[1];
    int64_t length = table->layout.shape[0];
    *self = (searcher){ISA_PICK(cpu->isa, search_tables)->of[table->dtype],
                       {operand_address(table), length, length},
                       block_reader_create(cpu, samples, table->dtype)};
    if (work_item->kind->fault) TRY(order_edges(self, cpu, work_item));
    if (work_item->outputs[0].dtype == KILN_BOOL && self->kernels->flag_entries)
        TRY(flag_members(self, work_item));
    int64_t affordable = layout_count(&samples->layout) / SAMPLES_PER_BUCKET;
    int64_t buckets = min64(min64(length * BUCKETS_PER_ENTRY, affordable), MOST_BUCKETS);
    if (buckets < FEWEST_BUCKETS || length > min64(affordable * FEWEST_BUCKETS, UINT32_MAX))
        return KILN_OK;
    void *starts;
    TRY(task_scratch(work_item, buckets * sizeof(u32), &starts));
    self->table.is_even =
        work_item->kind == &histogram_task && fit_even_edges(self, dtype_size(table->dtype));
    if (!self->table.flags && !self->table.is_even && fit_buckets(self, buckets))
        fill_guide(self, starts, dtype_size(table->dtype));
    return KILN_OK;
}

typedef struct search_run {
    searcher searcher;
    const cpu_device *cpu;
    search_mode mode;
    char *out;
    int64_t count, size;
} search_run;

static void search_blocks(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const search_run *run = context;
    bool streams = cpu_should_stream(run->count * run->size);
    for (int64_t first = begin * SEARCH_BLOCK; first < end * SEARCH_BLOCK; first += SEARCH_BLOCK) {
        _Alignas(64) int64_t stage[SEARCH_BLOCK];
        int64_t count = min64(SEARCH_BLOCK, run->count - first);
        void *target = run->out + first * run->size;
        int64_t *found = streams ? stage : target;
        searcher_find(&run->searcher, found, first, count, run->mode);
        for (int64_t i = 0; run->searcher.reversed && i < count; i++)
            found[i] = run->searcher.table.length - found[i];
        if (streams) run->cpu->moves->stream(target, stage, count * run->size);
    }
}

kiln_status cpu_run_search(device *self, const task *work_item) {
    const operand *output = work_item->outputs;
    search_run run = {.cpu = as_cpu(self),
                      .mode = *(const search_mode *)work_item->parameters,
                      .out = operand_address(output),
                      .count = layout_count(&output->layout),
                      .size = dtype_size(output->dtype)};
    TRY(searcher_init(&run.searcher, run.cpu, work_item));
    parallel_for(parallel_workers(run.cpu, &work_item->work), divide_up(run.count, SEARCH_BLOCK),
                 search_blocks, &run);
    return KILN_OK;
}
