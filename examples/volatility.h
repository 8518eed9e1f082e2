/* Volatility measures of returns, with one series in each row. Each is written as it would be in
 * NumPy, and Kiln fuses it. The benchmark's series suite times these very functions. */
#ifndef EXAMPLES_VOLATILITY_H
#define EXAMPLES_VOLATILITY_H

#include <kiln/kiln.h>

#define VOLATILITY_PI 3.14159265358979323846

static inline kiln_array earlier(kiln_scope *s, kiln_array x) {
    return kiln_slice(s, x, -1, KILN_OPEN, -1, 1);
}
static inline kiln_array later(kiln_scope *s, kiln_array x) {
    return kiln_slice(s, x, -1, 1, KILN_OPEN, 1);
}
static inline kiln_array scaled(kiln_scope *s, kiln_array x, double factor) {
    return kiln_mul(s, x, kiln_scalar(s, factor));
}

/* Realized variance, quarticity and bipower variation. Evaluated together, they take one pass. */
static inline void realized_measures(kiln_scope *s, kiln_array returns, kiln_array *measures) {
    kiln_array_info info;
    kiln_describe(s, returns, &info);
    kiln_array squares = kiln_square(s, returns);
    kiln_array neighbours = kiln_abs(s, kiln_mul(s, later(s, returns), earlier(s, returns)));
    measures[0] = kiln_sum(s, squares, -1);
    measures[1] = scaled(s, kiln_sum(s, kiln_square(s, squares), -1), (double)info.shape[1] / 3);
    measures[2] = scaled(s, kiln_sum(s, neighbours, -1), VOLATILITY_PI / 2);
}

/* The slope, intercept and R squared of y against x. */
static inline void regression(kiln_scope *s, kiln_array x, kiln_array y, kiln_array *statistics) {
    kiln_array mean_x = kiln_mean(s, x, -1), mean_y = kiln_mean(s, y, -1);
    kiln_array dx = kiln_sub(s, x, kiln_expand_dims(s, mean_x, -1)),
               dy = kiln_sub(s, y, kiln_expand_dims(s, mean_y, -1));
    kiln_array xy = kiln_sum(s, kiln_mul(s, dx, dy), -1);
    kiln_array slope = statistics[0] = kiln_div(s, xy, kiln_sum(s, kiln_square(s, dx), -1));
    statistics[1] = kiln_sub(s, mean_y, kiln_mul(s, slope, mean_x));
    statistics[2] = kiln_div(s, kiln_mul(s, slope, xy), kiln_sum(s, kiln_square(s, dy), -1));
}

static inline kiln_array rolling_sum_of_squares(kiln_scope *s, kiln_array returns, int window) {
    return kiln_rolling_sum(s, kiln_square(s, returns), -1, window);
}

/* GARCH(1,1): h[t] = omega + alpha r[t-1]^2 + beta h[t-1], from the mean square. All have the axes
 * series x parameter set x day. */
typedef struct garch {
    kiln_array squares, first_variance, later_variances;
} garch;

/* `parameters` has a row of omega, alpha and beta for each set. */
static inline garch garch_filter(kiln_scope *s, kiln_array returns, kiln_array parameters) {
    kiln_array omega = kiln_slice(s, parameters, 1, 0, 1, 1),
               alpha = kiln_slice(s, parameters, 1, 1, 2, 1),
               beta = kiln_slice(s, parameters, 1, 2, 3, 1);
    garch model;
    model.squares = kiln_expand_dims(s, kiln_square(s, returns), 1);
    model.first_variance = kiln_mean(s, model.squares, kiln_keepdims(-1));
    kiln_array news = kiln_add(s, omega, kiln_mul(s, alpha, earlier(s, model.squares)));
    model.later_variances = kiln_recurrence(s, beta, news, model.first_variance, -1);
    return model;
}

static inline kiln_array gaussian_terms(kiln_scope *s, kiln_array squares, kiln_array variances) {
    return kiln_sum(s, kiln_add(s, kiln_log(s, variances), kiln_div(s, squares, variances)), -1);
}

/* The negative log-likelihood, as series x parameter set. The variances are never stored. */
static inline kiln_array garch_loss(kiln_scope *s, kiln_array returns, kiln_array parameters) {
    const double log_two_pi = 1.8378770664093454836;
    kiln_array_info info;
    kiln_describe(s, returns, &info);
    garch model = garch_filter(s, returns, parameters);
    kiln_array total = kiln_add(
        s, gaussian_terms(s, later(s, model.squares), model.later_variances),
        gaussian_terms(s, kiln_slice(s, model.squares, -1, 0, 1, 1), model.first_variance));
    return scaled(s, kiln_add(s, total, kiln_scalar(s, (double)info.shape[1] * log_two_pi)), 0.5);
}

#endif
