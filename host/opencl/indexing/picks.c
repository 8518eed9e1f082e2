/* Launches cl/indexing/move.cl and accumulate.cl. */
#include "host/opencl/indexing/methods.h"
#include "src/core/sort.h"

enum { CHUNK = 256, MOST_HASHED_INDICES = INT32_MAX };

#define PICK_ARGUMENTS(picks, axes, work_item)                                     \
    ARGUMENT(axes), ARGUMENT((picks)->origin), ARGUMENT((picks)->indices->memory), \
        ARGUMENT_AS(cl_int, (picks)->indices->dtype == KILN_I64), ARGUMENT((work_item)->fault)

/* The axes along which the index changes, or else the others. */
static pick_space part_of(const pick_space *whole, bool indexed) {
    pick_space part = {.step = whole->step, .limit = whole->limit};
    for (int axis = 0; axis < whole->rank; axis++)
        if ((whole->axes[axis].stride.index != 0) == indexed)
            part.axes[part.rank++] = whole->axes[axis];
    return part;
}

static int64_t space_count(const pick_space *space) {
    int64_t count = 1;
    for (int axis = 0; axis < space->rank; axis++) count *= space->axes[axis].size;
    return count;
}

static int bits_to_hold(int64_t number) { return 64 - __builtin_clzll(number); }

bool opencl_can_accumulate(int64_t targets, int64_t indices) {
    return bits_to_hold(targets) + bits_to_hold(indices) <= 64;
}

fitness opencl_offer_scatter(const device *self, const task *work_item) {
    (void)self;
    picking picks = picking_of(work_item);
    pick_space indexed = part_of(&picks.space, true);
    int64_t count = space_count(&indexed);
    bool able = picks.adds ? opencl_can_accumulate(layout_count(&picks.array->layout), count)
                           : picks.distinct || count <= MOST_HASHED_INDICES;
    return able ? PREFERRED : DECLINES;
}

/* Pairs neighbouring elements of the runs that an index moves, if every pair is aligned. */
static bool pair_elements(picking *picks) {
    pick_space *space = &picks->space;
    pick_axis *run = space->axes;
    int64_t odd = run->size | space->step | picks->origin.array | picks->origin.dense;
    for (int axis = 1; axis < space->rank; axis++)
        odd |= space->axes[axis].stride.array | space->axes[axis].stride.dense;
    if (odd & 1 || run->stride.index != 0 || run->stride.array != 1 || run->stride.dense != 1)
        return false;
    run->size /= 2, space->step /= 2, picks->origin.array /= 2, picks->origin.dense /= 2;
    for (int axis = 1; axis < space->rank; axis++)
        space->axes[axis].stride.array /= 2, space->axes[axis].stride.dense /= 2;
    return true;
}

static kiln_status find_winners(const indexing_program *code, const task *work_item,
                                const picking *picks, void **winners, void **slots) {
    pick_space indexed = part_of(&picks->space, true);
    int64_t count = space_count(&indexed), slot_count = power_of_two_above(2 * count);
    if (count == 1) return KILN_OK;
    void *targets;
    TRY(task_scratch(work_item, count * sizeof(cl_long), &targets));
    TRY(task_scratch(work_item, count * sizeof(cl_uint), slots));
    TRY(task_scratch(work_item, slot_count * sizeof(cl_uint), winners));
    TRY(launch_items(code, "list_targets", count,
                     ARGUMENTS(PICK_ARGUMENTS(picks, indexed, work_item), ARGUMENT(count),
                               ARGUMENT(targets), ARGUMENT(*winners), ARGUMENT(slot_count))));
    return launch_items(code, "claim", count,
                        ARGUMENTS(ARGUMENT(count), ARGUMENT(targets), ARGUMENT(*winners),
                                  ARGUMENT_AS(cl_int, __builtin_ctzll(slot_count)),
                                  ARGUMENT(*slots)));
}

