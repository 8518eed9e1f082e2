/* Runs a fused program one tile at a time. Runs of float arithmetic are chains, any other
 * instruction is one call of a vector loop, and the values between them stay in a few small
 * buffers. */
#ifndef CPU_INTERPRETER_H
#define CPU_INTERPRETER_H

#include "cpu/chains.h"
#include "cpu/device.h"

/* In bytes. A longer burst of prefetches overflows the queue of misses, and stalls. */
enum { LONGEST_PREFETCH = 8192 };

/* A map takes a larger tile in strips, so that its scalars need be spread only this far. */
enum { STRIP_ELEMENTS = 4096 };

/* Shared by the workers. */
typedef struct interpreter {
    const cpu_device *cpu;
    const program *program;
    tiling tiling;
    bool prefetches;
    /* Lines, and the reduced axis of a ragged fold, are the tiling's last axis. */
    bool ragged;
    int64_t lengths[MAX_INPUTS + MAX_OUTPUTS]; /* along that axis, if it is ragged */
    map_kernel kernels[MAX_INSTRUCTIONS];      /* NULL for the line instructions */
    int64_t states[MAX_INSTRUCTIONS];          /* their room, as an offset */
    int64_t buffers[MAX_REGISTERS];            /* offsets into a worker's space */
    int64_t spread_counts[MAX_SCALARS];
    int64_t totals; /* and of what chains make of a fold's outputs: a value for each row */
    int64_t space_bytes;
    char *spaces;
    chain_plan chains;
} interpreter;

/* One worker's. */
typedef struct frame {
    const interpreter *shared;
    char *space;
    int instruction_count; /* how many it runs */
    bool chained;          /* in the latest tile */
    bool scalars_spread;   /* all of them, and not only those that chains leave over */
    bool ignores_carry;    /* scans start afresh in each tile */
    const void *registers[MAX_REGISTERS];
    struct {
        const char *source;
        int64_t rows, columns;
    } gathered[MAX_INPUTS]; /* what each input's buffer holds, so a broadcast is gathered once */
} frame;

static inline map_kernel instruction_kernel(const cpu_device *cpu, const program *code, int index) {
    const instruction *step = &code->instructions[index];
    return step->op == OP_cast ? cpu->casts[step->dtype][code->types[FIRST_RESULT + index]]
                               : cpu->maps[step->op][step->dtype];
}

/* Whether a task's operands are too large to come from cache. */
static inline bool reads_from_memory(const task *work_item) {
    return work_item->work.bytes >= 24 * MIB;
}

/* The size of the widest type in a program. */
int64_t widest_register(const program *code);

/* The tiling must have been set. */
void interpreter_prepare(interpreter *self, const cpu_device *cpu, const task *work_item);

/* For a task that needs only the tiling and the workers' spaces. Its frames must not be run. */
void interpreter_prepare_idle(interpreter *self, const cpu_device *cpu, const task *work_item);

static inline void interpreter_init(interpreter *self, const cpu_device *cpu, const task *work_item,
                                    int64_t tile_elements) {
    tiling_init(&self->tiling, work_item, tile_elements);
    interpreter_prepare(self, cpu, work_item);
}

/* Whether the last axis of the tiling is that of the tiles' columns. */
static inline bool lines_are_rows(const tiling *tiles) {
    return tiles->column_axis == tiles->rank - 1;
}

/* Cuts a tile down to the part that an operand of a ragged fold has. False if that is all of it. */
bool tile_shorten(const interpreter *self, const tile *current, int operand_index, tile *result);

/* Adds room to each worker's space, and returns its offset. */
int64_t interpreter_reserve(interpreter *self, int64_t bytes);

kiln_status interpreter_allocate(interpreter *self, const task *work_item, int workers);

/* The results, for each row of the latest tile, of an output that a chain has reduced; else NULL.
 */
static inline char *frame_totals(const frame *self, int output) {
    const interpreter *shared = self->shared;
    if (!self->chained || !(shared->chains.folded_outputs >> output & 1U)) return NULL;
    return self->space + shared->totals +
           output * shared->tiling.extents[shared->tiling.row_axis] * sizeof(double);
}

void frame_init(frame *self, const interpreter *shared, int worker);

/* Afterwards each output's register points at its packed values. If `last_result` is not NULL, the
 * last instruction writes there. */
void frame_run(frame *self, const tile *current, void *last_result);

static inline void move_patch(const cpu_device *cpu, int64_t size, patch target, patch source,
                              int64_t rows, int64_t columns) {
    cpu->moves->by_size[__builtin_ctzll(size)](target.data, target.row_stride, target.column_stride,
                                               source.data, source.row_stride, source.column_stride,
                                               rows, columns);
}

static inline void fill_patch(const cpu_device *cpu, int64_t size, patch target, const void *value,
                              int64_t rows, int64_t columns) {
    move_patch(cpu, size, target, (patch){(char *)value, 0, 0}, rows, columns);
}

#endif
