/* Part of warp.c: nearest sampling by shuffles; see run_shuffles. */

/* The least of some whole steps, and how many pixels from there they can reach with a carry. */
INLINE int64_t reach_of(const i32 *wholes, int count, i32 *least) {
    i32 low = wholes[0], high = low;
    for (int i = 0; i < count; i++) {
        low = wholes[i] < low ? wholes[i] : low;
        high = wholes[i] > high ? wholes[i] : high;
    }
    *least = low;
    return (int64_t)high - low + 2;
}

static void plan_shuffles(const run_table *table, run_shuffles *self) {
    const int bytes = (int)table->pixel_bytes, pixels = VECTOR_BYTES / bytes;
    i32 corners[2][COUNT_OF(self->origins)];
    int64_t reach[2] = {0, 0};
    for (int axis = 0; axis < 2; axis++)
        for (int v = 0; v < RUN_PIXELS / pixels; v++)
            reach[axis] = max64(
                reach[axis], reach_of(table->wholes[axis] + v * pixels, pixels, &corners[axis][v]));
    const int64_t across = divide_up(reach[0] * bytes, SEGMENT_BYTES);
    if (across * SEGMENT_BYTES > WIDEST_MOVE || across * reach[1] > MOST_PIECES) return;
    self->piece_count = (i32)(across * reach[1]);
    self->span = (i32)across * SEGMENT_BYTES;
    for (int i = 0; i < self->piece_count; i++)
        self->pieces[i] =
            (i32)((i >> (across - 1)) * table->pitch + (i & (across - 1)) * SEGMENT_BYTES);
    for (int v = 0; v < RUN_PIXELS / pixels; v++) {
        self->origins[v] =
            (i32)((u32)corners[0][v] * bytes + (u32)corners[1][v] * (u32)table->pitch);
        for (int i = v * pixels; i < (v + 1) * pixels; i++) {
            u8 order = (u8)((table->wholes[0][i] - corners[0][v]) * bytes +
                            (table->wholes[1][i] - corners[1][v]) * self->span);
            self->orders[i * bytes + bytes - 1] = order + 1;
            self->orders[i * bytes] = order;
        }
    }
}

/* What carries add to the orders of the vector that starts at a pixel. */
#define LOW_HALVES(i, unused) 4 * (i), 4 * (i) + 2
INLINE vector_u8 carried_orders(const pixel_run *run, int first, u32 bytes) {
    const u32 each_byte = bytes == 1 ? 1 : 0x101;
    vector_i32 parts[4];
    for (u32 i = 0; i < 4 / bytes; i++)
        parts[i] = (vector_i32)((carries(run->table->lows[0] + first + i * WORDS, run->lows[0]) &
                                 bytes * each_byte) +
                                (carries(run->table->lows[1] + first + i * WORDS, run->lows[1]) &
                                 run->table->shuffles.span * each_byte));
    return bytes == 1 ? (vector_u8)saturate_in_order(parts)
                      : (vector_u8)__builtin_shufflevector(
                            (vector_u16)parts[0], (vector_u16)parts[1], EACH_WORD(LOW_HALVES, 0));
}

INLINE void shuffle_by(pixel_run run, char *restrict target, int64_t target_pitch, int64_t ahead,
                       int bytes) {
    enum { TOGETHER = 2 };
    const run_shuffles *self = &run.table->shuffles;
    const int row_bytes = RUN_COLUMNS * bytes;
    for (int v = 0; v < RUN_PIXELS * bytes / VECTOR_BYTES; v += TOGETHER) {
        vector_u8 orders[TOGETHER];
        vector_u32 found[TOGETHER] = {0};
        const char *origins[TOGETHER];
        for (int i = 0; i < TOGETHER; i++) {
            orders[i] = load_u8(self->orders + (v + i) * VECTOR_BYTES) +
                        carried_orders(&run, (v + i) * VECTOR_BYTES / bytes, bytes);
            origins[i] = run.source + self->origins[v + i];
        }
        for (int piece = 0; piece < self->piece_count; piece++) {
            if (ahead) prefetch_at(origins[0], self->pieces[piece] + ahead);
            for (int i = 0; i < TOGETHER; i++) {
                found[i] |= look_up_bytes(
                    (vector_u32)repeat_segment((const u8 *)origins[i] + self->pieces[piece]),
                    orders[i]);
                orders[i] -= SEGMENT_BYTES;
            }
        }
        for (int i = 0; i < TOGETHER * VECTOR_BYTES; i += row_bytes, target += target_pitch)
            memcpy(target, (const char *)found + i, row_bytes);
    }
}

static void shuffle(const pixel_run *run, char *target, int64_t target_pitch, int64_t ahead) {
    if (run->table->pixel_bytes == 1)
        shuffle_by(*run, target, target_pitch, ahead, 1);
    else
        shuffle_by(*run, target, target_pitch, ahead, 2);
}
