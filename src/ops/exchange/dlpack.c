/* DLPack tensors in host memory. */
#include "src/graph/transfer.h"
#include <dlpack/dlpack.h>
#include <kiln/exchange.h>
#include <stdlib.h>

/* Headers before DLPack 0.8 lack a name for it. */
enum { BOOL_CODE = 6 };

static const uint8_t type_codes[] = {
    [KILN_BOOL] = BOOL_CODE, [KILN_I8] = kDLInt,      [KILN_U8] = kDLUInt,   [KILN_I16] = kDLInt,
    [KILN_U16] = kDLUInt,    [KILN_I32] = kDLInt,     [KILN_U32] = kDLUInt,  [KILN_I64] = kDLInt,
    [KILN_U64] = kDLUInt,    [KILN_F16] = kDLFloat,   [KILN_F32] = kDLFloat, [KILN_F64] = kDLFloat,
    [KILN_C64] = kDLComplex, [KILN_C128] = kDLComplex};

static kiln_status find_type(DLDataType given, kiln_dtype *dtype) {
    for (*dtype = 0; (int)*dtype < COUNT_OF(type_codes); ++*dtype)
        if (type_codes[*dtype] == given.code && 8 * dtype_size(*dtype) == given.bits &&
            given.lanes == 1)
            return KILN_OK;
    return FAIL(KILN_ERROR_TYPE, "Kiln has no type for code %d with %d bits and %d lanes",
                given.code, given.bits, given.lanes);
}

static kiln_status import(call *self, const DLTensor *tensor, array_view *result) {
    DLDeviceType place = tensor->device.device_type;
    if (place != kDLCPU && place != kDLCUDAHost && place != kDLROCMHost)
        return FAIL(KILN_ERROR_DEVICE, "the tensor is not in host memory");
    kiln_dtype dtype;
    TRY(find_type(tensor->dtype, &dtype));
    TRY(shape_check(tensor->ndim, tensor->shape));
    int64_t strides[KILN_MAX_RANK];
    for (int axis = 0; tensor->strides && axis < tensor->ndim; axis++)
        strides[axis] =
            clamp64(tensor->strides[axis], -2 * KILN_MAX_ELEMENTS, 2 * KILN_MAX_ELEMENTS) *
            dtype_size(dtype);
    const char *data = tensor->data ? (const char *)tensor->data + tensor->byte_offset : NULL;
    return call_borrow(self, &self->scope->context->root, data, dtype, tensor->ndim, tensor->shape,
                       tensor->strides ? strides : NULL, result);
}

static void delete_imported(void *state) {
    DLManagedTensor *tensor = state;
    if (tensor && tensor->deleter) tensor->deleter(tensor);
}

kiln_array kiln_from_dlpack(kiln_scope *scope, struct DLManagedTensor *tensor) {
    call self;
    array_view result;
    kiln_array handle = NO_ARRAY;
    farewell *last_word = malloc(sizeof *last_word);
    if (call_begin(&self, scope, "from_dlpack", 0, NULL, NULL)) {
        kiln_status status = !tensor     ? FAIL(KILN_ERROR_ARGUMENT, "the tensor is NULL")
                             : last_word ? import(&self, &tensor->dl_tensor, &result)
                                         : OUT_OF_MEMORY();
        if (status == KILN_OK) {
            *(result.node->farewell = last_word) = (farewell){delete_imported, tensor};
            last_word = NULL;
            tensor = NULL;
        }
        handle = call_end(&self, status, &result);
    }
    free(last_word);
    delete_imported(tensor);
    return handle;
}

typedef struct exported {
    DLManagedTensor tensor;
    kiln_context *context;
    node *held;
    layout view;
} exported;

static void delete_exported(DLManagedTensor *tensor) {
    exported *self = tensor->manager_ctx;
    context_release_export(self->context, self->held);
    free(self);
}

static kiln_status lend(call *self, const array_view *array, exported *made) {
    kiln_context *context = self->scope->context;
    kiln_dtype dtype = view_type(array);
    if ((int)dtype >= COUNT_OF(type_codes))
        return FAIL(KILN_ERROR_TYPE, "DLPack has no type for %s", dtype_name(dtype));
    call_hold_operands(self);
    if (storage_is_callers(&array->node->storage) && !array->node->farewell)
        TRY(loan_detach(context, array->node));
    operand stored;
    TRY(call_fetch(self, array, HOST, &stored));
    *made = (exported){.context = context, .held = array->node, .view = array->layout};
    DLTensor tensor = {layout_count(&made->view) > 0 ? operand_address(&stored) : NULL,
                       {kDLCPU, 0},
                       made->view.rank,
                       {type_codes[dtype], 8 * dtype_size(dtype), 1},
                       made->view.shape,
                       made->view.strides,
                       0};
    made->tensor = (DLManagedTensor){tensor, made, delete_exported};
    node_retain(made->held);
    context->export_count++;
    return KILN_OK;
}

struct DLManagedTensor *kiln_to_dlpack(kiln_scope *scope, kiln_array array) {
    call self;
    array_view source;
    if (!call_begin(&self, scope, "to_dlpack", 1, &array, &source)) return NULL;
    exported *made = malloc(sizeof *made);
    if (call_finish(&self, made ? lend(&self, &source, made) : OUT_OF_MEMORY()) == KILN_OK)
        return &made->tensor;
    free(made);
    return NULL;
}
