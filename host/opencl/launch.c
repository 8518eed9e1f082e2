#include "host/opencl/launch.h"

#include "host/opencl/program.h"

static size_t at_least_one(size_t count) { return count ? count : 1; }

static kiln_status check_limits(opencl_device *self, const built_kernel *kernel,
                                const size_t *local) {
    size_t items = local[0] * local[1];
    if (items <= kernel->max_group_size && items <= self->group_limit &&
        local[1] <= self->max_group_rows && kernel->local_bytes <= self->local_memory_bytes)
        return KILN_OK;
    size_t lower =
        (size_t)min64((int64_t)self->group_limit, power_of_two_above((int64_t)items)) / 2;
    self->group_was_too_large = lower > 0;
    self->group_limit = at_least_one(lower);
    return FAIL(KILN_ERROR_DEVICE, "kernel %s needs larger groups or more local memory than %s has",
                kernel->name, self->base.selector);
}

kiln_status opencl_launch(opencl_device *self, const launch *request, int count,
                          const kernel_argument *arguments) {
    const built_kernel *kernel;
    TRY(program_find_kernel(self, request, &kernel));
    size_t local[3] = {at_least_one(request->group_size[0]), at_least_one(request->group_size[1]),
                       1},
           global[3];
    TRY(check_limits(self, kernel, local));
    if (self->builds_only) return KILN_OK;
    for (int i = 0; i < count; i++)
        TRY(opencl_check(self,
                         clSetKernelArg(kernel->handle, i, arguments[i].bytes, arguments[i].data),
                         "clSetKernelArg"));
    for (int i = 0; i < 3; i++) global[i] = at_least_one(request->groups[i]) * local[i];
    cl_uint dimensions = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
    return opencl_check(self,
                        clEnqueueNDRangeKernel(self->queue, kernel->handle, dimensions, NULL,
                                               global, local, 0, NULL, NULL),
                        request->kernel);
}
