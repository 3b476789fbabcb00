/* A header of little-endian words, then the tables in the SDK's encoding. */
#include "run/partial.h"

#include <errno.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <sys/stat.h>

#define PARTIAL_MAGIC 0x776f6c66656f6d89U /* "\x89moeflow" */
#define PARTIAL_VERSION 1

typedef struct partial_header {
    uint64_t magic, version, size_bytes, checksum;
} partial_header;

bool partial_write(mf_context *ctx, const store *tables, FILE *file)
{
    mf_buffer encoded = mf_buffer_create(ctx);
    mf_put_tables(&encoded, (const mf_table *const *)tables->tables, tables->count);
    const partial_header header = {PARTIAL_MAGIC, PARTIAL_VERSION, encoded.size_bytes,
                                   mf_hash_bytes(encoded.data, encoded.size_bytes, 0)};
    const bool is_written = fwrite(&header, sizeof header, 1, file) == 1 &&
                            fwrite(encoded.data, encoded.size_bytes, 1, file) == 1;
    const int error_number = errno;
    mf_buffer_close(&encoded);
    errno = error_number;
    return is_written;
}

/* Copies a decoded table into the host's storage, and frees it. */
static mf_status adopt_table(mf_context *ctx, const mf_table *decoded, store *tables)
{
    const mf_status status = store_add_copy(ctx, tables, decoded);
    for (size_t i = 0; i < decoded->column_count; i++) {
        mf_free(ctx, decoded->columns[i].ints);
        mf_free(ctx, decoded->columns[i].reals);
        mf_free(ctx, decoded->columns[i].strs);
    }
    mf_free(ctx, decoded->columns);
    return status;
}

static mf_status decode(mf_context *ctx, mf_bytes encoded, uint64_t checksum, store *tables)
{
    mf_stored_tables decoded = {0};
    if (mf_hash_bytes(encoded.data, encoded.size, 0) != checksum)
        return mf_fail(ctx, "it is damaged: its checksum is wrong");
    if (!mf_parse_tables(ctx, encoded, &decoded))
        return mf_fail(ctx, "it is damaged: its tables do not fit its size");
    for (size_t i = 0; i < decoded.count; i++)
        MF_TRY(adopt_table(ctx, &decoded.items[i], tables));
    mf_free(ctx, decoded.items);
    return MF_OK;
}

mf_status partial_read(mf_context *ctx, FILE *file, store *tables)
{
    partial_header header = {0};
    struct stat status;
    if (fread(&header, sizeof header, 1, file) != 1 || header.magic != PARTIAL_MAGIC)
        return mf_fail(ctx, "it is damaged: it does not start as a partial");
    if (header.version != PARTIAL_VERSION)
        return mf_fail(ctx, "it has format %llu, and this moeflow reads format %d",
                       (unsigned long long)header.version, PARTIAL_VERSION);
    if (fstat(fileno(file), &status) != 0 || header.size_bytes > (uint64_t)status.st_size)
        return mf_fail(ctx, "it is damaged: it is cut short");
    char *encoded = mf_alloc(ctx, header.size_bytes, 1);
    const mf_status result =
        fread(encoded, 1, header.size_bytes, file) == header.size_bytes
            ? decode(ctx, (mf_bytes){encoded, header.size_bytes}, header.checksum, tables)
            : mf_fail(ctx, "it is damaged: it is cut short");
    mf_free(ctx, encoded);
    return result;
}

bool partial_is_at(const char *path)
{
    uint64_t magic = 0;
    FILE *file = mf_is_file(path) ? fopen(path, "rbe") : NULL;
    const bool is_partial =
        file && fread(&magic, sizeof magic, 1, file) == 1 && magic == PARTIAL_MAGIC;
    if (file)
        (void)fclose(file);
    return is_partial;
}

mf_status partial_save(mf_context *ctx, const store *tables, const char *path)
{
    FILE *file = fopen(path, "wbe");
    bool is_saved = file && partial_write(ctx, tables, file);
    is_saved = file && fclose(file) == 0 && is_saved;
    return is_saved ? MF_OK : mf_fail(ctx, "cannot write %s: %s", path, mf_errno_text(ctx, errno));
}

mf_status partial_load(mf_context *ctx, const char *path, store *tables)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return mf_fail(ctx, "cannot read %s: %s", path, mf_errno_text(ctx, errno));
    const mf_status status = partial_read(ctx, file, tables);
    (void)fclose(file);
    return status == MF_OK ? MF_OK : mf_fail(ctx, "cannot use %s", path);
}
