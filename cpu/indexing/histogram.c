/* Histograms. The samples are cut into parts, each with its own totals, which are then added in
 * order. Float weights are summed in f64, and their parts depend on the shapes alone. */
#include "cpu/indexing/searcher.h"
#include <string.h>

enum {
    SAMPLES_PER_TOTAL = 4, /* the fewest that repay clearing a part's totals and adding them up */
    SMALLEST_PART = 16 * KIB,
    MOST_FLOAT_PARTS = 64,
    TOTALS_PER_LINE = 8,
    BYTE_VALUES = 256,
    BYTE_TABLES = ADDRESS_BATCH, /* so that equal neighbours do not wait for one counter */
    FEWEST_BYTES = 16 * KIB,
    MOST_BYTES = 1 << 30
};

typedef union total {
    uint64_t integer;
    double real;
} total;

typedef struct histogram_run {
    const task *task;
    searcher searcher; /* a bincount uses its samples alone */
    block_reader weights;
    bool real, counts_bytes;
    int64_t count, part_length, parts, slots, pitch;
    total *totals;
} histogram_run;

static const int64_t *find_bins(const histogram_run *run, int64_t first, int64_t count,
                                int64_t *room) {
    if (run->searcher.kernels) {
        searcher_find(&run->searcher, room, first, count, SEARCH_BIN);
        return room;
    }
    return read_block(&run->searcher.samples, first, count, room);
}

/* Only a bincount's sample can be outside the slots. */
static bool are_in_slots(const histogram_run *run, const int64_t *bins, int64_t first,
                         int64_t count) {
    int64_t signs = 0, last = run->slots - 1;
#pragma omp simd reduction(| : signs)
    for (int64_t i = 0; i < count; i++) signs |= bins[i] | (int64_t)((uint64_t)last - bins[i]);
    if (signs >= 0) return true;
    while (*bins >= 0 && *bins <= last) bins++, first++;
    fault_report(run->task->fault, first);
    return false;
}

INLINE void add_weight(total *sum, const total *weights, int64_t i, bool weighted, bool real) {
    if (real)
        sum->real += weights[i].real;
    else
        sum->integer += weighted ? weights[i].integer : 1;
}

INLINE void add_weights(total *totals, const int64_t *bins, const total *weights, int64_t count,
                        bool weighted, bool real) {
    int64_t done = 0;
    for (; done + ADDRESS_BATCH <= count; done += ADDRESS_BATCH) {
        int64_t batch[ADDRESS_BATCH];
        EACH_IN_BATCH(i) batch[i] = bins[done + i];
        EACH_IN_BATCH(i) add_weight(&totals[batch[i]], weights, done + i, weighted, real);
    }
    for (; done < count; done++) add_weight(&totals[bins[done]], weights, done, weighted, real);
}

static void add_block(const histogram_run *run, total *totals, int64_t first, int64_t count) {
    _Alignas(64) int64_t room[2][SEARCH_BLOCK];
    const int64_t *bins = find_bins(run, first, count, room[0]);
    if (!run->searcher.kernels && !are_in_slots(run, bins, first, count)) return;
    const total *weights =
        run->weights.data ? read_block(&run->weights, first, count, room[1]) : NULL;
    if (!weights)
        add_weights(totals, bins, NULL, count, false, false);
    else if (run->real)
        add_weights(totals, bins, weights, count, true, true);
    else
        add_weights(totals, bins, weights, count, true, false);
}

