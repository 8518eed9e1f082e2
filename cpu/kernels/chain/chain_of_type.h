/* Template: the chain kernel for T, with MASK the integer of its width. A row's last block overlaps
 * the one before it, and its stores and folds leave out the lanes that are done already. */
#define VECTOR TYPED(vector)
#define MASKS JOIN(vector_, MASK)

INLINE VECTOR TYPED(blend)(MASKS first, VECTOR a, VECTOR b) {
    return (VECTOR)((first & (MASKS)a) | (~first & (MASKS)b));
}

/* The lanes of a block's vector that lie past its first `done` bytes. */
INLINE MASKS TYPED(fresh_lanes)(int vector, int64_t done) {
    MASKS place = {0};
    EACH(LANES(T)) place[k] = (MASK)(vector * VECTOR_BYTES + k * sizeof(T));
    return place >= (MASK)done;
}

/* An unordered comparison sets every bit, which is a NaN. */
INLINE VECTOR TYPED(combine)(int fold, VECTOR a, VECTOR b) {
    if (fold == FOLD_add) return a + b;
    if (fold == FOLD_mul) return a * b;
#if defined(__x86_64__) && VECTOR_BYTES == 32 && TRAIT(BITS) == 32
    return _mm256_or_ps(fold == FOLD_minimum ? _mm256_min_ps(a, b) : _mm256_max_ps(a, b),
                        _mm256_cmp_ps(a, b, _CMP_UNORD_Q));
#elif defined(__x86_64__) && VECTOR_BYTES == 32
    return _mm256_or_pd(fold == FOLD_minimum ? _mm256_min_pd(a, b) : _mm256_max_pd(a, b),
                        _mm256_cmp_pd(a, b, _CMP_UNORD_Q));
#else
    MASKS unordered = (a != a) | (b != b); /* NOLINT(misc-redundant-expression) */
    return (VECTOR)((MASKS)TYPED(blend)(fold == FOLD_minimum ? a < b : a > b, a, b) | unordered);
#endif
}

INLINE T TYPED(across_lanes)(int fold, VECTOR values) {
    _Pragma("GCC unroll 4") for (int half = LANES(T) / 2; half > 0; half /= 2) {
        VECTOR partners = values;
        EACH(LANES(T)) partners[k] = values[k ^ half];
        values = TYPED(combine)(fold, values, partners);
    }
    return values[0];
}

/* A block's quarter, in its first TOTAL_VECTORS vectors: (first + third) + (second + fourth). */
INLINE VECTOR TYPED(quarter)(int fold, const VECTOR *block, int k, int64_t done) {
    T identity = fold == FOLD_minimum   ? INFINITY
                 : fold == FOLD_maximum ? -INFINITY
                                        : (T)(fold == FOLD_mul);
#define PART(i)                                                                \
    (done == 0 ? block[k + (i)*TOTAL_VECTORS]                                  \
               : TYPED(blend)(TYPED(fresh_lanes)(k + (i)*TOTAL_VECTORS, done), \
                              block[k + (i)*TOTAL_VECTORS], TYPED(splat)(identity)))
    return TYPED(combine)(fold, TYPED(combine)(fold, PART(0), PART(2)),
                          TYPED(combine)(fold, PART(1), PART(3)));
#undef PART
}

/* `result` is NULL until the row's last block. */
INLINE void TYPED(fold_block)(int fold, const VECTOR *block, VECTOR *total, bool first,
                              int64_t done, char *result) {
    VECTOR sums[4];
    if (done == 0) {
        EACH(TOTAL_VECTORS) sums[k] = TYPED(quarter)(fold, block, k, 0);
    } else {
        EACH(TOTAL_VECTORS) sums[k] = TYPED(quarter)(fold, block, k, done);
    }
    if (!first) {
        EACH(TOTAL_VECTORS) sums[k] = TYPED(combine)(fold, total[k], sums[k]);
    }
    if (!result) {
        EACH(TOTAL_VECTORS) total[k] = sums[k];
        return;
    }
    EACH(TOTAL_VECTORS == 4 ? 2 : 0) sums[k] = TYPED(combine)(fold, sums[k], sums[k + 2]);
    if (TOTAL_VECTORS > 1) sums[0] = TYPED(combine)(fold, sums[0], sums[1]);
    *(T *)result = TYPED(across_lanes)(fold, sums[0]);
}

