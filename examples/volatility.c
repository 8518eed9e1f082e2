/* Volatility of one short series, and then a GARCH grid search: volatility [SERIES DAYS SETS]. */
#include "volatility.h"

#include <stdlib.h>

static void show(kiln_scope *s, const char *label, kiln_array values) {
    printf("%s: ", label);
    kiln_print(s, kiln_reshape(s, values, KILN_SHAPE(-1)), &(kiln_print_options){.precision = 6},
               stdout);
}

static void short_series(kiln_scope *s) {
    kiln_array returns = kiln_from(s, (double[]){1, -2, 3, -4}, KILN_F64, KILN_SHAPE(1, 4));
    kiln_array parameters = kiln_from(s, (double[]){0.1, 0.1, 0.8}, KILN_F64, KILN_SHAPE(1, 3));
    kiln_array three[3];
    realized_measures(s, returns, three);
    kiln_eval(s, 3, three);
    show(s, "variance, quarticity, bipower", kiln_stack(s, 3, three, 0));
    regression(s, earlier(s, returns), later(s, returns), three);
    kiln_eval(s, 3, three);
    show(s, "slope, intercept, R squared", kiln_stack(s, 3, three, 0));
    show(s, "rolling sum of squares", rolling_sum_of_squares(s, returns, 2));
    garch model = garch_filter(s, returns, parameters);
    show(s, "GARCH variances",
         kiln_concatenate(s, 2, (kiln_array[]){model.first_variance, model.later_variances}, -1));
    show(s, "negative log-likelihood", garch_loss(s, returns, parameters));
}

static void grid_search(kiln_context *context, kiln_scope *s, int64_t series, int64_t days,
                        int64_t sets) {
    kiln_array returns = kiln_random_normal(s, 1, 0, KILN_F64, KILN_SHAPE(series, days));
    kiln_array ranges = kiln_from(s, (double[]){1, 0.2, 0.8}, KILN_F64, KILN_SHAPE(3));
    kiln_array parameters =
        kiln_mul(s, kiln_random_uniform(s, 1, 1, KILN_F64, KILN_SHAPE(sets, 3)), ranges);
    kiln_eval(s, 2, (kiln_array[]){returns, parameters});
    kiln_counters before, after;
    kiln_get_counters(context, &before);
    show(s, "mean of each series' best loss",
         kiln_mean(s, kiln_min(s, garch_loss(s, returns, parameters), 1), 0));
    kiln_get_counters(context, &after);
    printf("memory beyond the inputs: %.0f MB\n",
           1e-6 * (double)(after.peak_bytes - before.live_bytes));
}

int main(int count, char **words) {
    int64_t sizes[3] = {888, 2458, 256};
    for (int i = 0; i < 3 && i + 1 < count; i++) sizes[i] = strtoll(words[i + 1], NULL, 10);

    kiln_context *context;
    if (kiln_open(NULL, &context) != KILN_OK) return fprintf(stderr, "%s\n", kiln_last_error()), 1;
    kiln_scope *s = kiln_begin(context);
    short_series(s);
    grid_search(context, s, sizes[0], sizes[1], sizes[2]);
    kiln_status status = kiln_end(s);
    if (status != KILN_OK) fprintf(stderr, "%s\n", kiln_last_error());
    kiln_close(context);
    return status != KILN_OK;
}
