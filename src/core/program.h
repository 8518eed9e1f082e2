/* A fused program: the scalar work of one pass over memory, in static single assignment form. */
#ifndef SRC_CORE_PROGRAM_H
#define SRC_CORE_PROGRAM_H

#include "src/core/op.h"

/* Chosen so that a kernel's arguments fit the 1024 bytes that every OpenCL device takes, up to
 * rank 5 with 32-bit positions, and the interpreter's blocks stay near the L1 cache. */
enum { MAX_INPUTS = 12, MAX_OUTPUTS = 8, MAX_SCALARS = 24, MAX_INSTRUCTIONS = 64 };

/* Registers are numbered inputs first, then scalars, then the instructions' results. */
enum {
    FIRST_SCALAR = MAX_INPUTS,
    FIRST_RESULT = FIRST_SCALAR + MAX_SCALARS,
    MAX_REGISTERS = FIRST_RESULT + MAX_INSTRUCTIONS,
    NO_REGISTER = -1 /* the program is full */
};

/* A program may work along one axis of its task, whose runs of elements are its lines. A narrow
 * register then holds one value for each line, and a wide one a value for each element. A map is
 * wholly one or the other; scalars are both. These instructions are not maps: */
enum {
    LINE_FOLD = 252, /* wide to narrow */
    LINE_SPREAD,     /* narrow to wide */
    LINE_SCAN,       /* the running fold */
    LINE_RECURRENCE  /* h = a * h + b, from wide a and b, and the narrow h before the line */
};
_Static_assert((int)MAP_COUNT <= LINE_FOLD, "an instruction's op is one byte");

enum {
    SCAN_REVERSED = 1,
    SCAN_SKIPS_FIRST = 2 /* as if the first element were the identity */
};

/* These are held whole while they are worked on, so they must fit in cache or private memory. */
enum { LONGEST_FOLDED_LINE = 65536, LONGEST_STRIDED_LINE = 512, LONGEST_REVERSED_LINE = 512 };

typedef struct instruction {
    uint8_t op;
    uint8_t dtype; /* of its last operand, which picks the kernel */
    uint8_t operands[MAX_OPERANDS];
    uint8_t combine, flags; /* of a fold or a scan */
} instruction;

static inline int instruction_operand_count(const instruction *step) {
    return step->op < LINE_FOLD          ? op_table[step->op].operand_count
           : step->op == LINE_RECURRENCE ? 3
                                         : 1;
}

typedef struct program {
    int input_count, scalar_count, instruction_count, output_count;
    uint8_t types[MAX_REGISTERS]; /* never bool: kernels know it as u8 */
    bool narrow[MAX_REGISTERS];
    bool adds_narrow; /* what the next inputs and results will be */
    instruction instructions[MAX_INSTRUCTIONS];
    uint8_t outputs[MAX_OUTPUTS]; /* registers */
    uint8_t combine[MAX_OUTPUTS]; /* in a fold, the map op that reduces each output */
    element scalars[MAX_SCALARS];
} program;

static inline void program_init(program *code) {
    code->input_count = code->scalar_count = code->instruction_count = code->output_count = 0;
    code->adds_narrow = false;
}

/* Each returns a register or NO_REGISTER, and passes NO_REGISTER on. */
int program_input(program *code, kiln_dtype dtype);
int program_scalar(program *code, const constant *number, kiln_dtype dtype);
int program_cast(program *code, int source, kiln_dtype from, kiln_dtype to);
/* A map other than a cast, on operands of type `dtype`. */
int program_apply(program *code, op_id op, kiln_dtype dtype, const int *operands);

/* One of the LINE_ instructions. */
int program_apply_line(program *code, int op, op_id combine, unsigned flags, const int *operands);

/* How many instructions have this op and at least these flags. */
int program_count(const program *code, int op, unsigned flags);

/* The value that leaves any other unchanged under the op of a fold. */
element combine_identity(op_id combine, kiln_dtype dtype);

/* A bit for each type that the program has a register of. */
unsigned program_type_mask(const program *code);

/* Operations for each element, in additions. */
int program_cost(const program *code);

/* The program that copies its one input to its one output. */
void program_copy(program *code, kiln_dtype dtype);

#endif
