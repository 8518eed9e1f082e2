/* The op table: everything that a node of a graph can be. */
#ifndef SRC_CORE_OP_H
#define SRC_CORE_OP_H

#include "src/core/dtype.h"
#include <kiln/image.h>

typedef enum op_id {
#define MAP(name, ...) OP_##name,
#include "src/core/maps.def"
    OP_where,
    OP_cast, /* to its own type, a copy */
    MAP_COUNT,
    OP_constant = MAP_COUNT,
    OP_data, /* supplied by the caller */
    /* From here on, ops are tasks that backends implement; task.h gives their operands. */
    OP_map,
    OP_fold,
    OP_resize,
    OP_correlate,
    OP_bilateral,
    OP_sort,
    OP_matmul,
    OP_COUNT
} op_id;

typedef enum result_rule { RESULT_SAME, RESULT_BOOL, RESULT_COMPONENT } result_rule;

/* All but the name are for maps; maps.def explains them. */
typedef struct op_info {
    const char *name;
    int operand_count;
    type_set types;
    result_rule result;
    int cost;
} op_info;

extern const op_info op_table[OP_COUNT];

enum { MAX_OPERANDS = 3 };

static inline bool op_is_map(op_id op) { return op < MAP_COUNT; }

static inline kiln_dtype op_result_type(op_id op, kiln_dtype operands) {
    result_rule rule = op_table[op].result;
    return rule == RESULT_BOOL        ? KILN_BOOL
           : rule == RESULT_COMPONENT ? dtype_component(operands)
                                      : operands;
}

typedef union op_parameters {
    constant constant;
    struct {
        op_id combine; /* add, mul, minimum or maximum */
        unsigned axes; /* a bit for each reduced axis */
    } fold;
    struct {
        kiln_interpolation method;
        kiln_origin origin;
    } resize;
    struct {
        kiln_border border;
        int anchor_row, anchor_column; /* the tap that lies on the output pixel */
    } correlate;
    struct {
        kiln_border border;
        int radius;
        double sigma_space, sigma_range;
    } bilateral;
    struct {
        bool descending;
    } sort;
} op_parameters;

#endif
