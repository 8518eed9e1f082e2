/* Part of the template kernels_of_type.h: the rotations and reflections of the QR iteration. */

static void rotate_lines(const lines *two, double c, scalar s) {
    const scale forward = scale_of(number_of(s)), back = scale_of(number_of(-conj(s)));
    const vector kept = splat((PART)c);
    char *first = two->data, *second = first + two->step;
    for (int64_t done = 0, length = two->length; done < length; done += VECTOR_BYTES) {
        vector a = load(first + done), b = load(second + done);
        store(first + done, add_scaled(kept * a, forward, b));
        store(second + done, add_scaled(kept * b, back, a));
    }
}

static void rotate_pairs(const lines *target, double c, scalar s) {
    typedef PART pair __attribute__((vector_size(2 * SIZE)));
    const lines all = *target;
    const number by = number_of(s);
    for (int64_t line = 0; line < all.count; line++) {
        pair x;
        memcpy(&x, all.data + line * all.step, sizeof x);
#if T_IS_COMPLEX
        x = (PART)c * x +
            (pair){by.re, by.re, -by.re, -by.re} * __builtin_shufflevector(x, x, 2, 3, 0, 1) +
            (pair){-by.im, by.im, -by.im, by.im} * __builtin_shufflevector(x, x, 3, 2, 1, 0);
#else
        x = (PART)c * x + (pair){by.re, -by.re} * __builtin_shufflevector(x, x, 1, 0);
#endif
        memcpy(all.data + line * all.step, &x, sizeof x);
    }
}

static void mirror_lines(const lines *three, const mirror *by) {
    const vector tau = splat((PART)-by->tau), second = splat((PART)by->second),
                 third = splat((PART)by->third);
    const int64_t step = three->step;
    for (char *at = three->data, *end = at + three->length; at < end; at += VECTOR_BYTES) {
        vector a = load(at), b = load(at + step), c = load(at + 2 * step);
        vector change = tau * multiply_add(third, c, multiply_add(second, b, a));
        store(at, a + change);
        store(at + step, multiply_add(second, change, b));
        store(at + 2 * step, multiply_add(third, change, c));
    }
}

static void mirror_triples(const lines *target, const mirror *by) {
    typedef PART pair __attribute__((vector_size(2 * sizeof(PART))));
    const lines all = *target;
    const PART second = (PART)by->second, third = (PART)by->third, tau = (PART)by->tau;
    for (int64_t line = 0; line < all.count; line++) {
        PART *x = (PART *)(all.data + line * all.step), sum = x[0] + second * x[1] + third * x[2];
        pair front;
        memcpy(&front, x, sizeof front);
        front -= (pair){tau, tau * second} * sum;
        memcpy(x, &front, sizeof front);
        x[2] -= tau * third * sum;
    }
}
