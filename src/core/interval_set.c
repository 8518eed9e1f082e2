/* A treap ordered by start. Priorities are hashed from the members' own addresses. */
#include "src/core/interval_set.h"

#include <xxhash.h>

static uint64_t priority(const interval *item) {
    uintptr_t address = (uintptr_t)item;
    return XXH3_64bits(&address, sizeof address);
}

static int side_for(const interval *root, const interval *item) {
    return item->start != root->start ? item->start > root->start
                                      : (uintptr_t)item > (uintptr_t)root;
}

static interval *refresh(interval *root) {
    root->furthest_end = root->end;
    for (int side = 0; side < 2; side++)
        if (root->children[side] && root->children[side]->furthest_end > root->furthest_end)
            root->furthest_end = root->children[side]->furthest_end;
    return root;
}

/* Lifts a child above its parent. */
static void rotate(interval **set, int side) {
    interval *root = *set, *child = root->children[side];
    root->children[side] = child->children[!side];
    child->children[!side] = refresh(root);
    *set = refresh(child);
}

void interval_insert(interval **set, interval *item) {
    interval *root = *set;
    if (!root) {
        item->children[0] = item->children[1] = NULL;
        *set = refresh(item);
        return;
    }
    int side = side_for(root, item);
    interval_insert(&root->children[side], item);
    if (priority(refresh(root)->children[side]) > priority(root)) rotate(set, side);
}

void interval_remove(interval **set, interval *item) {
    if (!*set) return;
    if (*set == item) {
        interval *left = item->children[0], *right = item->children[1];
        if (!left || !right) {
            *set = left ? left : right;
            return;
        }
        rotate(set, priority(right) > priority(left));
    }
    interval_remove(&(*set)->children[side_for(*set, item)], item);
    refresh(*set);
}

interval *interval_find(interval *set, uintptr_t start, uintptr_t end) {
    while (set && !(set->start < end && start < set->end))
        set = set->children[!(set->children[0] && set->children[0]->furthest_end > start)];
    return set;
}
