/* Skeleton of a fused map. Each item computes one pack, so neighbouring items touch neighbouring
 * memory. With WIDTH over 1, outputs are contiguous and aligned along the last axis. An output may
 * be an input, since an item loads all that it needs before it stores. */
#include "cl/fused/operands.h"

#define DECLARE_RESULT(index, type, result, op) type out##index[WIDTH];
#define PUT_LANE(index, type, result, op) out##index[lane] = result;
#define STORE_PACK(index, type, result, op) \
    STORE_WHOLE(type, out##index, output##index + locate(&to##index, at, RANK));
#define STORE_ONE(index, type, result, op) output##index[locate(&to##index, at, RANK)] = result;

__kernel void map(extents space, POSITION item_count OPERAND_PARAMETERS) {
    POSITION item = (POSITION)get_global_id(0), at[RANK];
    if (item >= item_count) return;
    unravel(item, &space, 0, RANK, at);
    if (PACK_IS_WHOLE) {
        INPUTS(LOAD_PACK)
        OUTPUTS(DECLARE_RESULT)
        EACH_LANE{INPUTS(TAKE_LANE) PROGRAM OUTPUTS(PUT_LANE)} OUTPUTS(STORE_PACK)
    } else {
        EACH_LEFT_OVER {
            INPUTS(LOAD_ONE)
            PROGRAM
            OUTPUTS(STORE_ONE)
        }
    }
}
