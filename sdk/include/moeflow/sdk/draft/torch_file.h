/* The tensors in a file of torch.save: a ZIP archive with a pickle, and a member for each storage.
 * Link moeflow_sdk_torch. */
#ifndef MOEFLOW_SDK_DRAFT_TORCH_FILE_H
#define MOEFLOW_SDK_DRAFT_TORCH_FILE_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* Of the file, and of each member. */
#define MF_MAX_ZIP_BYTES ((size_t)512 * 1024 * 1024)
#define MF_MAX_TENSOR_DIMENSIONS 4

typedef struct mf_zip_member {
    const char *name;
    uint64_t header_offset_bytes, packed_bytes, size_bytes;
    uint32_t checksum;
    unsigned method;
} mf_zip_member;

/* Held in memory. */
typedef struct mf_zip {
    mf_context *ctx;
    const char *path;
    mf_buffer bytes;
    MF_VECTOR(mf_zip_member) members;
} mf_zip;

bool mf_is_zip_file(mf_context *ctx, const char *path);
/* Also fails on a file of a big-endian machine. */
mf_status mf_zip_open(mf_context *ctx, const char *path, mf_zip *zip);
/* The member called `name` in the archive's top folder, or NULL. */
const mf_zip_member *mf_zip_find(const mf_zip *zip, const char *name);
/* The content is a new block of the call's memory. */
mf_status mf_zip_extract(const mf_zip *zip, const mf_zip_member *member, mf_bytes *content);

/* As the pickle states it: check it against the storage. Offsets and strides count elements. */
typedef struct mf_tensor {
    const char *storage_key;
    const char *storage_type; /* "LongStorage"; for a type without such a class, "uint64" */
    int64_t offset;
    size_t dimension_count;
    int64_t sizes[MF_MAX_TENSOR_DIMENSIONS], strides[MF_MAX_TENSOR_DIMENSIONS];
    const char *key; /* in the dict that holds it, or NULL */
} mf_tensor;

typedef MF_VECTOR(mf_tensor) mf_tensors;

/* Reads the member data.pkl. Its opcodes only move data on a stack: no name in it is looked up, and
 * nothing is called. False when it holds no tensor, or more than containers, scalars and tensors.
 */
bool mf_read_tensor_shapes(mf_context *ctx, mf_bytes pickle, mf_tensors *tensors);

/* A number of up to 8 bytes. */
static inline uint64_t mf_little_endian(const char *data, size_t size_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size_bytes; i++)
        value |= (uint64_t)(unsigned char)data[i] << 8 * i;
    return value;
}

MF_END_DECLS

#endif
