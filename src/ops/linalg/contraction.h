/* Sums of products over labelled axes, which einsum and its special cases share. */
#ifndef SRC_OPS_LINALG_CONTRACTION_H
#define SRC_OPS_LINALG_CONTRACTION_H

#include "src/ops/compose.h"

enum { MAX_LABELS = 64, MAX_TERMS = 64 };

typedef uint64_t label_set;

static inline label_set only_label(int label) { return (label_set)1 << label; }

typedef struct label_list {
    int count;
    uint8_t labels[KILN_MAX_RANK];
} label_list;

/* An array with a label for each axis. A label that is repeated takes the diagonal. */
typedef struct term {
    array_view array;
    label_list axes;
} term;

/* Multiplies the terms, and sums over the labels that `output` lacks. A label has one size, or else
 * size 1 throughout a term. Each output label is in some term. The result replaces the first array.
 */
kiln_status build_contraction(call *self, int count, term *terms, const label_list *output);

/* The labels that remain in each term of a contraction. */
typedef struct network {
    int count;
    label_set terms[MAX_TERMS], output;
    const int64_t *sizes; /* of each label */
} network;

typedef struct term_pair {
    int first, second; /* ascending */
    label_set kept;
} term_pair;

/* The two terms to multiply next. */
term_pair network_choose(const network *self);

/* The product takes the first one's place, and the last term the second's. */
void network_merge(network *self, term_pair pair);

#endif
