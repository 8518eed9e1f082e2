/* Looks through the families' catalogs. */
#include "src/ops/catalog.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

const char *const dtype_choices[] = {"bool", "i8",  "u8",  "i16", "u16", "i32",  "u32", "i64",
                                     "u64",  "f16", "f32", "f64", "c64", "c128", NULL};

const char *const border_choices[] = {"edge", "zero", "mirror", "symmetric", "wrap", NULL};

#define NAME_CATALOG(family) family##_catalog,
static const catalog_entry *const catalogs[] = {EACH_CATALOG(NAME_CATALOG)};

const kiln_op_info *kiln_op_at(int index) {
    for (int i = 0; i < COUNT_OF(catalogs) && index >= 0; i++)
        for (const catalog_entry *entry = catalogs[i]; entry->call; entry++)
            if (index-- == 0) return &entry->info;
    return NULL;
}

/* Open addressing, in a table that stays under a third full. */
enum { NAME_SLOTS = 1024 };
static const kiln_op_info *by_name[NAME_SLOTS];

static const kiln_op_info **slot_of(const char *name) {
    uint64_t index = XXH3_64bits(name, strlen(name));
    while (by_name[index % NAME_SLOTS] && strcmp(by_name[index % NAME_SLOTS]->name, name) != 0)
        index++;
    return &by_name[index % NAME_SLOTS];
}

static void index_names(void) {
    for (int i = 0; i < COUNT_OF(catalogs); i++)
        for (const catalog_entry *entry = catalogs[i]; entry->call; entry++)
            *slot_of(entry->info.name) = &entry->info;
}

const kiln_op_info *kiln_find_op(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_names);
    return name ? *slot_of(name) : NULL;
}
