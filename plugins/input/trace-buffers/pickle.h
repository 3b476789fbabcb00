/* Reads the shapes of the tensors that a pickle describes. Its opcodes only move data on a stack:
 * no name in it is looked up, and nothing is called. */
#ifndef TRACE_BUFFERS_PICKLE_H
#define TRACE_BUFFERS_PICKLE_H

#include <moeflow/sdk.h>

/* Offsets and strides count elements. */
typedef struct tensor {
    const char *storage_key, *storage_type;
    int64_t offset, row_count, column_count, row_stride, column_stride;
} tensor;

typedef MF_VECTOR(tensor) tensor_list;

/* False when it holds no tensors, or anything but containers and two-dimensional tensors. */
bool read_tensor_shapes(mf_context *ctx, mf_bytes pickle, tensor_list *tensors);

#endif