#define ROW_OF(part) (link->part.data + row * link->part.row_stride)
#define PIECE(k) (start + (int64_t)(k)*VECTOR_BYTES)

/* Each link ends in a jump of its own, which is far easier to predict than a shared one. */
#define ENTER                                                \
    if (link->load.data) {                                   \
        start = ROW_OF(load) + at;                           \
        EACH(BLOCK_VECTORS) held[k] = TYPED(load)(PIECE(k)); \
    }                                                        \
    goto *handlers[link->code]
#define NEXT                           \
    if (link++->last) goto block_done; \
    ENTER
#define STORE_AND_NEXT                \
    if (link->store.data) goto store; \
    NEXT
#define UNARY(name, expression)               \
    name:                                     \
    EACH(BLOCK_VECTORS) held[k] = expression; \
    STORE_AND_NEXT;
#define WITH_NUMBER(name, expression)                              \
    name##_number : x = TYPED(splat)(*(const T *)ROW_OF(operand)); \
    EACH(BLOCK_VECTORS) held[k] = expression;                      \
    STORE_AND_NEXT;
#define BINARY(name, expression)   \
    name:                          \
    start = ROW_OF(operand) + at;  \
    EACH(BLOCK_VECTORS) {          \
        x = TYPED(load)(PIECE(k)); \
        held[k] = expression;      \
    }                              \
    STORE_AND_NEXT;                \
    WITH_NUMBER(name, expression)
#define FOLDING(name)                                                                     \
    fold_##name : TYPED(fold_block)(FOLD_##name, held, totals[link->fold], at == 0, done, \
                                    at == last_at ? ROW_OF(operand) : NULL);              \
    NEXT;

/* clang-format off */
static void TYPED(run_chain)(const chain_link *links, int64_t rows, int64_t row_bytes) {
    static const void *const handlers[] = {
        [LINK_PREFETCH] = &&prefetch, &&negate, &&magnitude, &&square,
        &&fold_add, &&fold_mul, &&fold_minimum, &&fold_maximum, [LINK_LOAD + 1] = &&load_number,
        &&add, &&add_number, &&sub, &&sub_number, &&sub_from, &&sub_from_number,
        &&mul, &&mul_number, &&div, &&div_number, &&div_into, &&div_into_number,
        &&replace_nan, &&replace_nan_number,
    };
    VECTOR held[BLOCK_VECTORS] = {0}, x, totals[MOST_CHAIN_FOLDS][TOTAL_VECTORS];
    const int64_t last_at = row_bytes - CHAIN_BLOCK_BYTES;
    int64_t row = 0, at = 0, done = 0;
    const chain_link *link = links;
    char *start;
    ENTER;

block_done:
    if (at == last_at) {
        if (++row == rows) return;
        at = done = 0;
    } else if ((at += CHAIN_BLOCK_BYTES) > last_at) {
        done = at - last_at;
        at = last_at;
    }
    link = links;
    ENTER;

store:
    start = ROW_OF(store) + at;
    if (done == 0) {
        EACH(BLOCK_VECTORS) TYPED(store)(PIECE(k), held[k]);
    } else {
        EACH(BLOCK_VECTORS) {
            x = TYPED(blend)(TYPED(fresh_lanes)(k, done), held[k], TYPED(load)(PIECE(k)));
            TYPED(store)(PIECE(k), x);
        }
    }
    NEXT;

prefetch:
    start = ROW_OF(operand) + at + PREFETCH_DISTANCE;
    EACH(CHAIN_BLOCK_BYTES / CACHE_LINE) __builtin_prefetch(start + (int64_t)k * CACHE_LINE);
    NEXT;

    UNARY(negate, -held[k])
    UNARY(magnitude, (VECTOR)((MASKS)held[k] & JOIN(HIGHEST_, MASK)))
    UNARY(square, held[k] * held[k])
    FOLDING(add) FOLDING(mul) FOLDING(minimum) FOLDING(maximum)
    WITH_NUMBER(load, x)
    BINARY(add, held[k] + x)
    BINARY(sub, held[k] - x)
    BINARY(sub_from, x - held[k])
    BINARY(mul, held[k] * x)
    BINARY(div, held[k] / x)
    BINARY(div_into, x / held[k])
    BINARY(replace_nan, TYPED(blend)(held[k] == held[k], held[k], x)) /* NOLINT(misc-redundant-expression) */
}
/* clang-format on */
