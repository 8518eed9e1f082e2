/* The op table: everything that a node of a graph can be. */
#ifndef SRC_CORE_OP_H
#define SRC_CORE_OP_H

#include "src/core/dtype.h"

/* The complex rules of ops with these types are in cl/common/complex_maths.h. */
#define TYPES_INEXACT (TYPES_FLOAT | TYPES_COMPLEX)

typedef enum op_id {
#define MAP(name, ...) OP_##name,
#include "src/core/maps.def"
    OP_complex_pow, /* unlike their real forms, these two are INEXACT */
    OP_complex_sign,
    OP_replace_nan, /* b where a, which is a float or complex, is NaN */
    OP_where,
    OP_cast, /* to its own type, a copy */
    MAP_COUNT,
    OP_constant = MAP_COUNT,
    OP_data,   /* supplied by the caller */
    OP_blank,  /* has no values until updates have covered it */
    OP_update, /* its first operand, with the part that that operand views set to the second */
    OP_fold,
    OP_structured, /* a task of its own kind */
    OP_result      /* one of the several results of its operand, which is structured */
} op_id;

_Static_assert(OP_result <= UINT8_MAX, "an instruction holds its op in a byte");

typedef enum result_rule { RESULT_SAME, RESULT_BOOL, RESULT_COMPONENT, RESULT_COMPLEX } result_rule;

/* Of a map; maps.def explains the fields. */
typedef struct op_info {
    const char *name;
    int operand_count;
    type_set types;
    result_rule result;
    int cost;
} op_info;

extern const op_info op_table[MAP_COUNT];

enum { MAX_OPERANDS = 3 };

static inline bool op_is_map(op_id op) { return op < MAP_COUNT; }

static inline bool op_is_complex_maths(op_id op, kiln_dtype operands) {
    return op_table[op].types == TYPES_INEXACT && dtype_is(operands, TYPES_COMPLEX);
}

/* For each element, in additions. A complex function is about four real ones. */
static inline int op_cost(op_id op, kiln_dtype operands) {
    return op_table[op].cost * (dtype_is(operands, TYPES_COMPLEX) ? 4 : 1);
}

static inline kiln_dtype op_result_type(op_id op, kiln_dtype operands) {
    result_rule rule = op_table[op].result;
    if (rule == RESULT_COMPLEX) return operands == KILN_F64 ? KILN_C128 : KILN_C64;
    return rule == RESULT_BOOL        ? KILN_BOOL
           : rule == RESULT_COMPONENT ? dtype_component(operands)
                                      : operands;
}

#endif
