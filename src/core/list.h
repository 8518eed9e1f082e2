/* An intrusive circular list. */
#ifndef SRC_CORE_LIST_H
#define SRC_CORE_LIST_H

#include <stdbool.h>

typedef struct list_link {
    struct list_link *previous, *next;
} list_link;

/* The body may remove the current link. */
#define FOR_EACH_LINK(name, head)                                                     \
    for (list_link *name = (head)->next, *following = (name)->next; (name) != (head); \
         (name) = following, following = (name)->next)

static inline void list_init(list_link *link) { link->previous = link->next = link; }
static inline bool list_is_empty(const list_link *head) { return head->next == head; }

static inline void list_append(list_link *head, list_link *link) {
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

/* Harmless on a link that is in no list. */
static inline void list_remove(list_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

#endif
