/* Medians of bytes in constant time, after Perreault and Hebert. Each column has a histogram of the
 * window's rows, and a window's is the last one's plus one column and less another. A histogram has
 * a coarse part for a key's high four bits and sixteen fine ones, which a window brings up to date
 * only when its median lies there. Counts are cumulative, so one comparison finds a bin. */
#include "cpu/kernels/morphology/kernels.h"
#include "cpu/kernels/simd.h"

enum { BINS = HISTOGRAM_BINS };

typedef i16 counts __attribute__((vector_size(BINS * sizeof(i16)), may_alias));
typedef i16 unaligned_counts
    __attribute__((vector_size(BINS * sizeof(i16)), may_alias, aligned(2)));

/* The first bin whose count is over `rank`. */
INLINE int find_bin(const counts *sum, int rank) {
#if VECTOR_BYTES >= 32
    return __builtin_ctz(_mm256_movemask_epi8((__m256i)(*sum > (i16)rank))) / 2;
#else
    vector_u64 over = (vector_u64) - ((load_i16(sum) > (i16)rank) +
                                      (load_i16((const i16 *)sum + BINS / 2) > (i16)rank));
    return BINS - (int)((over[0] + over[1]) * 0x0001000100010001U >> 48);
#endif
}

INLINE void count_keys(const histogram_row *job, const u8 *keys, i16 change) {
    /* From BINS - bin on, these are the cumulative counts of one value in that bin. */
    static const i16 steps[2 * BINS] = {[BINS] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    counts *coarse = job->counts;
    const int64_t pitch = job->pitch, columns = job->count + job->window_columns - 1,
                  step = job->step;
    for (int64_t x = 0; x < columns; x++) {
        int64_t high = keys[x * step] / BINS, low = keys[x * step] % BINS;
        coarse[x] += change * *(const unaligned_counts *)(steps + BINS - high);
        coarse[(1 + high) * pitch + x] += change * *(const unaligned_counts *)(steps + BINS - low);
    }
}

static void add_keys(const histogram_row *job, const u8 *keys) { count_keys(job, keys, 1); }
static void take_keys(const histogram_row *job, const u8 *keys) { count_keys(job, keys, -1); }

/* Moves a sum of `width` columns from those at `from` to those at `to`. */
INLINE void move_window(counts *sum, const counts *columns, int64_t width, int64_t from,
                        int64_t to) {
    if (2 * (to - from) > width) {
        *sum = columns[to];
        for (int64_t x = to + 1; x < to + width; x++) *sum += columns[x];
        return;
    }
    for (int64_t x = from; x < to; x++) *sum += columns[x + width] - columns[x];
}

static void find_medians(const histogram_row *given, u8 *pixels) {
    const histogram_row job = *given;
    const counts *columns = job.counts;
    const int64_t width = job.window_columns;
    counts coarse = {0}, fine[BINS] = {0};
    int64_t latest[BINS]; /* where each fine part's window is */
    for (int bin = 0; bin < BINS; bin++) latest[bin] = -width;
    _Alignas(counts) i16 below[2 * BINS] = {0};
    move_window(&coarse, columns, width, -width, 0);
    for (int64_t x = 0;; x++) {
        int high = find_bin(&coarse, job.rank);
        *(counts *)(below + BINS) = coarse;
        counts sum = fine[high];
        move_window(&sum, columns + (1 + high) * job.pitch, width, latest[high], x);
        fine[high] = sum;
        latest[high] = x;
        pixels[x * job.step] =
            (u8)((high * BINS + find_bin(&sum, job.rank - below[BINS + high - 1])) ^ job.flip);
        if (x + 1 == job.count) return;
        coarse += columns[x + width] - columns[x];
    }
}

const histogram_kernels ISA_SYMBOL(median_histograms) = {add_keys, take_keys, find_medians};
