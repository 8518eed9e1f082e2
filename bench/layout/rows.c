/* The rows for views, copies, joins and random numbers. */
#include "bench/layout/draws.h"
#include "bench/layout/parts.h"

#include <kiln/kiln.h>

enum { SHORT_VECTOR = 1 << 21, LONG_SIDE = 4096, TALL = 8192, MARGIN = 1024 };

#define F64(...) SAMPLE(KILN_F64, uniform, __VA_ARGS__)
#define F32(...) SAMPLE(KILN_F32, uniform, __VA_ARGS__)
#define U8(...) SAMPLE(KILN_U8, uniform, __VA_ARGS__)

static row *add_moved(const char *name, const char *op, int count, sample_array input) {
    return add_row(op, check_moved, count, input, "%s_%s", name, kiln_dtype_name(input.dtype));
}

static row *add_copied(const char *name, const char *op, sample_array input) {
    row *added = add_moved(name, op, 1, input);
    added->build = copy_view;
    return added;
}

static row *add_slice(const char *name, int64_t start, int64_t stop, int64_t step) {
    row *added = add_copied(name, "slice", F64(2L * SHORT_VECTOR));
    set_number(added, "start", (double)start);
    set_number(added, "stop", (double)stop);
    set_number(added, "step", (double)step);
    added->read_share = (double)(stop - start) / (2 * SHORT_VECTOR);
    return added;
}

static void add_pad(const char *name, sample_array input, const char *widths, const char *border) {
    row *added = add_moved(name, "pad", 1, input);
    set_text(added, "widths", widths);
    set_text(added, "border", border);
}

static void add_layout_group(void) {
    begin_group("tensor", "layout");
    set_text(add_moved("Tensor_concatenate", "concatenate", 2, F64(SHORT_VECTOR / 2)), "axis", "0");
    add_slice("Tensor_dynamic_slice", MARGIN, MARGIN + SHORT_VECTOR, 1);
    add_slice("Tensor_slice", MARGIN, 2 * SHORT_VECTOR - MARGIN, 2);
    row *update = add_moved("Tensor_dynamic_update_slice", "slice_update", 2, F64(SHORT_VECTOR));
    update->inputs[1] = F64(SHORT_VECTOR / 2);
    update->read_share = 2.0 / 3;
    set_number(update, "start", MARGIN);
    set_number(update, "stop", MARGIN + 0.5 * SHORT_VECTOR);
    add_pad("Tensor_pad", F64(SHORT_VECTOR), "128,128", "zero");
    set_text(add_copied("Tensor_reverse", "flip", F64(SHORT_VECTOR)), "axis", "0");
}

static void add_structural_group(void) {
    begin_group("tensor", "output reuse");
    add_moved("Tensor_copy_read_into", "copy", 1, F64(LONG_VECTOR))->reads_into = true;
    begin_group("tensor", "structural");
    set_text(add_moved("Tensor_cast_to_f32", "cast", 1, F64(LONG_VECTOR)), "dtype", "f32");
    set_text(add_copied("Tensor_reshape", "reshape", F64(LONG_VECTOR)), "shape", "8192,4096");
    set_text(add_copied("Tensor_broadcast_in_dim", "broadcast_to", F64(TALL, 1)), "shape",
             "8192,4096");
    add_moved("Tensor_embed_diagonal", "diag_embed", 1, F64(TALL));
    add_copied("Tensor_extract_diagonal", "diagonal", F64(LONG_VECTOR / 4, 2, 2));
    add_copied("Tensor_transpose", "transpose", F64(LONG_SIDE, LONG_SIDE));
    add_moved("Tensor_tril", "tril", 1, F64(LONG_SIDE, LONG_SIDE))->read_share = 0.5;
    add_moved("Tensor_triu", "triu", 1, F64(LONG_SIDE, LONG_SIDE))->read_share = 0.5;
}

/* These calls are too short to be made by name. */
#define VIEW(name, call)                                                                        \
    static void name(const row *self, kiln_scope *s, const kiln_array *a, kiln_array *result) { \
        (void)self;                                                                             \
        *result = call;                                                                         \
    }
VIEW(broadcast_view, kiln_broadcast_to(s, *a, KILN_SHAPE(TALL, LONG_SIDE)))
VIEW(reshape_view, kiln_reshape(s, *a, KILN_SHAPE(TALL, LONG_SIDE)))
VIEW(slice_view, kiln_slice(s, *a, 0, MARGIN, 2 * SHORT_VECTOR - MARGIN, 2))
VIEW(transpose_view, kiln_transpose(s, *a))

static void add_view_group(void) {
    begin_group("tensor", "views");
    add_moved("Tensor_broadcast_in_dim_view", "broadcast_to", 1, F64(TALL, 1))->build =
        broadcast_view;
    add_moved("Tensor_reshape_view", "reshape", 1, F64(LONG_VECTOR))->build = reshape_view;
    add_slice("Tensor_slice_view", MARGIN, 2 * SHORT_VECTOR - MARGIN, 2)->build = slice_view;
    add_moved("Tensor_transpose_view", "transpose", 1, F64(LONG_SIDE, LONG_SIDE))->build =
        transpose_view;
}

