/* The CPU's implementations of the separable and one-dimensional filters. */
#ifndef CPU_FILTER_METHODS_H
#define CPU_FILTER_METHODS_H

#include "cpu/image/tiles.h"
#include "cpu/kernels/filter/kernels.h"
#include "src/core/filter.h"

kiln_status cpu_run_separable(device *self, const task *work_item);
fitness cpu_offer_short_sums(const device *self, const task *work_item);
kiln_status cpu_run_short_sums(device *self, const task *work_item);
kiln_status cpu_run_box(device *self, const task *work_item);
kiln_status cpu_run_correlate1d(device *self, const task *work_item);
kiln_status cpu_run_frames(device *self, const task *work_item);

/* Writes the taps, packed, as f32, f64 or u16. `given` is as for placed_taps. */
void write_taps(void *target, kiln_dtype working, axis_taps taps, const operand *given);

/* Bytes [first, last) of a line with zeros around it. They overlap the line. They are in place if
 * `slack` more can be read there, and otherwise copied to `spare`. */
const char *padded_values(char *spare, const char *line, int64_t line_bytes, int64_t first,
                          int64_t last, int64_t slack);

#endif
