/* The published rows that time an upload. On the CPU path, that is a copy. */
#include "bench/rows.h"

void add_transfer_rows(void) {
    begin_group("arrayfire", "upload");
    for (int i = 0; i < COUNT(six_types); i++) {
        row *added = add_row("copy", NULL, 1, SAMPLE(six_types[i], uniform, 1 << 22),
                             "PinnedMemory_%s_Bandwidth", published_label(six_types[i]));
        added->uploads = true;
        added->family = "layout";
    }
}
