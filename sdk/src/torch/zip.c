#include <moeflow/sdk/draft/torch_file.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>
#include <zlib.h>

#define SIGNATURE_BYTES 4
#define LOCAL_HEADER "PK\3\4"
#define DIRECTORY_ENTRY "PK\1\2"
#define DIRECTORY_END "PK\5\6"
#define DIRECTORY_END_64 "PK\6\6"
#define READ_BYTES ((size_t)1 << 20)

enum { LOCAL_BYTES = 30, ENTRY_BYTES = 46, END_BYTES = 22, END_64_BYTES = 56, LOCATOR_BYTES = 20 };
enum { STORED = 0, DEFLATED = 8, ZIP64_EXTRA = 1 };

bool mf_is_zip_file(mf_context *ctx, const char *path)
{
    char start[SIGNATURE_BYTES];
    return mf_stream_peek(ctx, path, start, sizeof start) == sizeof start &&
           memcmp(start, LOCAL_HEADER, sizeof start) == 0;
}

/* NULL unless that many bytes, starting with `signature` if given, are in the file. */
static const char *record_at(const mf_zip *zip, uint64_t offset_bytes, uint64_t size_bytes,
                             const char *signature)
{
    if (offset_bytes > zip->bytes.size_bytes || size_bytes > zip->bytes.size_bytes - offset_bytes)
        return NULL;
    const char *record = zip->bytes.data + offset_bytes;
    return !signature || memcmp(record, signature, SIGNATURE_BYTES) == 0 ? record : NULL;
}

static mf_status fail_as_damaged(const mf_zip *zip, uint64_t offset_bytes, const char *what)
{
    mf_hint(zip->ctx,
            "copy the file again, or save it again with torch.save of PyTorch 1.6 or later");
    return mf_fail(zip->ctx, "%s: byte %llu: %s", zip->path, (unsigned long long)offset_bytes,
                   what);
}

static mf_status read_file(mf_zip *zip)
{
    mf_stream *stream = NULL;
    MF_TRY(mf_stream_open(zip->ctx, zip->path, &stream));
    for (size_t got = READ_BYTES; got == READ_BYTES && zip->bytes.size_bytes <= MF_MAX_ZIP_BYTES;) {
        got = mf_stream_read(stream, mf_buffer_reserve(&zip->bytes, READ_BYTES), READ_BYTES);
        zip->bytes.size_bytes += got;
    }
    MF_TRY(mf_stream_close(stream));
    if (zip->bytes.size_bytes <= MF_MAX_ZIP_BYTES)
        return MF_OK;
    mf_hint(zip->ctx, "check that it is not a checkpoint");
    return mf_fail(zip->ctx, "%s: over the limit of %zu MiB for a file of torch.save", zip->path,
                   MF_MAX_ZIP_BYTES >> 20);
}

/* Sizes and offsets that do not fit their fields are in an extra field, in this order. */
static void widen(mf_zip_member *member, const char *extra, size_t extra_bytes)
{
    uint64_t *const fields[] = {&member->size_bytes, &member->packed_bytes,
                                &member->header_offset_bytes};
    size_t at = 0;
    while (at + 4 <= extra_bytes && mf_little_endian(extra + at, 2) != ZIP64_EXTRA)
        at += 4 + mf_little_endian(extra + at + 2, 2);
    at += 4;
    for (size_t i = 0; i < MF_COUNT_OF(fields) && at + 8 <= extra_bytes; i++) {
        if (*fields[i] == UINT32_MAX) {
            *fields[i] = mf_little_endian(extra + at, 8);
            at += 8;
        }
    }
}

static mf_status read_directory(mf_zip *zip, uint64_t offset_bytes, uint64_t entry_count)
{
    for (uint64_t i = 0; i < entry_count; i++) {
        const char *entry = record_at(zip, offset_bytes, ENTRY_BYTES, DIRECTORY_ENTRY);
        const size_t name_bytes = entry ? mf_little_endian(entry + 28, 2) : 0;
        const size_t extra_bytes = entry ? mf_little_endian(entry + 30, 2) : 0;
        if (!entry || !record_at(zip, offset_bytes, ENTRY_BYTES + name_bytes + extra_bytes, NULL))
            return fail_as_damaged(zip, offset_bytes, "the ZIP directory is damaged");
        mf_zip_member *member = MF_PUSH(zip->ctx, &zip->members);
        *member = (mf_zip_member){mf_copy_text(zip->ctx, entry + ENTRY_BYTES, name_bytes),
                                  mf_little_endian(entry + 42, 4),
                                  mf_little_endian(entry + 20, 4),
                                  mf_little_endian(entry + 24, 4),
                                  (uint32_t)mf_little_endian(entry + 16, 4),
                                  (unsigned)mf_little_endian(entry + 10, 2)};
        widen(member, entry + ENTRY_BYTES + name_bytes, extra_bytes);
        offset_bytes += ENTRY_BYTES + name_bytes + extra_bytes + mf_little_endian(entry + 32, 2);
    }
    return MF_OK;
}

