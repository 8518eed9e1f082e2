/* Products go to CLBlast's gemm one matrix at a time. Its gemv is never used, because that passes
 * on NaN from the old contents of the result. */
#include "host/opencl/linalg/clblast.h"

#include <clblast_c.h>
#include <stdlib.h>

/* It copies the matrices, padded to tiles of at most this side. */
enum { LARGEST_TILE = 128 };

static const char *parameter_names[] = {"GEMMK", "KREG", "KWG",  "KWI", "MWG", "MDIMA",
                                        "MDIMC", "VWM",  "STRM", "SA",  "NWG", "NDIMB",
                                        "NDIMC", "VWN",  "STRN", "SB"};

/* For its Xgemm kernel. None needs over 256 items or 16 KiB of local memory in f32. */
static const size_t parameter_sets[][COUNT_OF(parameter_names)] = {
    {0, 1, 16, 2, 128, 16, 16, 4, 1, 1, 128, 16, 16, 4, 1, 1},
    {0, 1, 16, 2, 128, 16, 16, 4, 1, 1, 64, 8, 8, 4, 1, 1},
    {0, 1, 32, 2, 64, 16, 16, 4, 0, 1, 64, 8, 8, 4, 0, 1},
    {0, 1, 32, 2, 64, 8, 8, 4, 1, 1, 64, 8, 8, 4, 0, 1},
    {0, 1, 32, 2, 32, 8, 8, 4, 0, 0, 32, 8, 8, 4, 0, 0}};

/* A context for which CLBlast has cached programs. */
typedef struct user {
    cl_context context;
    struct user *next;
} user;

/* Concurrent first calls crash. A forked child never gets here, since it cannot use a driver that
 * has started, so the mutex is not held across fork(): that would make fork() wait for a build, and
 * would deadlock a driver that forks its compiler. */
static pthread_mutex_t library_mutex = PTHREAD_MUTEX_INITIALIZER;
static user *users;

static user **find_user(cl_context context) {
    user **link = &users;
    while (*link && (*link)->context != context) link = &(*link)->next;
    return link;
}

static kiln_status add_user(cl_context context) {
    user **link = find_user(context);
    if (*link) return KILN_OK;
    *link = calloc(1, sizeof **link);
    if (!*link) return OUT_OF_MEMORY();
    (*link)->context = context;
    return KILN_OK;
}

/* The cache can only be cleared whole, which makes other contexts build again. */
void opencl_matmul_close(opencl_device *self) {
    pthread_mutex_lock(&library_mutex);
    user **link = find_user(self->context), *found = *link;
    if (found) {
        *link = found->next;
        free(found);
        CLBlastClearCache();
    }
    pthread_mutex_unlock(&library_mutex);
}

/* An upper bound on the elements of its padded copies. */
static double padded_count(const product *whole) {
    double rows = (double)round_up(whole->rows, LARGEST_TILE),
           columns = (double)round_up(whole->columns, LARGEST_TILE),
           depth = (double)round_up(whole->depth, LARGEST_TILE);
    return rows * depth + depth * columns + rows * columns;
}

/* Its kernels index with int. */
static bool fits_int(const product *whole, const factor *side, const int64_t *batch_steps,
                     int64_t rows, int64_t columns) {
    int64_t last = side->offset + (rows - 1) * side->row_step + (columns - 1) * side->column_step;
    for (int axis = 0; axis < whole->batch.rank; axis++)
        last += (whole->batch.sizes[axis] - 1) * max64(batch_steps[axis], 0);
    return last < INT32_MAX;
}

/* The most that the defaults in the tuning database of CLBlast 1.5.3 ask of each vendor's devices.
 * Its other entries were tuned on the devices that they name. */
static bool has_room_for_groups(const opencl_device *self) {
    bool large_tiles = self->vendor == VENDOR_NVIDIA || self->vendor == VENDOR_AMD;
    size_t group_size = self->vendor == VENDOR_NVIDIA ? 1024 : opencl_is_cpu(self) ? 512 : 256;
    size_t group_rows = 32, local_bytes = (large_tiles ? 33 : 20) * KIB;
    return self->max_group_size >= group_size && self->max_group_rows >= group_rows &&
           self->local_memory_bytes >= local_bytes;
}

