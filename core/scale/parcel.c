/* Each file, in the order of the journal, is a run of blocks that ends with an empty one. */
#include "scale/parcel.h"

#include "host/call.h"
#include "run/partial.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <unistd.h>

#define BLOCK_BYTES ((size_t)256 * 1024)
#define ATTACHED "attached"

typedef struct block_header {
    uint64_t size_bytes;
    uint64_t checksum; /* continues that of the block before */
} block_header;

static bool attach_file(const char *path, char *block, FILE *parcel)
{
    FILE *file = fopen(path, "rbe");
    bool is_copied = file != NULL;
    for (block_header header = {1, 0}; is_copied && header.size_bytes > 0;) {
        header.size_bytes = fread(block, 1, BLOCK_BYTES, file);
        header.checksum = mf_hash_bytes(block, header.size_bytes, header.checksum);
        is_copied = !ferror(file) && fwrite(&header, sizeof header, 1, parcel) == 1 &&
                    fwrite(block, 1, header.size_bytes, parcel) == header.size_bytes;
    }
    if (file)
        (void)fclose(file);
    return is_copied && unlink(path) == 0;
}

/* Takes this machine's paths out of the journal, and returns those of the files to attach. */
static mf_texts divide_files(mf_context *ctx, mf_table *journal)
{
    mf_texts paths = {0};
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (entry.kind != ENTRY_FILE || !entry.detail)
            continue;
        const bool travels = staging_travels(call_of(ctx)->staging, (uint32_t)entry.value);
        if (travels)
            *MF_PUSH(ctx, &paths) = entry.detail;
        else
            journal_add(call_of(ctx)->journal, &entry);
        journal_set_detail(journal, row, travels ? ATTACHED : NULL);
    }
    return paths;
}

mf_status parcel_save(mf_context *ctx, store *partial, const char *path)
{
    const mf_texts files = divide_files(ctx, store_find(partial, JOURNAL_TABLE));
    char *block = mf_alloc(ctx, files.count > 0 ? BLOCK_BYTES : 0, 1);
    FILE *parcel = fopen(path, "wbe");
    bool is_saved = parcel && partial_write(ctx, partial, parcel);
    for (size_t i = 0; i < files.count && is_saved; i++)
        is_saved = attach_file(files.items[i], block, parcel);
    is_saved = parcel && fclose(parcel) == 0 && is_saved;
    const int error_number = errno;
    mf_free(ctx, block);
    if (is_saved)
        return MF_OK;
    mf_hint(ctx, "check the free space and the permissions there");
    return mf_fail(ctx, "cannot write in %s: %s", mf_path_folder(ctx, path),
                   mf_errno_text(ctx, error_number));
}

/* With no `file` it only checks. A failure to write shows when the file is closed. */
static mf_status copy_attachment(mf_context *ctx, FILE *parcel, FILE *file)
{
    char *block = mf_alloc(ctx, BLOCK_BYTES, 1);
    bool is_whole = true;
    uint64_t checksum = 0;
    for (block_header header = {1, 0}; is_whole && header.size_bytes > 0;) {
        is_whole = fread(&header, sizeof header, 1, parcel) == 1 &&
                   header.size_bytes <= BLOCK_BYTES &&
                   fread(block, 1, header.size_bytes, parcel) == header.size_bytes;
        checksum = is_whole ? mf_hash_bytes(block, header.size_bytes, checksum) : 0;
        is_whole = is_whole && checksum == header.checksum;
        if (is_whole && file)
            (void)fwrite(block, 1, header.size_bytes, file);
    }
    mf_free(ctx, block);
    return is_whole ? MF_OK : mf_fail(ctx, "it is damaged: a file in it is cut short or changed");
}

static mf_status stage_attachment(mf_context *ctx, FILE *parcel, mf_table *journal, size_t row)
{
    const staging *area = call_of(ctx)->staging;
    const journal_entry entry = journal_at(journal, row);
    const uint32_t flags = (uint32_t)entry.value;
    if (!(flags & MF_FILE_AT_PATH) && !is_plain_file_name(entry.text))
        return mf_fail(ctx, "it is damaged: a file in it has no valid name");
    const char *destination = staging_destination(ctx, area, entry.text, flags);
    const char *path = staging_temporary(ctx, area, destination, flags);
    FILE *file = path ? fopen(path, "wbxe") : NULL;
    const mf_status status = file ? copy_attachment(ctx, parcel, file) : MF_OK;
    const bool is_written = file && !ferror(file);
    if (!file || fclose(file) != 0 || !is_written) {
        const char *reason = mf_errno_text(ctx, errno);
        mf_hint(ctx, "check the free space and the permissions there");
        return mf_fail(ctx, "cannot write %s: %s", destination, reason);
    }
    journal_set_detail(journal, row, path);
    return status;
}

static mf_status read_parcel(mf_context *ctx, FILE *parcel, parcel_use use, store *partial)
{
    MF_TRY(partial_read(ctx, parcel, partial));
    mf_table *journal = store_find(partial, JOURNAL_TABLE);
    if (!journal_is_valid(journal))
        return mf_fail(ctx, "it is damaged: it has no journal");
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (entry.kind == ENTRY_FILE && entry.detail)
            MF_TRY(use == PARCEL_UNPACK ? stage_attachment(ctx, parcel, journal, row)
                                        : copy_attachment(ctx, parcel, NULL));
    }
    return fgetc(parcel) == EOF ? MF_OK : mf_fail(ctx, "it is damaged: bytes follow its end");
}

mf_status parcel_load(mf_context *ctx, const char *path, parcel_use use, store *partial)
{
    if (access(path, F_OK) == 0 && !mf_is_file(path))
        return mf_fail(ctx, "it is no regular file");
    FILE *parcel = fopen(path, "rbe");
    if (!parcel)
        return errno == ENOENT ? mf_fail(ctx, "it is missing")
                               : mf_fail(ctx, "it cannot be read: %s", mf_errno_text(ctx, errno));
    const mf_status status = read_parcel(ctx, parcel, use, partial);
    (void)fclose(parcel);
    return status;
}
