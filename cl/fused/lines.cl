/* Skeleton of a program that works along lines, which are the last axis. `lanes` items share a
 * line. In each step, each of them holds RUN consecutive elements of every wide register in private
 * memory, and scans cross the items through local memory. Each fold that the program itself needs
 * ends a phase, and the next goes along the line again, finding it in cache. A reversed scan needs
 * the whole line in one step, and a recurrence needs one lane. Totals and carries start afresh
 * every BLOCK_STEPS steps and are then added to what they had, so rounding errors build up over far
 * fewer terms than the line has.
 *
 * A long line with one scan may be cut into chunks. A first launch then stores only their totals.
 *
 * STEPS(X) lists the program as X_WIDE, X_SCAN and so on, each with its first phase. It is expanded
 * with these prefixes: OPEN once, and in each phase BEGIN, STEP for each step, and END. */
#include "cl/fused/operands.h"

typedef struct {
    POSITION line_count, lanes, chunks, steps, totals_only;
} line_plan;

#define BLOCK_STEPS 64
#define EACH_K _Pragma("unroll 8") for (int k = 0; k < RUN; k++)
#define PLACE(where) \
    (locate(&where, at, RANK - 1) + min(first + k, length - 1) * where.strides[RANK - 1])
#define IDENTITY(type, op) op##_identity_##type()

/* Turns `own` into the total of all the lanes, and sets `before` to that of the earlier ones: first
 * within teams, then over them. No barrier is inside a loop, whose copies would swamp PoCL. */
#if SHARES_LINES
#define TEAM 16
#define SHARED(name, type) __local type shared_##name[GROUP_SIZE];
#define CROSS_LANES(name, type, op, reversed)                                                     \
    int place = reversed ? lanes - 1 - lane : lane, next = reversed ? -lane_stride : lane_stride; \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    shared_##name[item] = own;                                                                    \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    type before = IDENTITY(type, op);                                                             \
    for (int back = place % TEAM; back > 0; back--)                                               \
        before = op##_##type(before, shared_##name[item - back * next]);                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    shared_##name[item] = op##_##type(before, own);                                               \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    own = IDENTITY(type, op);                                                                     \
    for (int team = 0; team < lanes; team += TEAM) {                                              \
        if (team == place - place % TEAM) before = op##_##type(own, before);                      \
        own =                                                                                     \
            op##_##type(own, shared_##name[item + (min(team + TEAM, lanes) - 1 - place) * next]); \
    }
#else
#define SHARED(name, type)
#define CROSS_LANES(name, type, op, reversed) type before = IDENTITY(type, op);
#endif

#define BEGIN_SUM(name, type, op) type base_##name = IDENTITY(type, op), block_##name = base_##name;
#define ADD_TO_SUM(name, type, op, value)                     \
    block_##name = op##_##type(block_##name, value);          \
    if (step % BLOCK_STEPS == BLOCK_STEPS - 1) {              \
        base_##name = op##_##type(base_##name, block_##name); \
        block_##name = IDENTITY(type, op);                    \
    }
#define STEP_SUM(name, type, start, value, op)                        \
    if (phase == start) {                                             \
        type own = IDENTITY(type, op);                                \
        EACH_K if (first + k < length) own = op##_##type(own, value); \
        ADD_TO_SUM(name, type, op, own)                               \
    }
#define END_SUM(name, type, start, op, store)              \
    if (phase == start) {                                  \
        type own = op##_##type(base_##name, block_##name); \
        CROSS_LANES(name, type, op, 0)                     \
        (void)before;                                      \
        store = own;                                       \
    }

#define OPEN_NARROW_INPUT(index, type) \
    type r##index = input##index[locate(&from##index, at, RANK - 1)];
#define BEGIN_NARROW_INPUT(index, type)
#define STEP_NARROW_INPUT(index, type)
#define END_NARROW_INPUT(index, type)

#define OPEN_WIDE_INPUT(index, type)
#define BEGIN_WIDE_INPUT(index, type)
#define STEP_WIDE_INPUT(index, type) STEP_WIDE(index, type, 0, input##index[PLACE(from##index)])
#define END_WIDE_INPUT(index, type)

#define OPEN_NARROW(index, type, start, value) type r##index;
#define BEGIN_NARROW(index, type, start, value) \
    if (phase == start) r##index = value;
#define STEP_NARROW(index, type, start, value)
#define END_NARROW(index, type, start, value)

#define OPEN_WIDE(index, type, start, value)
#define BEGIN_WIDE(index, type, start, value)
#define STEP_WIDE(index, type, start, value) \
    type r##index[RUN];                      \
    if (phase >= start) EACH_K r##index[k] = value;
