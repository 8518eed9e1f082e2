#include "cpu/plain_fold.h"

#include "cpu/series/lines.h"

/* Read in place, a tile need not fit the cache, and a larger one spreads the cost of its last
 * steps. Along a row, each of a kernel's accumulators takes 64 values; down the columns, 16 sums
 * of 4. */
enum { TILE_BYTES = 16384, WIDEST_ROW_BYTES = 8192, TILE_ROWS = 64 };

/* Short rows are grouped to about this many columns. Where they cannot be, fewer than the second
 * number are folded by halves, which keeps vectors full. */
enum { GROUPED_COLUMNS = 256, FEWEST_COLUMNS = 48 };

static void choose_kernels(plain_fold *self, const cpu_device *cpu, const task *work_item) {
    const program *code = work_item->program;
    if (work_item->kind != &fold_task || code->input_count != 1 || code->output_count != 1 ||
        code->scalar_count != 0 || code->instruction_count > 1)
        return;
    int kind = fold_index(code->combine[0]);
    if (code->instruction_count == 1) {
        if (code->instructions[0].op != OP_cast || kind != FOLD_add ||
            !dtype_is(code->types[FIRST_RESULT], TYPES_INTEGER))
            return;
        kind = FOLD_widening;
    }
    self->rows = cpu->folds->rows[kind][code->types[0]];
    self->columns = cpu->folds->columns[kind][code->types[0]];
}

static int64_t even_part(int64_t length, int64_t most) {
    return min64(length, round_up(divide_up(length, divide_up(length, most)), CACHE_LINE));
}

void plain_fold_plan(plain_fold *self, const cpu_device *cpu, const task *work_item,
                     tiling *tiles) {
    *self = (plain_fold){.group = 1};
    choose_kernels(self, cpu, work_item);
    if (!self->rows) return;
    int row = tiles->row_axis, column = tiles->column_axis;
    kiln_dtype dtype = work_item->inputs->dtype;
    int64_t size = dtype_size(dtype), rows = tiles->shape[row], columns = tiles->shape[column];
    bool contiguous = tiles->strides[0][column] == size,
         packed = contiguous && tiles->strides[0][row] == columns * size;
    if (column >= tiles->kept_rank) {
        /* Chains are faster on the short rows that they take. */
        if (dtype_is(dtype, TYPES_FLOAT) && columns * size <= LONGEST_CHAINED_ROW)
            self->rows = NULL;
        self->in_place = self->rows && contiguous && (packed || tiles->extents[row] == 1);
        if (!self->in_place) return;
        tiles->extents[column] = even_part(columns, TILE_BYTES / size);
        if (packed) tiles->extents[row] = clamp64(TILE_BYTES / size / columns, 1, rows);
        return;
    }
    if (packed && rows * columns / GROUPED_COLUMNS >= TILE_ROWS / 4)
        self->group = power_of_two_above(divide_up(GROUPED_COLUMNS, columns));
    if (row < tiles->kept_rank || columns * self->group < FEWEST_COLUMNS) self->rows = NULL;
    self->in_place = self->rows && contiguous;
    if (!self->in_place) return;
    tiles->extents[column] =
        even_part(columns, WIDEST_ROW_BYTES / widest_register(work_item->program));
    tiles->extents[row] = min64(rows, TILE_ROWS * self->group);
}

const void *plain_fold_tile(const plain_fold *self, const frame *state, const tile *current,
                            char *spare) {
    const tiling *tiles = &state->shared->tiling;
    const program *code = state->shared->program;
    int64_t size = dtype_size(code->types[0]), rows = current->rows, columns = current->columns;
    patch source = self->in_place ? tile_patch(tiles, current, 0)
                                  : packed_patch(state->registers[0], columns, size);
    if (tiles->column_axis >= tiles->kept_rank) {
        bool rows_kept = tiles->row_axis < tiles->kept_rank;
        self->rows(rows_kept ? rows : 1, rows_kept ? columns : rows * columns, spare, source.data);
        return spare;
    }
    int64_t width = self->group * columns, groups = rows / self->group,
            pitch = source.row_stride / size;
    self->columns(groups, width, spare, source.data, self->group * pitch);
    if (self->group == 1) return spare;
    kiln_dtype result = code->types[code->outputs[0]];
    self->columns(rows % self->group, columns, spare + width * dtype_size(result),
                  source.data + groups * width * size, pitch);
    return fold_columns(state->shared->cpu->maps[code->combine[0]][result], spare, spare,
                        self->group + 1, columns, dtype_size(result));
}
