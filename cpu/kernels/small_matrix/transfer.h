/* Moving matrices between memory and lanes. A vector is put together from 16-byte pieces of several
 * matrices, which loads do at no cost, and is then transposed only within its pieces. */

typedef PART piece __attribute__((vector_size(16)));
enum { PIECE = 16 / sizeof(PART) };

#if PART_BITS == 32
#define PLACES_16(at) at, at + 1, at + 2, at + 3
#define ZIP_16(at) at, LANES + at, at + 1, LANES + at + 1
#else
#define PLACES_16(at) at, at + 1
#define ZIP_16(at) at, LANES + at
#endif
#define TWO_PIECES(PLACES, at) PLACES(at), PLACES(at + PIECE)
#define FOUR_PIECES(PLACES, at) TWO_PIECES(PLACES, at), TWO_PIECES(PLACES, at + 2 * PIECE)
#define JOIN_PIECES(a, b) __builtin_shufflevector(a, b, TWO_PIECES(PLACES_16, 0))

/* Where each lane's matrix is. */
typedef struct places {
    char *of[LANES];
} places;

INLINE piece piece_at(const places *from, int lane, i64 at) {
    piece result;
    memcpy(&result, (PART *)from->of[lane] + at, sizeof result);
    return result;
}

#define PIECE_AT(number) piece_at(from, lane + (number)*PIECE, at)
#if VECTOR_BYTES == 16
#define ZIP(half) ZIP_16(half)
#define ALL_PIECES PIECE_AT(0)
#elif VECTOR_BYTES == 32
#define ZIP(half) TWO_PIECES(ZIP_16, half)
#define ALL_PIECES JOIN_PIECES(PIECE_AT(0), PIECE_AT(1))
#else
#define ZIP(half) FOUR_PIECES(ZIP_16, half)
#define ALL_PIECES                                                 \
    __builtin_shufflevector(JOIN_PIECES(PIECE_AT(0), PIECE_AT(1)), \
                            JOIN_PIECES(PIECE_AT(2), PIECE_AT(3)), FOUR_PIECES(PLACES_16, 0))
#endif

INLINE void transpose_pieces(real *rows) {
    for (int round = 1; round < PIECE; round *= 2) {
        real old[PIECE];
        for (int i = 0; i < PIECE; i++) old[i] = rows[i];
        for (int i = 0; i < PIECE / 2; i++) {
            rows[2 * i] = __builtin_shufflevector(old[i], old[i + PIECE / 2], ZIP(0));
            rows[2 * i + 1] = __builtin_shufflevector(old[i], old[i + PIECE / 2], ZIP(PIECE / 2));
        }
    }
}

INLINE places locate(group self, const matrices *array, i64 element_bytes) {
    places result;
    i64 step = array->batch_step * element_bytes, last = self.job->count - 1 - self.first;
    char *next = (char *)array->memory + array->offset * element_bytes + self.first * step;
    if (__builtin_expect(last >= LANES - 1, 1))
        ALL(lane, LANES) result.of[lane] = next + lane * step;
    else
        ALL(lane, LANES) result.of[lane] = next + min64(lane, last) * step;
    return result;
}

/* A run of `count` parts from `start`. The last piece may overlap the one before it. */
INLINE void load_run(real *target, const places *from, i64 start, int count) {
    if (count < PIECE) {
        EACH(i, 0, count) {
            real parts = {0};
            ALL(lane, LANES) parts[lane] = ((PART *)from->of[lane])[start + i];
            target[i] = parts;
        }
        return;
    }
    UNROLL_RUN for (int done = 0; done < count; done += PIECE) {
        int i = smaller(done, count - PIECE);
        i64 at = start + i;
        real rows[PIECE];
        for (int lane = 0; lane < PIECE; lane++) rows[lane] = ALL_PIECES;
        transpose_pieces(rows);
        for (int part = 0; part < PIECE; part++) target[i + part] = rows[part];
    }
}

INLINE void store_run(const real *source, const places *to, i64 start, int count) {
    if (count < PIECE) {
        EACH(i, 0, count) ALL(lane, LANES)((PART *)to->of[lane])[start + i] = source[i][lane];
        return;
    }
    UNROLL_RUN for (int done = 0; done < count; done += PIECE) {
        int i = smaller(done, count - PIECE);
        real rows[PIECE];
        for (int part = 0; part < PIECE; part++) rows[part] = source[i + part];
        transpose_pieces(rows);
        ALL(lane, LANES) {
            real row = rows[lane % PIECE];
            piece parts;
            memcpy(&parts, (char *)&row + lane / PIECE * sizeof parts, sizeof parts);
            memcpy((PART *)to->of[lane] + start + i, &parts, sizeof parts);
        }
    }
}

/* A's cells are packed. In memory it is some columns of a matrix with `pitch` of them. */
ROUTINE void load_block(group self, const matrices *array, matrix a, int rows, int columns,
                        i64 first_column, i64 pitch) {
    places from = locate(self, array, sizeof(T));
    if (pitch == columns)
        load_run((real *)a.at, &from, 0, rows * columns * PARTS);
    else
        EACH(i, 0, rows) {
            load_run((real *)&CELL(a, i, 0), &from, (i * pitch + first_column) * PARTS,
                     columns * PARTS);
        }
}

ROUTINE void store_block(group self, int result, matrix a, int rows, int columns, i64 first_column,
                         i64 pitch) {
    places to = locate(self, &self.job->results[result], sizeof(T));
    if (pitch == columns)
        store_run((real *)a.at, &to, 0, rows * columns * PARTS);
    else
        EACH(i, 0, rows) {
            store_run((real *)&CELL(a, i, 0), &to, (i * pitch + first_column) * PARTS,
                      columns * PARTS);
        }
}

/* It may load some of the other triangle too. */
ROUTINE void load_triangle(group self, matrix a, int n, bool upper) {
    if (FIXED_SIZE || n * PARTS <= 2 * PIECE) {
        load_block(self, &self.job->a, a, n, n, 0, n);
        return;
    }
    places from = locate(self, &self.job->a, sizeof(T));
    EACH(i, 0, n) {
        int count = smaller((int)round_up((upper ? n - i : i + 1) * PARTS, PIECE), n * PARTS);
        int start = upper ? (i + 1) * n * PARTS - count : i * n * PARTS;
        load_run((real *)a.at + start, &from, start, count);
    }
}

ROUTINE void store_reals(group self, int result, const real *list, int count) {
    places to = locate(self, &self.job->results[result], sizeof(PART));
    store_run(list, &to, 0, count);
}

typedef i32 integers __attribute__((vector_size(LANES * sizeof(i32))));

ROUTINE void load_swaps(group self, real *list, int count) {
    places from = locate(self, &self.job->swaps, sizeof(i32));
    EACH(i, 0, count) {
        integers rows = {0};
        ALL(lane, LANES) rows[lane] = ((i32 *)from.of[lane])[i];
        list[i] = __builtin_convertvector(rows, real);
    }
}

ROUTINE void store_integers(group self, int result, const real *list, int count) {
    places to = locate(self, &self.job->results[result], sizeof(i32));
    EACH(i, 0, count) {
        integers values = __builtin_convertvector(list[i], integers);
        ALL(lane, LANES)((i32 *)to.of[lane])[i] = values[lane];
    }
}

static __attribute__((unused, cold)) void report_first(void *fault, i64 first, mask failed) {
    int lane = 0;
    while (!failed[lane]) lane++;
    fault_report(fault, first + lane);
}

INLINE void report_lanes(group self, mask failed) {
    report_first(self.job->fault, self.first, failed);
}
