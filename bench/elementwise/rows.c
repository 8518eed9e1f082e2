/* The elementwise rows of the tensor suite, with the ops, types and sizes of tenferro's CPU
 * benchmark. */
#include "bench/rows.h"
#include "bench/elementwise/sweep.h"
#include "bench/points.h"

#include <float.h>
#include <kiln/kiln.h>
#include <math.h>
#include <string.h>

#define IS(name) (!strcmp(op, name))

/* Activations take different paths far from zero, so their inputs have tails, as real ones do. */
static void generate_normal(const sample_array *array, uint64_t seed) {
    for (int64_t i = 0; i < sample_count(array); i++) {
        double radius = sqrt(-2 * log1p(-sample_unit(KILN_F64, seed, 2 * i)));
        sample_set(array, i, radius * cos(2 * M_PI * sample_unit(KILN_F64, seed, 2 * i + 1)));
    }
}

static const fill bell_fill = {"bell", generate_normal};

static long double complex arithmetic(const char *op, long double complex a,
                                      long double complex b) {
    if (IS("add") || IS("sub")) return IS("add") ? a + b : a - b;
    if (IS("mul") || IS("div")) return IS("mul") ? a * b : a / b;
    if (IS("exp") || IS("log")) return IS("exp") ? cexpl(a) : clogl(a);
    return IS("neg") ? -a : conjl(a);
}

static long double complex exact_value(const char *op, const long double complex *operands) {
    static const struct {
        const char *name;
        long double (*function)(long double);
    } library[] = {{"abs", fabsl},    {"sin", sinl},     {"cos", cosl},   {"tanh", tanhl},
                   {"expm1", expm1l}, {"log1p", log1pl}, {"sqrt", sqrtl}, {"erf", erfl}};
    long double x = creall(operands[0]), y = creall(operands[1]), z = creall(operands[2]);
    for (int i = 0; i < COUNT(library); i++)
        if (IS(library[i].name)) return library[i].function(x);
    if (IS("minimum") || IS("maximum")) return IS("minimum") ? fminl(x, y) : fmaxl(x, y);
    if (IS("pow") || IS("rem")) return IS("pow") ? powl(x, y) : fmodl(x, y);
    if (IS("sigmoid") || IS("silu")) return (IS("silu") ? x : 1) / (1 + expl(-x));
    if (IS("clamp")) return fminl(fmaxl(x, y), z);
    if (IS("where")) return x != 0 ? y : z;
    if (IS("less")) return x < y;
    if (IS("sign")) return (x > 0) - (x < 0);
    if (IS("rsqrt")) return 1 / sqrtl(x);
    if (IS("chain")) return (1 + x) * y;
    if (IS("softplus")) return log1pl(expl(x));
    if (IS("gelu")) return x * erfcl(-x / sqrtl(2)) / 2;
    if (IS("gelu_tanh")) return x / (1 + expl(-sqrtl(8 / acosl(-1)) * (x + 0.044715L * x * x * x)));
    return arithmetic(op, operands[0], operands[1]);
}

/* 16 ulps is the loosest of the functions' bounds. */
static verdict map_at(const row *self, const sample_array *inputs, const sample_array *output,
                      int64_t index) {
    long double complex operands[3] = {0};
    for (int i = 0; i < self->input_count; i++) operands[i] = sample_get_complex(&inputs[i], index);
    long double complex value = exact_value(self->op, operands);
    return (verdict){value,
                     16 * (output->dtype == KILN_F32 ? FLT_EPSILON : DBL_EPSILON) * cabsl(value)};
}

static int64_t check_elements(const row *self, const sample_array *inputs,
                              const sample_array *outputs) {
    return check_points(self, inputs, outputs, map_at);
}

static void build_chain(const row *self, kiln_scope *scope, const kiln_array *inputs,
                        kiln_array *results) {
    (void)self;
    *results = kiln_mul(scope, kiln_exp(scope, kiln_log1p(scope, inputs[0])), inputs[1]);
}

typedef struct long_row {
    const char *name, *op;
    int log2_length;
    bool is_positive;
} long_row;

static void add_long_row(long_row spec, kiln_dtype dtype) {
    const kiln_op_info *op = kiln_find_op(spec.op);
    sample_array input = SAMPLE(dtype, signed, INT64_C(1) << spec.log2_length);
    if (spec.is_positive) input.fill = &uniform_fill;
    row *added = add_row(spec.op, check_elements, op ? op->array_count : 2, input, "Tensor_%s_%s",
                         spec.name, kiln_dtype_name(dtype));
    if (!op) added->build = build_chain;
    if (!strcmp(spec.op, "where")) added->inputs[0] = SAMPLE(KILN_BOOL, uniform, input.shape[0]);
    added->reads_into = strstr(spec.name, "_into") != NULL;
}

/* clang-format off */
static const long_row real_rows[] = {
    {"abs", "abs", 25}, {"neg", "neg", 25}, {"sign", "sign", 25}, {"add", "add", 25},
    {"sub", "sub", 25}, {"mul", "mul", 25}, {"div", "div", 25}, {"maximum", "maximum", 25},
    {"minimum", "minimum", 25}, {"compare_lt", "less", 25}, {"select", "where", 25},
    {"where_select", "where", 25}, {"sqrt", "sqrt", 25, true}, {"rsqrt", "rsqrt", 25, true},
    {"clamp", "clamp", 23}, {"rem", "rem", 23}, {"sin", "sin", 23}, {"cos", "cos", 23},
    {"tanh", "tanh", 23}, {"exp", "exp", 23}, {"log", "log", 23, true}, {"expm1", "expm1", 22},
    {"log1p", "log1p", 22, true}, {"pow", "pow", 22, true},
    {"chain_log1p_exp_mul", "chain", 22, true},
};
static const long_row complex_rows[] = {
    {"conj", "conj", 24}, {"mul", "mul", 23}, {"div", "div", 23}, {"exp", "exp", 22},
    {"log", "log", 22},
};
static const long_row reusing_rows[] = {
    {"add_into", "add", 25}, {"sub_into", "sub", 25}, {"mul_into", "mul", 25},
    {"div_into", "div", 25}, {"neg_into", "neg", 25},
};
/* clang-format on */

static void add_activations(int height, int width) {
    static const char *const ops[] = {"erf", "gelu", "gelu_tanh", "sigmoid", "silu", "softplus"};
    for (int i = 0; i < COUNT(ops); i++)
        add_row(ops[i], check_elements, 1, SAMPLE(KILN_F32, bell, height, width),
                "Tensor_%s_f32_%dx%d", ops[i], height, width);
}

void add_elementwise_rows(void) {
    begin_group("tensor", "elementwise");
    for (int i = 0; i < COUNT(real_rows); i++) add_long_row(real_rows[i], KILN_F64);
    begin_group("tensor", "complex elementwise");
    for (int i = 0; i < COUNT(complex_rows); i++) add_long_row(complex_rows[i], KILN_C128);
    begin_group("tensor", "activations");
    add_activations(1024, 64);
    add_activations(4096, 256);
    begin_group("tensor", "output reuse");
    for (int i = 0; i < COUNT(reusing_rows); i++) add_long_row(reusing_rows[i], KILN_F64);
    add_long_row((long_row){"conj_into", "conj", 24}, KILN_C128);
    add_elementwise_sweep();
}
