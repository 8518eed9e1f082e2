/* What the map and fold skeletons share. The host defines:
 *
 *   RANK, POSITION   the number of axes, and the integer type of positions
 *   WIDTH            how many neighbours along the last axis an item takes: its pack
 *   INPUTS(X)        X(index, type, aligned) for each input
 *   SCALARS(X)       X(register, type)
 *   OUTPUTS(X)       X(index, type, register, combining op)
 *   PROGRAM          statements that compute the registers from r0, r1, ... and the scalars */

typedef struct {
    POSITION sizes[RANK];
} extents;

typedef struct {
    POSITION offset, strides[RANK];
} placement;

/* Sets at[first] to at[last - 1] from a row-major count of packs. */
INLINE void unravel(POSITION item, const extents *space, int first, int last, POSITION *at) {
#pragma unroll
    for (int axis = last - 1; axis >= first; axis--) {
        POSITION width = axis == RANK - 1 ? WIDTH : 1,
                 count = (space->sizes[axis] + width - 1) / width;
        POSITION rest = axis == first ? 0 : item / count;
        at[axis] = (item - rest * count) * width;
        item = rest;
    }
}

INLINE POSITION locate(const placement *where, const POSITION *at, int rank) {
    POSITION result = where->offset;
#pragma unroll
    for (int axis = 0; axis < rank; axis++) result += at[axis] * where->strides[axis];
    return result;
}

#define DEFINE_PACK(name, type)                                     \
    typedef struct __attribute__((aligned(WIDTH * sizeof(type)))) { \
        type lanes[WIDTH];                                          \
    } name;
#define INPUT_PACK(index, type, aligned) DEFINE_PACK(input_pack##index, type)
#define OUTPUT_PACK(index, type, result, op) DEFINE_PACK(output_pack##index, type)
INPUTS(INPUT_PACK)
OUTPUTS(OUTPUT_PACK)

#define INPUT_PARAMETER(index, type, aligned) \
    , __global const type *input##index, placement from##index
#define OUTPUT_PARAMETER(index, type, result, op) \
    , __global type *output##index, placement to##index
#define SCALAR_PARAMETER(index, type) , type r##index
#define OPERAND_PARAMETERS \
    INPUTS(INPUT_PARAMETER) OUTPUTS(OUTPUT_PARAMETER) SCALARS(SCALAR_PARAMETER)

#define EACH_LANE _Pragma("unroll") for (int lane = 0; lane < WIDTH; lane++)

/* These use `at`, and `live`, the number of lanes inside the array. The others repeat the last. */
#define LOAD_PACK(index, type, aligned)                                             \
    input_pack##index in##index;                                                    \
    {                                                                               \
        __global const type *first = input##index + locate(&from##index, at, RANK); \
        if (aligned && live == WIDTH)                                               \
            in##index = *(__global const input_pack##index *)first;                 \
        else                                                                        \
            EACH_LANE in##index.lanes[lane] =                                       \
                first[min(lane, live - 1) * from##index.strides[RANK - 1]];         \
    }
#define TAKE_LANE(index, type, aligned) type r##index = in##index.lanes[lane];

INLINE int live_lanes(const extents *space, const POSITION *at) {
    return WIDTH == 1 ? 1 : (int)min((POSITION)WIDTH, space->sizes[RANK - 1] - at[RANK - 1]);
}
