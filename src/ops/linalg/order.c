/* The order in which a contraction multiplies its terms: the cheapest of all orders for a few
 * terms, and before that whichever pair shrinks the data most. */
#include "src/ops/linalg/contraction.h"

#include <math.h>

/* Five terms have 180 orders, which take a few microseconds to compare; six have 2700. */
enum { MOST_SEARCHED = 5 };

/* Storing and loading an element takes about as long as this many multiply-adds. */
enum { ELEMENT_COST = 16 };

static double volume(const network *self, label_set labels) {
    double count = 1;
    for (; labels; labels &= labels - 1) count *= (double)self->sizes[__builtin_ctzll(labels)];
    return count;
}

/* A label that two terms share outlives their product if it is in the output or in a third term. */
static label_set lasting_labels(const network *self) {
    label_set once = 0, twice = 0, lasting = self->output;
    for (int i = 0; i < self->count; i++) {
        lasting |= twice & self->terms[i];
        twice |= once & self->terms[i];
        once |= self->terms[i];
    }
    return lasting;
}

void network_merge(network *self, term_pair pair) {
    self->terms[pair.first] = pair.kept;
    self->terms[pair.second] = self->terms[--self->count];
}

static double choose(const network *self, term_pair *best);

static double cost_to_finish(const network *self, term_pair pair) {
    double cost = volume(self, self->terms[pair.first] | self->terms[pair.second]) +
                  ELEMENT_COST * volume(self, pair.kept);
    if (self->count == 2) return cost;
    network rest = *self;
    network_merge(&rest, pair);
    return cost + choose(&rest, &pair);
}

/* From -1 to 1 as the data shrinks or grows, and 2 more for an outer product. */
static double growth(const network *self, term_pair pair) {
    label_set a = self->terms[pair.first], b = self->terms[pair.second];
    double before = volume(self, a) + volume(self, b), after = volume(self, pair.kept);
    return (after - before) / (after + before) + (a & b ? 0 : 2);
}

static double choose(const network *self, term_pair *best) {
    label_set lasting = lasting_labels(self);
    double lowest = INFINITY;
    for (int i = 0; i < self->count; i++)
        for (int j = i + 1; j < self->count; j++) {
            label_set a = self->terms[i], b = self->terms[j];
            term_pair pair = {i, j, (a ^ b) | (a & b & lasting)};
            double cost = __builtin_popcountll(pair.kept) > KILN_MAX_RANK ? INFINITY
                          : self->count <= MOST_SEARCHED ? cost_to_finish(self, pair)
                                                         : growth(self, pair);
            if (j > 1 && cost >= lowest) continue;
            lowest = cost;
            *best = pair;
        }
    return lowest;
}

term_pair network_choose(const network *self) {
    term_pair best = {0};
    choose(self, &best);
    return best;
}
