/* The norms of blocks, by the rule of cl/common/norm.h. A team of 2^team_bits neighbouring items
 * takes a block. Memory bounds the kernel, so the plain sum and both scaled sums are all made at
 * once. GROUP_SIZE is a power of two. A norm is within (terms of an item + team_bits) x epsilon
 * / 4. */
#include "cl/common/norm.h"
#include "cl/linalg/team.h"

#pragma OPENCL FP_CONTRACT ON

#define NATIVE_f32 float
#define NATIVE_f64 double
typedef JOIN(TRAIT(NATIVE), 4) four;

INLINE T sum_four(four values) { return (values.x + values.y) + (values.z + values.w); }

#define ADD_SQUARES(plain, raised, lowered, values)                    \
    plain += (values) * (values);                                      \
    raised += ((values)*TRAIT(SCALE_UP)) * ((values)*TRAIT(SCALE_UP)); \
    lowered += ((values)*TRAIT(SCALE_DOWN)) * ((values)*TRAIT(SCALE_DOWN))

/* One member's plain, raised and lowered sums. */
INLINE four sum_share(__global const T *values, int count, int member, int team) {
    four plain = 0, raised = 0, lowered = 0;
    for (int i = member; i < count / 4; i += team) {
        four next = vload4(i, values);
        ADD_SQUARES(plain, raised, lowered, next);
    }
    four sums = (four)(sum_four(plain), sum_four(raised), sum_four(lowered), 0);
    for (int i = count / 4 * 4 + member; i < count; i += team) {
        ADD_SQUARES(sums.x, sums.y, sums.z, values[i]);
    }
    return sums;
}

GROUP_KERNEL norms(norm_rows rows, __global const T *input, __global T *output, int team_bits) {
    int team = 1 << team_bits, member = get_local_id(0) & (team - 1);
    i64 block = get_global_id(0) >> team_bits;
    i64 row = rows.row_blocks > 1 ? block / rows.row_blocks : block;
    i64 start = (block - row * rows.row_blocks) * NORM_BLOCK;
    four sums = 0;
    if (block < rows.blocks)
        sums = sum_share(input + rows.offset + row * rows.row_step + start,
                         (int)min(rows.length - start, (i64)NORM_BLOCK), member, team);
    SUM_TEAM(four, sums, member, team)
    if (block >= rows.blocks || member > 0) return;
    output[rows.result_offset + block] = sums.x < TRAIT(SAFE_SUM) ? sqrt(sums.y) * TRAIT(SCALE_DOWN)
                                         : isinf(sums.x)          ? sqrt(sums.z) * TRAIT(SCALE_UP)
                                                                  : sqrt(sums.x);
}
