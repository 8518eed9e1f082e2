/* What OpenCL allows a device that does not report CL_FP_DENORM: to take any subnormal f32, as an
 * operand or a result of any step, for zero. */
#include "host/opencl/device.h"
#include "src/graph/context.h"
#include "tests/cases/map_reference.h"

#include <float.h>
#include <math.h>

static bool device_flushes(void) {
    static cl_device_fp_config config;
    if (config == 0) {
        kiln_context *context = open_backend(OPENCL_DISCRETE);
        cl_device_id id = as_opencl(memory_device(&context->machine.memory, 1))->id;
        ck_assert_int_eq(
            clGetDeviceInfo(id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, NULL),
            CL_SUCCESS);
        close_clean(context);
    }
    return !(config & CL_FP_DENORM);
}

expectation device_map_reference(const op_case *row, const tensor *inputs) {
    if (inputs->dtype != KILN_F32 || !device_flushes()) return map_reference(row, inputs);
    for (int i = 0; i < kiln_find_op(row->op)->array_count; i++) {
        float *values = inputs[i].data;
        for (int64_t j = 0; j < inputs[i].count; j++)
            if (fabsf(values[j]) < FLT_MIN) values[j] = copysignf(0, values[j]);
    }
    expectation expected = map_reference(row, inputs);
    for (int64_t i = 0; expected.form.dtype == KILN_F32 && i < expected.form.count; i++)
        expected.tolerances[i] += FLT_MIN;
    return expected;
}
