/* Skeleton of a fused fold. The first KEPT_RANK axes are kept and the rest reduced. A unit is one
 * chunk of one output. `lanes` items share it: each combines every lanes-th pack, at most 128 of
 * them, and a tree in local memory joins the items. With several chunks the results are partial and
 * the host runs a fold over them, so the rounding error grows with the log of the length.
 *
 * ALONG_ROWS says that the contiguous axis is reduced. Neighbouring items then share a unit, and
 * otherwise take neighbouring outputs; either way their loads coalesce. */
#include "cl/fused/operands.h"

typedef struct {
    POSITION output_count, steps, lanes, chunks, chunk_steps, shortest;
} fold_plan;

#define START(index, type, result, op) \
    type sums##index[WIDTH];           \
    EACH_LANE sums##index[lane] = op##_identity_##type();
#define ACCUMULATE(index, type, result, op) \
    sums##index[lane] = op##_##type(sums##index[lane], result);
#define JOIN_LANES(index, type, result, op) \
    type total##index = sums##index[0];     \
    EACH_LANE if (lane > 0) total##index = op##_##type(total##index, sums##index[lane]);

/* Where some operand has ended. */
#if RAGGED
#define LOAD_LATE(index, type, aligned)                                                 \
    type r##index =                                                                     \
        input##index[at[RANK - 1] < from##index.length ? locate(&from##index, at, RANK) \
                                                       : from##index.offset];
#define ACCUMULATE_LATE(index, type, result, op) \
    if (at[RANK - 1] < to##index.length) ACCUMULATE(index, type, result, op)
#else
#define LOAD_LATE LOAD_ONE
#define ACCUMULATE_LATE ACCUMULATE
#endif

#define DECLARE_SHARED(index, type, result, op) __local type shared##index[GROUP_SIZE];
#define SHARE(index, type, result, op) shared##index[item] = total##index;
#define JOIN_ITEMS(index, type, result, op) \
    shared##index[item] = total##index = op##_##type(total##index, shared##index[partner]);
#define STORE(index, type, result, op) \
    output##index[locate(&to##index, at, KEPT_RANK) + chunk] = total##index;

GROUP_KERNEL fold(extents space, fold_plan plan OPERAND_PARAMETERS) {
    int item = (int)get_local_id(0), lanes = SHARES_OUTPUTS ? (int)plan.lanes : 1,
        units = GROUP_SIZE / lanes;
    int rank_in_unit = ALONG_ROWS ? item % lanes : item / units;
    POSITION unit = (POSITION)get_group_id(0) * units + (ALONG_ROWS ? item / lanes : item % units);
    bool exists = unit < plan.output_count * plan.chunks;
    POSITION chunk = ALONG_ROWS ? unit % plan.chunks : unit / plan.output_count, at[RANK];
    unravel(ALONG_ROWS ? unit / plan.chunks : unit % plan.output_count, &space, 0, KEPT_RANK, at);

    OUTPUTS(START)
    POSITION end = exists ? min(plan.steps, (chunk + 1) * plan.chunk_steps) : 0;
    for (POSITION step = chunk * plan.chunk_steps + rank_in_unit; step < end; step += lanes) {
        unravel(step, &space, KEPT_RANK, RANK, at);
        if (RAGGED ? at[RANK - 1] + WIDTH <= plan.shortest : PACK_IS_WHOLE) {
            INPUTS(LOAD_PACK)
            EACH_LANE {
                INPUTS(TAKE_LANE)
                PROGRAM
                OUTPUTS(ACCUMULATE)
            }
        } else {
            const int lane = 0;
            EACH_LEFT_OVER {
                INPUTS(LOAD_LATE)
                PROGRAM
                OUTPUTS(ACCUMULATE_LATE)
            }
        }
    }
    OUTPUTS(JOIN_LANES)

#if SHARES_OUTPUTS
    OUTPUTS(DECLARE_SHARED)
    OUTPUTS(SHARE)
    for (int reach = lanes / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int partner = item + (ALONG_ROWS ? reach : reach * units);
        if (rank_in_unit < reach) {
            OUTPUTS(JOIN_ITEMS)
        }
    }
#endif
    if (exists && rank_in_unit == 0) {
        OUTPUTS(STORE)
    }
}
