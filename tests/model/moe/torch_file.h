/* A list of int64 matrices in the layout of `torch.save`: a ZIP of a pickle and one stored member
 * per tensor. */
#ifndef MOEFLOW_MODEL_TORCH_FILE_H
#define MOEFLOW_MODEL_TORCH_FILE_H

#include <stdint.h>
#include <stdio.h>

enum { MAX_TENSORS = 3 };

typedef struct tensor {
    int row_count, column_count; /* below 256 and 65536 */
    int64_t *words;              /* written as they are, so the host must be little-endian */
} tensor;

/* `stem` is the file's name without its suffix. */
void torch_save(FILE *file, const char *stem, const tensor *tensors, int tensor_count);

#endif
