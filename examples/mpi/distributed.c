/* A sample sort, and a convolution with halo exchange, over several processes. Each rank has its
 * own context, on the device that its rank on its machine chooses. Ranks that have the same
 * KILN_CACHE_DIR, as those of one user on one machine do by default, share built kernels. Rank 0
 * checks both results against one process's.
 *
 *     mpicc distributed.c $(pkg-config --cflags --libs kiln) -o distributed
 *     mpirun -n 4 ./distributed
 */
#include <kiln/kiln.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    KEYS_EACH = 100000,
    SAMPLES_EACH = 64,
    ROWS_EACH = 50,
    WIDTH = 300,
    HALO = 2,
    MOST_RANKS = 256
};

static int rank, rank_count;

static void check(kiln_status status) {
    if (status == KILN_OK) return;
    fprintf(stderr, "rank %d: %s\n", rank, kiln_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static float *allocate(int64_t count) {
    float *memory = calloc(count + 1, sizeof *memory);
    if (!memory) MPI_Abort(MPI_COMM_WORLD, 1);
    return memory;
}

static float *read_floats(kiln_scope *s, kiln_array array) {
    kiln_array_info info;
    check(kiln_describe(s, array, &info));
    float *values = allocate(info.count);
    check(kiln_read(s, array, values, info.bytes));
    return values;
}

/* Ranks on one machine take its GPUs in turn. With none, or with KILN_ON set, that decides. */
static void choose_device(kiln_context *context, kiln_scope *s) {
    MPI_Comm machine;
    int local_rank, gpu_count = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);
    const char *gpus[MOST_RANKS];
    kiln_device_info info;
    for (int i = 1; !getenv("KILN_ON") && kiln_describe_device(context, i, &info) == KILN_OK; i++)
        if (info.kind == KILN_DEVICE_OPENCL_GPU) gpus[gpu_count++] = info.selector;
    if (gpu_count > 0) check(kiln_pin(s, gpus[local_rank % gpu_count]));
    printf("rank %d uses %s\n", rank,
           gpu_count > 0 ? gpus[local_rank % gpu_count] : "no GPU of its own");
}

/* Each rank has its own stream of one seed, so any rank can make any part. */
static kiln_array part_of(kiln_scope *s, int owner, int rank_of_array, const int64_t *shape) {
    return kiln_random_uniform(s, 1, owner, KILN_F32, rank_of_array, shape);
}

static kiln_array whole_of(kiln_scope *s, int rank_of_array, const int64_t *shape) {
    kiln_array parts[MOST_RANKS];
    for (int i = 0; i < rank_count; i++) parts[i] = part_of(s, i, rank_of_array, shape);
    return kiln_concatenate(s, rank_count, parts, 0);
}

static int add_up(const int *counts, int *starts) {
    int total = 0;
    for (int i = 0; i < rank_count; total += counts[i++]) starts[i] = total;
    return total;
}

/* Whether the ranks' parts, in order, are `expected`. Only rank 0 computes that, and learns the
 * answer. */
static bool matches(kiln_scope *s, kiln_array part, int count, kiln_array expected) {
    int counts[MOST_RANKS], starts[MOST_RANKS];
    MPI_Allgather(&count, 1, MPI_INT, counts, 1, MPI_INT, MPI_COMM_WORLD);
    int total = add_up(counts, starts);
    kiln_array_info info;
    check(kiln_describe(s, expected, &info));
    float *own = read_floats(s, part), *all = allocate(rank ? 0 : total),
          *wanted = rank ? NULL : read_floats(s, expected);
    MPI_Gatherv(own, count, MPI_FLOAT, all, counts, starts, MPI_FLOAT, 0, MPI_COMM_WORLD);
    bool same = total == info.count;
    for (int i = 0; wanted && same && i < total; i++)
        same = all[i] - wanted[i] <= 1e-6F && wanted[i] - all[i] <= 1e-6F;
    free(own), free(all), free(wanted);
    return same;
}

/* Where each rank's share of these sorted keys ends, by splitters from everyone's samples. */
static void find_cuts(kiln_scope *s, kiln_array sorted, int64_t *cuts) {
    int64_t step = KEYS_EACH / SAMPLES_EACH, count = (int64_t)rank_count * SAMPLES_EACH;
    float *own = read_floats(s, kiln_slice(s, sorted, 0, 0, step * SAMPLES_EACH, step)),
          *samples = allocate(count);
    MPI_Allgather(own, SAMPLES_EACH, MPI_FLOAT, samples, SAMPLES_EACH, MPI_FLOAT, MPI_COMM_WORLD);
    kiln_array all =
        kiln_sort(s, kiln_from(s, samples, KILN_F32, KILN_SHAPE(count)), 0, KILN_ASCENDING);
    kiln_array splitters = kiln_slice(s, all, 0, SAMPLES_EACH, count, SAMPLES_EACH);
    check(kiln_read(s, kiln_searchsorted(s, sorted, splitters, KILN_SEARCH_LEFT), cuts,
                    (rank_count - 1) * sizeof *cuts));
    cuts[rank_count - 1] = KEYS_EACH;
    free(own), free(samples);
}

static bool sample_sort(kiln_scope *s) {
    kiln_array sorted = kiln_sort(s, part_of(s, rank, KILN_SHAPE(KEYS_EACH)), 0, KILN_ASCENDING);
    int64_t cuts[MOST_RANKS];
    int sent[MOST_RANKS], sent_from[MOST_RANKS], received[MOST_RANKS], received_at[MOST_RANKS];
    find_cuts(s, sorted, cuts);
    for (int i = 0; i < rank_count; i++) sent[i] = (int)(cuts[i] - (i ? cuts[i - 1] : 0));
    MPI_Alltoall(sent, 1, MPI_INT, received, 1, MPI_INT, MPI_COMM_WORLD);
    add_up(sent, sent_from);
    int count = add_up(received, received_at);
    float *outgoing = read_floats(s, sorted), *incoming = allocate(count);
    MPI_Alltoallv(outgoing, sent, sent_from, MPI_FLOAT, incoming, received, received_at, MPI_FLOAT,
                  MPI_COMM_WORLD);
    kiln_array share =
        kiln_sort(s, kiln_from(s, incoming, KILN_F32, KILN_SHAPE(count)), 0, KILN_ASCENDING);
    free(outgoing), free(incoming);
    return matches(s, share, count,
                   kiln_sort(s, whole_of(s, KILN_SHAPE(KEYS_EACH)), 0, KILN_ASCENDING));
}

/* Each rank has a band of rows. The halos of the outermost bands stay 0, as the border is. */
static bool convolve_in_bands(kiln_scope *s) {
    enum { EDGE = HALO * WIDTH, BAND = ROWS_EACH * WIDTH };
    float *padded = allocate(BAND + 2 * EDGE), *band = padded + EDGE;
    check(kiln_read(s, part_of(s, rank, KILN_SHAPE(ROWS_EACH, WIDTH)), band, sizeof(float[BAND])));
    int above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        below = rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(band, EDGE, MPI_FLOAT, above, 0, band + BAND, EDGE, MPI_FLOAT, below, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band + BAND - EDGE, EDGE, MPI_FLOAT, below, 0, padded, EDGE, MPI_FLOAT, above, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    kiln_array taps = kiln_div(s, part_of(s, MOST_RANKS, KILN_SHAPE(2 * HALO + 1, 2 * HALO + 1)),
                               kiln_scalar(s, 25));
    kiln_array filtered =
        kiln_convolve(s, kiln_from(s, padded, KILN_F32, KILN_SHAPE(ROWS_EACH + 2 * HALO, WIDTH)),
                      taps, KILN_BORDER_ZERO);
    free(padded);
    return matches(
        s, kiln_slice(s, filtered, 0, HALO, HALO + ROWS_EACH, 1), BAND,
        kiln_convolve(s, whole_of(s, KILN_SHAPE(ROWS_EACH, WIDTH)), taps, KILN_BORDER_ZERO));
}

int main(int count, char **arguments) {
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (rank_count > MOST_RANKS) MPI_Abort(MPI_COMM_WORLD, 1);
    kiln_context *context;
    check(kiln_open(NULL, &context));
    kiln_scope *s = kiln_begin(context);
    choose_device(context, s);
    bool sorted = sample_sort(s), convolved = convolve_in_bands(s);
    check(kiln_end(s));
    kiln_counters counters;
    check(kiln_get_counters(context, &counters));
    if (rank == 0)
        printf("The sort %s and the convolution %s. Rank 0 built %d programs.\n",
               sorted ? "matches" : "DIFFERS", convolved ? "matches" : "DIFFERS",
               (int)counters.programs_built);
    kiln_close(context);
    MPI_Finalize();
    return !(sorted && convolved);
}