static void add_varied_moves(void) {
    begin_group("varied", "layout");
    add_copied("Transpose_3001x2003", "transpose", F32(3001, 2003));
    add_copied("Transpose_509x401", "transpose", F32(509, 401));
    add_copied("Transpose_5003x4001", "transpose", U8(5003, 4001));
    set_text(add_copied("To_Planes_1079x1917x3", "permute_dims", U8(1079, 1917, 3)), "axes",
             "2,0,1");
    set_text(add_copied("From_Planes_3x1079x1917", "permute_dims", U8(3, 1079, 1917)), "axes",
             "1,2,0");
    set_text(add_copied("Swap_Heads_33x257x12x64", "permute_dims", F32(33, 257, 12, 64)), "axes",
             "0,2,1,3");
    set_text(add_copied("Mirror_1079x1917x3", "flip", U8(1079, 1917, 3)), "axis", "1");
    set_text(add_moved("Concatenate_20011x37", "concatenate", 5, F32(20011, 37)), "axis", "1");
    set_text(add_moved("Stack_1000003", "stack", 3, F32(1000003)), "axis", "-1");
    add_pad("Pad_Mirror_2161x3841", F32(2161, 3841), "5,5", "mirror");
    row *roll = add_moved("Roll_3001x2003", "roll", 1, F32(3001, 2003));
    set_number(roll, "shift", 700);
    set_number(roll, "axis", 1);
    set_text(add_moved("Tile_301x203", "tile", 1, F32(301, 203)), "repetitions", "9,11");
    set_number(add_moved("Repeat_1000003", "repeat", 1, F32(1000003)), "repeats", 3);
}

static row *add_made(const char *name, const char *op, check_function *check, const char *dtype,
                     const char *size_name, int size) {
    row *added = add_row(op, check, 0, (sample_array){0}, "%s_%d_%s", name, size, dtype);
    set_text(added, "dtype", dtype);
    set_number(added, size_name, size);
    return added;
}

static void add_varied_creation(void) {
    begin_group("varied", "creation");
    add_made("Arange", "arange", check_moved, "i64", "stop", 10000019);
    add_made("Random_Uniform", "random_uniform", check_drawn, "f32", "shape", LONG_VECTOR);
    add_made("Random_Uniform", "random_uniform", check_drawn, "f64", "shape", 100003);
    add_made("Random_Normal", "random_normal", check_drawn, "f32", "shape", LONG_VECTOR);
    add_made("Random_Normal", "random_normal", check_drawn, "f64", "shape", 1000003);
    set_number(add_made("Random_Integers", "random_integers", check_drawn, "i32", "shape", 3000017),
               "high", 1000);
}

static row *add_data(const char *title, const char *op, check_function *check, kiln_dtype dtype,
                     const char *size_name) {
    row *added =
        add_row(op, check, 0, (sample_array){0}, "Data_%s_%s", published_label(dtype), title);
    set_text(added, "dtype", kiln_dtype_name(dtype));
    set_number(added, size_name, LONG_VECTOR);
    return added;
}

static void add_data_rows(kiln_dtype dtype) {
    begin_group("arrayfire", "data");
    add_data("CONSTANT", "ones", check_moved, dtype, "shape");
    add_data("RANDU", "random_uniform", check_drawn, dtype, "shape");
    add_data("RANDN", "random_normal", check_drawn, dtype, "shape");
    add_data("RANGE", "arange", check_moved, dtype, "stop")->published_oddity =
        dtype == KILN_F64 ? "The published row wrote f32 zeros."
                          : "The published row passed its type as the axis to count along.";
    row *identity = add_data("IDENTITY", "eye", check_moved, dtype, "rows");
    set_number(identity, "columns", 1);
    identity->published_oddity = "The published row left seven of eight work-items idle.";
}

static void add_published_rows(void) {
    add_data_rows(KILN_F32);
    add_data_rows(KILN_F64);
    for (int i = 0; i < COUNT(six_types); i++) {
        sample_array matrix = SAMPLE(six_types[i], uniform, SIDE, SIDE);
        const char *label = published_label(matrix.dtype);
        begin_group("arrayfire", "bandwidth");
        if (matrix.dtype != KILN_I16)
            add_row("copy", check_moved, 1, matrix, "Bandwidth_%s", label);
        begin_group("arrayfire", "transpose");
        add_row("transpose", check_moved, 1, matrix, "Transpose_%s", label)->build = copy_view;
    }
}

void add_layout_rows(void) {
    add_published_rows();
    add_layout_group();
    add_structural_group();
    add_view_group();
    add_varied_moves();
    add_varied_creation();
    add_view_sweep();
    add_layout_sweep();
}