static int64_t chosen_set(const opencl_device *self, const product *whole) {
    if (whole->dtype != KILN_F32) return 0;
    return min64(self->tuned[TUNED_clblast_set], COUNT_OF(parameter_sets));
}

bool clblast_can_multiply(const opencl_device *self, const product *whole) {
    if (!dtype_is(whole->dtype, TYPES_FLOAT) || whole->alpha != 1 || whole->beta != 0) return false;
    double padded = padded_count(whole);
    return chosen_set(self, whole) >= 0 && has_room_for_groups(self) && padded < INT32_MAX &&
           padded * (double)dtype_size(whole->dtype) <= (double)self->base.max_allocation_bytes &&
           fits_int(whole, &whole->left, whole->batch.left_steps, whole->rows, whole->depth) &&
           fits_int(whole, &whole->right, whole->batch.right_steps, whole->depth, whole->columns) &&
           whole->result.offset + product_result_count(whole) < INT32_MAX;
}

static CLBlastTranspose orientation(const factor *side) {
    return factor_is_transposed(side) ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static kiln_status check(const opencl_device *self, CLBlastStatusCode code) {
    return opencl_check(self, code, "CLBlast's gemm");
}

/* The parameters belong to the process, and another context may have changed them. */
static kiln_status set_parameters(const opencl_device *self, const product *whole) {
    int64_t set = chosen_set(self, whole);
    if (set == 0) return KILN_OK;
    return check(self, CLBlastOverrideParameters(self->id, "Xgemm", CLBlastPrecisionSingle,
                                                 COUNT_OF(parameter_names), parameter_names,
                                                 parameter_sets[set - 1]));
}

/* Moves the offsets to one product of the batch. */
static product product_at(product whole, int64_t index) {
    batch_locate(&whole.batch, index, &whole.left.offset, &whole.right.offset);
    whole.result.offset += index * whole.rows * whole.columns;
    return whole;
}

#define SHAPE(one)                                                                          \
    CLBlastLayoutRowMajor, orientation(&(one).left), orientation(&(one).right), (one).rows, \
        (one).columns, (one).depth
#define PLACE(side) (side).offset, factor_pitch(&(side))

/* Which matrices it copies depends on their offsets. */
static kiln_status measure_copies(opencl_device *self, const product *whole, size_t *most) {
    TRY(add_user(self->context));
    TRY(set_parameters(self, whole));
    for (int64_t index = 0; index < whole->count; index++) {
        product one = product_at(*whole, index);
        size_t bytes = 0;
        TRY(check(self,
                  (one.dtype == KILN_F32 ? CLBlastSGemmTempBufferSize : CLBlastDGemmTempBufferSize)(
                      SHAPE(one), PLACE(one.left), PLACE(one.right), one.result.offset, one.columns,
                      &self->queue, &bytes)));
        if (bytes > *most) *most = bytes;
    }
    return KILN_OK;
}

#define GEMM(function, self, one, copies)                                                    \
    function(SHAPE(one), 1, (one).left.memory, PLACE((one).left), (one).right.memory,        \
             PLACE((one).right), 0, (one).result.memory, (one).result.offset, (one).columns, \
             &(self)->queue, NULL, copies)

static kiln_status multiply_each(opencl_device *self, const product *whole, cl_mem copies) {
    TRY(set_parameters(self, whole));
    for (int64_t index = 0; index < whole->count; index++) {
        product one = product_at(*whole, index);
        TRY(check(self, one.dtype == KILN_F32
                            ? GEMM(CLBlastSgemmWithTempBuffer, self, one, copies)
                            : GEMM(CLBlastDgemmWithTempBuffer, self, one, copies)));
    }
    return KILN_OK;
}

/* The copies come from Kiln's pool, so that running out of memory is Kiln's error to report. */
kiln_status clblast_matmul(device *base, const task *work_item) {
    opencl_device *self = as_opencl(base);
    product whole = product_of_task(work_item);
    size_t bytes = 0;
    void *copies = NULL;
    pthread_mutex_lock(&library_mutex);
    kiln_status status = measure_copies(self, &whole, &bytes);
    pthread_mutex_unlock(&library_mutex);
    TRY(status);
    if (bytes > 0) TRY(task_scratch(work_item, bytes, &copies));
    pthread_mutex_lock(&library_mutex);
    status = multiply_each(self, &whole, copies);
    pthread_mutex_unlock(&library_mutex);
    return status;
}