static mf_status check_byte_order(const mf_zip *zip)
{
    const mf_zip_member *member = mf_zip_find(zip, "byteorder");
    mf_bytes order = {"", 0};
    if (member)
        MF_TRY(mf_zip_extract(zip, member, &order));
    if (!mf_starts_with(order.data, "big"))
        return MF_OK;
    mf_hint(zip->ctx, "load it with PyTorch on a little-endian machine, and save it again there");
    return mf_fail(zip->ctx, "%s: its byte order is big-endian", zip->path);
}

mf_status mf_zip_open(mf_context *ctx, const char *path, mf_zip *zip)
{
    *zip = (mf_zip){ctx, path, mf_buffer_create(ctx)};
    MF_TRY(read_file(zip));
    if (!record_at(zip, 0, LOCAL_BYTES, LOCAL_HEADER))
        return fail_as_damaged(zip, 0, "not a ZIP file, as torch.save writes");
    uint64_t end_bytes = zip->bytes.size_bytes - END_BYTES;
    while (end_bytes > 0 && !record_at(zip, end_bytes, END_BYTES, DIRECTORY_END))
        end_bytes--;
    if (end_bytes == 0)
        return fail_as_damaged(zip, zip->bytes.size_bytes, "the file is cut: it has no directory");
    const char *end = zip->bytes.data + end_bytes;
    const char *end_64 =
        record_at(zip, end_bytes - LOCATOR_BYTES - END_64_BYTES, END_64_BYTES, DIRECTORY_END_64);
    MF_TRY(end_64
               ? read_directory(zip, mf_little_endian(end_64 + 48, 8),
                                mf_little_endian(end_64 + 32, 8))
               : read_directory(zip, mf_little_endian(end + 16, 4), mf_little_endian(end + 10, 2)));
    return check_byte_order(zip);
}

const mf_zip_member *mf_zip_find(const mf_zip *zip, const char *name)
{
    for (size_t i = 0; i < zip->members.count; i++) {
        const char *slash = strchr(zip->members.items[i].name, '/');
        if (slash && mf_equal(slash + 1, name))
            return &zip->members.items[i];
    }
    return NULL;
}

static bool inflate_all(const char *packed, const mf_zip_member *member, char *out)
{
    z_stream stream = {.next_in = (Bytef *)packed,
                       .avail_in = (uInt)member->packed_bytes,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)member->size_bytes};
    const bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
                          inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    inflateEnd(&stream);
    return is_whole;
}

mf_status mf_zip_extract(const mf_zip *zip, const mf_zip_member *member, mf_bytes *content)
{
    const uint64_t offset_bytes = member->header_offset_bytes;
    const char *header = record_at(zip, offset_bytes, LOCAL_BYTES, LOCAL_HEADER);
    const char *packed =
        header ? record_at(zip,
                           offset_bytes + LOCAL_BYTES + mf_little_endian(header + 26, 2) +
                               mf_little_endian(header + 28, 2),
                           member->packed_bytes, NULL)
               : NULL;
    if (!packed || member->size_bytes > MF_MAX_ZIP_BYTES)
        return fail_as_damaged(zip, offset_bytes, "a ZIP member is cut or too large");
    char *out = MF_NEW(zip->ctx, char, member->size_bytes + 1);
    const bool is_stored = member->method == STORED && member->packed_bytes == member->size_bytes;
    if (is_stored)
        memcpy(out, packed, member->size_bytes);
    /* PyTorch can be told to leave the checksums zero. */
    if ((!is_stored && (member->method != DEFLATED || !inflate_all(packed, member, out))) ||
        (member->checksum != 0 &&
         crc32(0, (const Bytef *)out, (uInt)member->size_bytes) != member->checksum))
        return fail_as_damaged(zip, offset_bytes, "a ZIP member is damaged");
    *content = (mf_bytes){out, member->size_bytes};
    return MF_OK;
}
