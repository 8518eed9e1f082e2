/* The rank filters' implementations, whose kernels know pixels by their size alone. */
#ifndef HOST_OPENCL_MORPHOLOGY_METHODS_H
#define HOST_OPENCL_MORPHOLOGY_METHODS_H

#include "host/opencl/image/tiles.h"
#include "src/core/morphology.h"

static inline kiln_dtype pixel_bits(const task *work_item) {
    return dtype_unsigned(dtype_size(work_item->inputs[0].dtype));
}

/* Keys of under 4 bytes have as many lanes as those of 4. */
static inline int64_t key_lanes(const device *target, const task *work_item) {
    return image_lanes(target, dtype_size(work_item->inputs[0].dtype) == 8 ? KILN_F64 : KILN_F32);
}

/* The arguments that describe a task's mask. */
#define MASK_ARGUMENTS(mask)                                   \
    ARGUMENT((mask)->memory), ARGUMENT((mask)->layout.offset), \
        ARGUMENT((mask)->layout.strides[0]), ARGUMENT((mask)->layout.strides[1])

kiln_status opencl_run_mask_passes(device *target, const task *work_item);

#endif
