/* The rank filters' implementations, whose kernels know pixels by their size alone. */
#ifndef HOST_OPENCL_MORPHOLOGY_METHODS_H
#define HOST_OPENCL_MORPHOLOGY_METHODS_H

#include "host/opencl/image/tiles.h"
#include "src/core/morphology.h"

static inline kiln_dtype pixel_bits(const task *work_item) {
    static const kiln_dtype by_size[] = {KILN_U8, KILN_U16, KILN_U32, KILN_U64};
    return by_size[__builtin_ctzll(dtype_size(work_item->inputs[0].dtype))];
}

/* The arguments that describe a task's mask. */
#define MASK_ARGUMENTS(mask)                                   \
    ARGUMENT((mask)->memory), ARGUMENT((mask)->layout.offset), \
        ARGUMENT((mask)->layout.strides[0]), ARGUMENT((mask)->layout.strides[1])

kiln_status opencl_run_mask_passes(device *target, const task *work_item);

#endif