#define END_WIDE(index, type, start, value)

#define OPEN_FOLD(index, type, start, value, op) \
    type r##index;                               \
    SHARED(index, type)
#define BEGIN_FOLD(index, type, start, value, op) BEGIN_SUM(index, type, op)
#define STEP_FOLD STEP_SUM
#define END_FOLD(index, type, start, value, op) END_SUM(index, type, start, op, r##index)

#define OPEN_SCAN(index, type, start, value, op, reversed, skips) SHARED(index, type)
#define BEGIN_SCAN(index, type, start, value, op, reversed, skips)                    \
    BEGIN_SUM(index, type, op)                                                        \
    for (POSITION earlier = plan.totals_only ? chunk : 0; earlier < chunk; earlier++) \
        base_##index =                                                                \
            op##_##type(base_##index, ((__global type *)totals)[line * plan.chunks + earlier]);
#define STEP_SCAN(index, type, start, value, op, reversed, skips)                         \
    type r##index[RUN];                                                                   \
    if (phase >= start) {                                                                 \
        type own = IDENTITY(type, op);                                                    \
        _Pragma("unroll 8") for (int i = 0; i < RUN; i++) {                               \
            int k = reversed ? RUN - 1 - i : i;                                           \
            if (first + k < length && first + k >= skips) own = op##_##type(own, value);  \
            r##index[k] = own;                                                            \
        }                                                                                 \
        CROSS_LANES(index, type, op, reversed)                                            \
        before = op##_##type(block_##index, before);                                      \
        EACH_K r##index[k] = op##_##type(base_##index, op##_##type(before, r##index[k])); \
        ADD_TO_SUM(index, type, op, own)                                                  \
    }
#define END_SCAN(index, type, start, value, op, reversed, skips) \
    if (plan.totals_only && exists && lane == 0)                 \
        ((__global type *)totals)[line * plan.chunks + chunk] =  \
            op##_##type(base_##index, block_##index);

#define OPEN_RECUR(index, type, start, a, b, initial)
#define BEGIN_RECUR(index, type, start, a, b, initial) \
    type state##index;                                 \
    if (phase >= start) state##index = initial;
#define STEP_RECUR(index, type, start, a, b, initial) \
    STEP_WIDE(index, type, start, state##index = add_##type(mul_##type(a, state##index), b))
#define END_RECUR(index, type, start, a, b, initial)

#define OPEN_OUTPUT(index, type, start, value)
#define BEGIN_OUTPUT(index, type, start, value)
#define STEP_OUTPUT(index, type, start, value)         \
    if (phase == start && exists && !plan.totals_only) \
        EACH_K if (first + k < length) output##index[PLACE(to##index)] = value;
#define END_OUTPUT(index, type, start, value)

#define OPEN_TOTAL(index, type, start, value, op) SHARED(total##index, type)
#define BEGIN_TOTAL(index, type, start, value, op) BEGIN_SUM(total##index, type, op)
#define STEP_TOTAL(index, type, start, value, op) STEP_SUM(total##index, type, start, value, op)
#define END_TOTAL(index, type, start, value, op) \
    END_SUM(total##index, type, start, op,       \
            if (exists && lane == 0) output##index[locate(&to##index, at, RANK - 1)])

#define PHASE(number)                                                            \
    {                                                                            \
        enum { phase = number };                                                 \
        STEPS(BEGIN)                                                             \
        POSITION step = 0;                                                       \
        do {                                                                     \
            POSITION first = ((chunk * plan.steps + step) * lanes + lane) * RUN; \
            STEPS(STEP)                                                          \
        } while (++step < plan.steps);                                           \
        STEPS(END)                                                               \
    }

/* ALONG_ROWS says that lines are contiguous. Neighbouring items then share one, and otherwise take
 * neighbouring lines; either way their loads lie together. */
GROUP_KERNEL lines(extents space, line_plan plan, __global char *totals OPERAND_PARAMETERS) {
    int item = (int)get_local_id(0), lanes = SHARES_LINES ? (int)plan.lanes : 1,
        units = GROUP_SIZE / lanes;
    int lane = ALONG_ROWS ? item % lanes : item / units, lane_stride = ALONG_ROWS ? 1 : units;
    POSITION unit = (POSITION)get_group_id(0) * units + (ALONG_ROWS ? item / lanes : item % units);
    bool exists = unit < plan.line_count * plan.chunks;
    POSITION line = exists ? unit % plan.line_count : 0,
             chunk = exists ? unit / plan.line_count : 0;
    POSITION length = space.sizes[RANK - 1], at[RANK];
    unravel(line, &space, 0, RANK - 1, at);
    STEPS(OPEN)
    PHASES(PHASE)
}
