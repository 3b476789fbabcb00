/* The operators of one MoE transformer layer, as PyTorch's profiler names them. */
#ifndef MOEFLOW_MODEL_LAYER_H
#define MOEFLOW_MODEL_LAYER_H

#include <stddef.h>

enum stream { STREAM_COMPUTE = 7, STREAM_EXPERT_PARALLEL = 16, STREAM_NCCL = 27 };

typedef struct operation {
    const char *module; /* the outer host operator */
    const char *op;     /* the inner one, which launches the kernel */
    const char *dims;   /* of the inner one's inputs, as JSON; NULL when not recorded */
    const char *kernel;
    enum stream stream;
    double kernel_us;
} operation;

extern const operation LAYER[];
extern const size_t LAYER_OPERATION_COUNT;

#endif
