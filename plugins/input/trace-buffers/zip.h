/* The members of a ZIP file that is held in memory. */
#ifndef TRACE_BUFFERS_ZIP_H
#define TRACE_BUFFERS_ZIP_H

#include <moeflow/sdk.h>

/* Of the file, and of each member. A rank's default buffers take 1.2 MB. */
#define MAX_ZIP_BYTES ((size_t)512 * 1024 * 1024)

typedef struct zip_member {
    const char *name;
    uint64_t header_offset_bytes, packed_bytes, size_bytes;
    uint32_t checksum;
    unsigned method;
} zip_member;

typedef struct zip_file {
    mf_context *ctx;
    const char *path;
    mf_buffer bytes;
    MF_VECTOR(zip_member) members;
} zip_file;

bool is_zip_file(mf_context *ctx, const char *path);
mf_status zip_open(mf_context *ctx, const char *path, zip_file *zip);
/* The member called `name` in the archive's top folder, or NULL. */
const zip_member *zip_find(const zip_file *zip, const char *name);
/* The content is a new block of the call's memory. */
mf_status zip_extract(const zip_file *zip, const zip_member *member, mf_bytes *content);

/* A little-endian number of up to 8 bytes. */
static inline uint64_t little_endian(const char *data, size_t size_bytes)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size_bytes; i++)
        value |= (uint64_t)(unsigned char)data[i] << 8 * i;
    return value;
}

#endif
