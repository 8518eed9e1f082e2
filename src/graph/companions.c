#include "src/graph/companions.h"

#include "src/graph/lower.h"

/* How many of the wanted arrays are looked at; it bounds the search. */
enum { SHARING_WINDOW = 32 };

typedef struct search {
    uint64_t mark;
    int size;
    node **group;
} search;

static void visit(search *self, node *candidate) {
    if (candidate->state != NODE_PENDING || candidate->mark == self->mark ||
        self->size == MAX_OUTPUTS)
        return;
    candidate->mark = self->mark;
    if (candidate->recording == self->group[0]->recording &&
        can_share_pass(self->group[0], candidate))
        self->group[self->size++] = candidate;
    /* A fold of short lines does the folds behind it itself. */
    if (self->group[0]->op != OP_fold || (candidate->op == OP_fold && candidate->folded_length))
        return;
    for (int i = 0; i < candidate->operand_count; i++) visit(self, candidate->operands[i].node);
}

int find_companions(kiln_context *context, wanted_nodes wanted, node *goal, node **group) {
    search state = {goal->mark = ++context->mark, 1, group};
    group[0] = goal;
    if (goal->op != OP_fold && goal != wanted.nodes[0]) return 1;
    for (int i = 0; i < min64(wanted.count, SHARING_WINDOW); i++) visit(&state, wanted.nodes[i]);
    return state.size;
}
