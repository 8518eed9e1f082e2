/* What the interpreter needs for programs that work along lines. */
#ifndef CPU_SERIES_LINES_H
#define CPU_SERIES_LINES_H

#include "cpu/interpreter.h"

/* The lines are the last axis, and run along the tiles' rows or down their columns. Consecutive
 * tiles continue the same lines, until those end. */
void tiling_init_lines(tiling *self, const task *work_item);

/* The room that a line instruction needs. A scan's starts with the value that each line has
 * reached. */
int64_t line_state_bytes(const interpreter *self, int index);

void run_line_instruction(frame *self, const tile *current, int index, void *result);

/* Combines the lower half of the rows with the upper until one is left. `spare` holds half of them.
 */
const void *fold_columns(map_kernel combine, const char *values, char *spare, int64_t rows,
                         int64_t columns, int64_t size);

#endif
