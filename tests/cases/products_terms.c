#include "tests/cases/products_terms.h"

#include <math.h>
#include <stdlib.h>

term term_of_number(number value) {
    long double real = creall(value);
    uint64_t bits = fabsl(real) < 0x1p64L ? (uint64_t)fabsl(real) : 0;
    return (term){real, cimagl(value), (double)(fabsl(real) + fabsl(cimagl(value))),
                  real < 0 ? -bits : bits};
}

term *terms_of(const tensor *source) {
    term *terms = calloc(source->count + 1, sizeof *terms);
    ck_assert_ptr_nonnull(terms);
    for (int64_t i = 0; i < source->count; i++) terms[i] = term_at(source, i);
    return terms;
}

void expect_term(expectation *self, int64_t index, term value, int roundings) {
    kiln_dtype dtype = self->form.dtype;
    if (dtype == KILN_BOOL) {
        self->values[index] = value.real != 0;
    } else if (type_in(dtype, INTEGER_TYPES)) {
        int unused = 64 - 8 * (int)kiln_dtype_size(dtype);
        uint64_t top = value.bits << unused;
        self->values[index] = type_in(dtype, SIGNED_TYPES) ? (long double)((int64_t)top >> unused)
                                                           : (long double)(top >> unused);
    } else {
        self->values[index] = __builtin_complex(value.real, value.imaginary);
        if (!isfinite(value.magnitude)) return;
        self->tolerances[index] =
            roundings * type_ulp(dtype == KILN_F16 ? KILN_F32 : dtype, 1) * value.magnitude;
        if (dtype == KILN_F16) self->tolerances[index] += type_ulp(dtype, value.real) / 2;
    }
}
