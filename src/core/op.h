/* The op table: everything that a node of a graph can be. */
#ifndef SRC_CORE_OP_H
#define SRC_CORE_OP_H

#include "src/core/dtype.h"

typedef enum op_id {
#define MAP(name, ...) OP_##name,
#include "src/core/maps.def"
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

typedef enum result_rule { RESULT_SAME, RESULT_BOOL, RESULT_COMPONENT } result_rule;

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

static inline kiln_dtype op_result_type(op_id op, kiln_dtype operands) {
    result_rule rule = op_table[op].result;
    return rule == RESULT_BOOL        ? KILN_BOOL
           : rule == RESULT_COMPONENT ? dtype_component(operands)
                                      : operands;
}

#endif
