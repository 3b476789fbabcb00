/* Data types, and the tensors that a launch's shape texts describe. */
#ifndef KERNELS_TENSORS_H
#define KERNELS_TENSORS_H

#include <moeflow/sdk.h>

#define MAX_RANK 12
#define MAX_SLOTS 64

/* The kinds of arithmetic for which a device has a peak. */
typedef enum peak_type {
    PEAK_FP64,
    PEAK_FP32,
    PEAK_TF32,
    PEAK_FP16,
    PEAK_BF16,
    PEAK_FP8,
    PEAK_INT8,
    PEAK_INT4,
    PEAK_FP4,
    PEAK_VECTOR_FP32,
    PEAK_VECTOR_FP16,
    PEAK_NONE
} peak_type;

#define PEAK_NAMES "fp64,fp32,tf32,fp16,bf16,fp8,int8,int4,fp4,vector_fp32,vector_fp16"

const char *peak_name(peak_type peak); /* NULL for PEAK_NONE */

typedef struct data_type {
    double size_bytes; /* NaN for an unknown type */
    peak_type peak;
    bool is_paired; /* an element holds two values */
} data_type;

/* By its name in Ascend's files, in PyTorch's, or among PEAK_NAMES. */
data_type data_type_named(const char *name, size_t size_bytes);

typedef enum tensor_layout { LAYOUT_PLAIN, LAYOUT_NZ, LAYOUT_OTHER } tensor_layout;

typedef struct tensor {
    int rank; /* 0 for an absent slot or a scalar */
    double dims[MAX_RANK];
    double elements; /* 0 at rank 0; NaN for a list of tensors or a dynamic size */
    double value;    /* of a scalar argument, else NaN */
    data_type type;
    tensor_layout layout;
} tensor;

typedef struct tensor_list {
    size_t count;
    bool is_impossible; /* a size is not a count */
    tensor slots[MAX_SLOTS];
} tensor_list;

typedef struct operands {
    tensor_list inputs, outputs;
} operands;

/* The texts have a slot each, between semicolons; `dims` may be JSON. */
void tensors_parse(tensor_list *list, const char *dims, const char *types, const char *formats,
                   const char *values);
/* A slot past the last one is absent. */
const tensor *tensor_at(const tensor_list *list, size_t slot);
/* A negative axis counts from the end. NaN for an axis that it lacks. */
double tensor_dim(const tensor *of, int axis);
double tensor_bytes(const tensor *of);
double tensors_bytes(const tensor_list *list);

#endif