kiln_status opencl_run_picks(device *self, const task *work_item) {
    picking picks = picking_of(work_item);
    if (picks.adds) return opencl_accumulate(self, work_item, &picks);
    int64_t size = dtype_size(picks.array->dtype);
    while (size < WIDEST_ELEMENT && pair_elements(&picks)) size *= 2;
    indexing_program code;
    indexing_program_init(&code, self, "cl/indexing/move.cl", dtype_unsigned(size));
    void *winners = NULL, *slots = NULL;
    if (picks.writes && !picks.distinct)
        TRY(find_winners(&code, work_item, &picks, &winners, &slots));
    int64_t count = space_count(&picks.space);
    return launch_items(&code, "move", count,
                        ARGUMENTS(PICK_ARGUMENTS(&picks, picks.space, work_item),
                                  ARGUMENT(picks.array->memory), ARGUMENT(picks.dense->memory),
                                  ARGUMENT(count), ARGUMENT_AS(cl_int, picks.writes),
                                  ARGUMENT(winners), ARGUMENT(slots)));
}

kiln_status opencl_run_locate(device *self, const task *work_item) {
    const operand *input = work_item->inputs;
    const coordinate_rule *rule = work_item->parameters;
    indexing_program code;
    indexing_program_init(&code, self, "cl/indexing/move.cl", KILN_U32);
    return launch_items(
        &code, "locate", input->layout.shape[0],
        ARGUMENTS(OPERAND_ARGUMENTS(input), ARGUMENT_AS(cl_int, input->dtype == KILN_I64),
                  ARGUMENT_AS(cl_int, input->layout.shape[1]), ARGUMENT(input->layout.shape[0]),
                  ARGUMENT(*rule), ARGUMENT(work_item->outputs[0].memory),
                  ARGUMENT_AS(cl_int, work_item->outputs[0].dtype == KILN_I32),
                  ARGUMENT(work_item->fault)));
}

static kiln_status sort_keys(device *self, const task *owner, void **keys, int64_t count) {
    if (count == 1) return KILN_OK;
    operand row = {*keys, KILN_U64};
    layout_pack(&row.layout, KILN_SHAPE(1, count));
    operand sorted = row;
    TRY(task_scratch(owner, count * sizeof(cl_ulong), keys));
    sorted.memory = *keys;
    return sort_as_step(self, owner, &row, &sorted, false, NULL);
}

kiln_status opencl_accumulate(device *self, const task *owner, const picking *picks) {
    pick_space indexed = part_of(&picks->space, true), shared = part_of(&picks->space, false);
    int64_t count = space_count(&indexed), shared_count = space_count(&shared);
    int64_t nowhere = layout_count(&picks->array->layout), sums = count / CHUNK * shared_count;
    cl_int pick_bits = bits_to_hold(count);
    indexing_program code;
    indexing_program_init(&code, self, "cl/indexing/accumulate.cl",
                          accumulated_type(picks->array->dtype));
    define_integer(&code.definitions, "CHUNK", CHUNK);
    void *keys, *chunk_sums = NULL;
    TRY(task_scratch(owner, count * sizeof(cl_ulong), &keys));
    if (sums > 0) TRY(task_scratch(owner, sums * dtype_size(picks->array->dtype), &chunk_sums));
    TRY(launch_items(&code, "make_keys", count,
                     ARGUMENTS(PICK_ARGUMENTS(picks, indexed, owner), ARGUMENT(count),
                               ARGUMENT(pick_bits), ARGUMENT(nowhere), ARGUMENT(keys))));
    TRY(sort_keys(self, owner, &keys, count));
    kernel_argument arguments[] = {ARGUMENT(indexed),
                                   ARGUMENT(shared),
                                   ARGUMENT(shared_count),
                                   ARGUMENT(keys),
                                   ARGUMENT(count),
                                   ARGUMENT(pick_bits),
                                   ARGUMENT(picks->dense->memory),
                                   ARGUMENT(picks->origin.dense),
                                   ARGUMENT(chunk_sums),
                                   ARGUMENT(nowhere),
                                   ARGUMENT(picks->array->memory)};
    if (sums > 0) TRY(launch_items(&code, "sum_chunks", sums, COUNT_OF(arguments) - 2, arguments));
    return launch_items(&code, "sum_runs", count * shared_count, COUNT_OF(arguments), arguments);
}
