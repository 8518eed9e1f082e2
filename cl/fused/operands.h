/* What the map and fold skeletons share. The host defines:
 *
 *   RANK, POSITION   the number of axes, and the integer type of positions
 *   WIDTH            how many neighbours along the last axis an item takes: its pack
 *   RAGGED           whether operands have their own lengths along the last axis
 *   INPUTS(X)        X(index, type, aligned) for each input
 *   SCALARS(X)       X(register, type)
 *   OUTPUTS(X)       X(index, type, register, combining op)
 *   PROGRAM          statements that compute the registers from r0, r1, ... and the scalars */

typedef struct {
    POSITION sizes[RANK];
} extents;

typedef struct {
    POSITION offset, strides[RANK];
#if RAGGED
    POSITION length;
#endif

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

/* Packs are private arrays. Whole ones move as aligned vectors, which only real types have. */
#if WIDTH > 1
#define VECTOR_OF(type) JOIN(BUILT_IN_##type, WIDTH)
#define LOAD_WHOLE(type, pack, address) \
    JOIN(vstore, WIDTH)(*(__global const VECTOR_OF(type) *)(address), 0, pack)
#define STORE_WHOLE(type, pack, address) \
    *(__global VECTOR_OF(type) *)(address) = JOIN(vload, WIDTH)(0, pack)
#else
#define LOAD_WHOLE(type, pack, address) pack[0] = *(address)
#define STORE_WHOLE(type, pack, address) *(address) = pack[0]
#endif
#define BUILT_IN_i8 char
#define BUILT_IN_u8 uchar
#define BUILT_IN_i16 short
#define BUILT_IN_u16 ushort
#define BUILT_IN_i32 int
#define BUILT_IN_u32 uint
#define BUILT_IN_i64 long
#define BUILT_IN_u64 ulong
#define BUILT_IN_f16 ushort
#define BUILT_IN_f32 float
#define BUILT_IN_f64 double

#define INPUT_PARAMETER(index, type, aligned) \
    , __global const type *input##index, placement from##index
#define OUTPUT_PARAMETER(index, type, result, op) \
    , __global type *output##index, placement to##index
#define SCALAR_PARAMETER(index, type) , type r##index
#define OPERAND_PARAMETERS \
    INPUTS(INPUT_PARAMETER) OUTPUTS(OUTPUT_PARAMETER) SCALARS(SCALAR_PARAMETER)

#define EACH_LANE _Pragma("unroll") for (int lane = 0; lane < WIDTH; lane++)

/* These load at the index `at`: a whole pack, or one element of the short pack that ends a row. */
#define LOAD_PACK(index, type, aligned)                                              \
    type in##index[WIDTH];                                                           \
    {                                                                                \
        __global const type *first = input##index + locate(&from##index, at, RANK);  \
        if (aligned)                                                                 \
            LOAD_WHOLE(type, in##index, first);                                      \
        else                                                                         \
            EACH_LANE in##index[lane] = first[lane * from##index.strides[RANK - 1]]; \
    }
#define LOAD_ONE(index, type, aligned) type r##index = input##index[locate(&from##index, at, RANK)];
#define TAKE_LANE(index, type, aligned) type r##index = in##index[lane];

#define PACK_IS_WHOLE (WIDTH == 1 || at[RANK - 1] + WIDTH <= space.sizes[RANK - 1])
#define EACH_LEFT_OVER                                                                         \
    _Pragma("unroll 1") for (POSITION stop = min(at[RANK - 1] + WIDTH, space.sizes[RANK - 1]); \
                             at[RANK - 1] < stop; at[RANK - 1]++)