/* Counts each value that a byte can have, and looks up only those. */
static void add_bytes(const histogram_run *run, total *totals, const uint8_t *bytes,
                      int64_t count) {
    uint32_t counts[BYTE_VALUES][BYTE_TABLES] = {0};
    int64_t done = 0, bins[BYTE_VALUES];
    for (; done + BYTE_TABLES <= count; done += BYTE_TABLES) {
        int64_t batch[BYTE_TABLES];
        EACH_IN_BATCH(table) batch[table] = bytes[done + table];
        EACH_IN_BATCH(table) counts[batch[table]][table]++;
    }
    for (; done < count; done++) counts[bytes[done]][0]++;
    uint8_t values[BYTE_VALUES];
    for (int i = 0; i < BYTE_VALUES; i++) values[i] = bins[i] = i;
    searcher each_value = run->searcher;
    each_value.samples.data = (const char *)values;
    if (each_value.kernels) searcher_find(&each_value, bins, 0, BYTE_VALUES, SEARCH_BIN);
    for (int i = 0; i < BYTE_VALUES; i++)
        for (int table = 0; table < BYTE_TABLES && bins[i] < run->slots; table++)
            totals[bins[i]].integer += counts[i][table];
}

static void total_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const histogram_run *run = context;
    for (int64_t part = begin; part < end; part++) {
        total *totals = run->totals + part * run->pitch;
        memset(totals, 0, run->slots * sizeof *totals);
        int64_t stop = min64((part + 1) * run->part_length, run->count);
        int64_t block = run->counts_bytes ? MOST_BYTES : SEARCH_BLOCK;
        for (int64_t first = part * run->part_length; first < stop; first += block) {
            int64_t count = min64(block, stop - first);
            if (run->counts_bytes)
                add_bytes(run, totals, (const uint8_t *)run->searcher.samples.data + first, count);
            else
                add_block(run, totals, first, count);
        }
    }
}

static void add_parts(void *context, int64_t begin, int64_t end, int worker) {
    (void)worker;
    const histogram_run *run = context;
    void *out = operand_address(run->task->outputs);
    bool narrows = run->task->outputs[0].dtype == KILN_F32;
    for (int64_t slot = begin; slot < end; slot++) {
        total sum = run->totals[slot];
        for (int64_t part = 1; part < run->parts; part++) {
            total next = run->totals[part * run->pitch + slot];
            sum = run->real ? (total){.real = sum.real + next.real}
                            : (total){sum.integer + next.integer};
        }
        if (narrows)
            ((float *)out)[slot] = (float)sum.real;
        else
            ((total *)out)[slot] = sum;
    }
}

kiln_status cpu_run_histogram(device *self, const task *work_item) {
    const cpu_device *cpu = as_cpu(self);
    const operand *weights = histogram_weights(work_item), *output = work_item->outputs;
    histogram_run run = {work_item, .real = output->dtype != KILN_I64,
                         .count = layout_count(&work_item->inputs[0].layout),
                         .slots = output->layout.shape[0]};
    if (work_item->kind == &histogram_task)
        TRY(searcher_init(&run.searcher, cpu, work_item));
    else
        run.searcher.samples = block_reader_create(cpu, work_item->inputs, KILN_I64);
    if (weights) run.weights = block_reader_create(cpu, weights, run.real ? KILN_F64 : KILN_I64);
    /* A bincount of i8 must know where a negative one is. */
    run.counts_bytes = !weights && run.count >= FEWEST_BYTES && run.searcher.samples.size == 1 &&
                       (run.searcher.kernels || work_item->inputs[0].dtype != KILN_I8);
    int workers = parallel_workers(cpu, &work_item->work);
    run.parts = clamp64(run.count / max64(SMALLEST_PART, run.slots * SAMPLES_PER_TOTAL), 1,
                        run.real ? MOST_FLOAT_PARTS : workers);
    run.part_length = round_up(divide_up(run.count, run.parts), SEARCH_BLOCK);
    run.pitch = round_up(run.slots, TOTALS_PER_LINE) + TOTALS_PER_LINE;
    TRY(task_scratch(work_item, run.parts * run.pitch * sizeof(total), (void **)&run.totals));
    parallel_for(workers, run.parts, total_parts, &run);
    parallel_for(run.parts * run.slots > SMALLEST_PART ? workers : 1, run.slots, add_parts, &run);
    return KILN_OK;
}
