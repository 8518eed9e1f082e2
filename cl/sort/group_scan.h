/* A prefix sum over the items of a group, whose size is a power of two. */
#ifndef CL_SORT_GROUP_SCAN_H
#define CL_SORT_GROUP_SCAN_H

#include "cl/sort/keys.h"

/* A few items each add up one strip serially, which takes three barriers where a tree takes one
 * for each level. A strip's total follows it, which also puts the strips in different banks. */
#define STRIP_ITEMS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define STRIPS (GROUP_SIZE / STRIP_ITEMS)
#define SCAN_ROOM (STRIPS * (STRIP_ITEMS + 1))

/* The sum of the values of the items before this one. Every item must call it. */
INLINE uint scan_group(__local uint *room, uint value, uint *total) {
    int item = get_local_id(0), strip = item / STRIP_ITEMS;
    room[item + strip] = value;
    LOCAL_BARRIER();
    if (item < STRIPS) {
        __local uint *own = room + item * (STRIP_ITEMS + 1);
        uint sum = 0;
        for (int i = 0; i < STRIP_ITEMS; i++) {
            uint next = own[i];
            own[i] = sum;
            sum += next;
        }
        own[STRIP_ITEMS] = sum;
    }
    LOCAL_BARRIER();
    uint before = room[item + strip], sum = 0;
    for (int i = 0; i < STRIPS; i++) {
        before += i == strip ? sum : 0;
        sum += room[i * (STRIP_ITEMS + 1) + STRIP_ITEMS];
    }
    *total = sum;
    LOCAL_BARRIER();
    return before;
}

#endif
