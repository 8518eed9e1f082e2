/* Looks through the families' catalogs. */
#include "src/ops/catalog.h"

#include <string.h>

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

const kiln_op_info *kiln_find_op(const char *name) {
    for (int i = 0; i < COUNT_OF(catalogs) && name; i++)
        for (const catalog_entry *entry = catalogs[i]; entry->call; entry++)
            if (*name == *entry->info.name && !strcmp(name, entry->info.name)) return &entry->info;
    return NULL;
}
