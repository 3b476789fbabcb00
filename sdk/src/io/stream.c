#include "decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk/general/path.h>
#include <moeflow/sdk/general/stream.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAGIC_BYTES 4
#define INPUT_BYTES ((size_t)160 * 1024)
/* ISA-L misreads a gzip header that arrives in pieces. This holds the largest extra field. */
#define MEMBER_HEADER_BYTES ((size_t)80 * 1024)
#define MAX_DECODE_BYTES ((size_t)1 << 30)
#define AT_CURRENT_OFFSET (-1)

struct mf_stream {
    mf_context *ctx;
    const char *path;
    int descriptor;
    bool is_regular_file;
    atomic_int error_number;
    const decoder *decoder; /* NULL for plain bytes */
    void *decoder_state;
    bool is_inside_member;
    mf_stream_damage damage;
    uint64_t packed_bytes, unpacked_bytes;
    bool input_has_ended;
    byte_range input; /* what is left of `input_buffer` */
    unsigned char *input_buffer;
};

static bool is_standard_input(const char *path)
{
    return mf_equal(path, "-");
}

const char *mf_stream_name(const char *path)
{
    /* The host's copy of it has the same name. */
    return is_standard_input(mf_path_name(path)) ? "standard input" : path;
}

bool mf_is_pipe(const char *path)
{
    struct stat status;
    return is_standard_input(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static size_t read_fully(mf_stream *stream, unsigned char *out, size_t size_bytes, off_t offset)
{
    size_t filled = 0;
    while (filled < size_bytes) {
        const ssize_t got = offset == AT_CURRENT_OFFSET
                                ? read(stream->descriptor, out + filled, size_bytes - filled)
                                : pread(stream->descriptor, out + filled, size_bytes - filled,
                                        offset + (off_t)filled);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            stream->error_number = errno;
        if (got <= 0)
            break;
        filled += (size_t)got;
    }
    return filled;
}

static size_t read_input(mf_stream *stream, unsigned char *out, size_t size_bytes)
{
    if (stream->input_has_ended)
        return 0;
    const size_t got = read_fully(stream, out, size_bytes, AT_CURRENT_OFFSET);
    stream->input_has_ended = got < size_bytes;
    return got;
}

static size_t input_size(const mf_stream *stream)
{
    return (size_t)(stream->input.end - stream->input.at);
}

/* Tops the input up to `fill_bytes` when it holds fewer than `least_bytes`. */
static void require_input(mf_stream *stream, size_t least_bytes, size_t fill_bytes)
{
    const size_t kept = input_size(stream);
    if (kept >= least_bytes || stream->input_has_ended)
        return;
    unsigned char *buffer = stream->input_buffer;
    memmove(buffer, stream->input.at, kept);
    const size_t got = read_input(stream, buffer + kept, fill_bytes - kept);
    stream->input = (byte_range){buffer, buffer + kept + got};
}

static bool is_zstd(const unsigned char *magic)
{
    const bool is_skippable_frame = magic[0] >> 4 == 5 && memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0;
    return is_skippable_frame || memcmp(magic, "\x28\xb5\x2f\xfd", MAGIC_BYTES) == 0;
}

/* False for a compression that this build cannot read. */
static bool choose_decoder(mf_stream *stream)
{
    require_input(stream, MAGIC_BYTES, MAGIC_BYTES);
    if (memcmp(stream->input_buffer, "\x1f\x8b", 2) == 0)
        stream->decoder = &mf_gzip_decoder;
    if (is_zstd(stream->input_buffer)) {
#ifdef MOEFLOW_HAVE_ZSTD
        stream->decoder = &mf_zstd_decoder;
#else
        return false;
#endif
    }
    if (stream->decoder)
        stream->decoder_state = stream->decoder->create(stream->ctx);
    return true;
}

/* NULL, with `errno` set, when the path cannot be opened. */
static mf_stream *create_stream(mf_context *ctx, const char *path)
{
    const bool is_stdin = is_standard_input(path);
    const int descriptor = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    struct stat status;
    mf_stream *stream = MF_NEW(ctx, mf_stream, 1);
    stream->ctx = ctx;
    stream->path = path;
    stream->descriptor = descriptor;
    stream->is_regular_file =
        !is_stdin && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    stream->input_buffer = mf_alloc(ctx, INPUT_BYTES, 1);
    stream->input = (byte_range){stream->input_buffer, stream->input_buffer};
    return stream;
}

static void destroy_stream(mf_stream *stream)
{
    if (stream->decoder)
        stream->decoder->destroy(stream->ctx, stream->decoder_state);
    if (!is_standard_input(stream->path))
        close(stream->descriptor);
    mf_free(stream->ctx, stream->input_buffer);
    mf_free(stream->ctx, stream);
}

static mf_status fail_to_read(mf_context *ctx, const char *path, int error_number)
{
    mf_hint(ctx, "check that the path names a file that you may read");
    return mf_fail(ctx, "%s: %s", mf_stream_name(path), mf_errno_text(ctx, error_number));
}

mf_status mf_stream_open(mf_context *ctx, const char *path, mf_stream **stream)
{
    *stream = create_stream(ctx, path);
    if (!*stream)
        return fail_to_read(ctx, path, errno);
    if (choose_decoder(*stream))
        return MF_OK;
    destroy_stream(*stream);
    *stream = NULL;
    mf_hint(ctx, "unpack it with `zstd -d`, or build moeflow with libzstd");
    return mf_fail(ctx, "%s: this build cannot read zstd", mf_stream_name(path));
}

static bool has_grown_too_far(const mf_stream *stream)
{
    return stream->unpacked_bytes > MF_STREAM_FREE_BYTES &&
           stream->unpacked_bytes / MF_STREAM_MAX_RATIO > stream->packed_bytes;
}

static mf_status fail_to_unpack(const mf_stream *stream)
{
    mf_hint(stream->ctx,
            "if that is as it should be, unpack it first: a plain file may have any size");
    return mf_fail(stream->ctx, "%s: it unpacks to more than the limit of %d times its size",
                   mf_stream_name(stream->path), MF_STREAM_MAX_RATIO);
}

mf_status mf_stream_close(mf_stream *stream)
{
    const int error_number = stream->error_number;
    mf_status status = MF_OK;
    if (error_number != 0)
        status = fail_to_read(stream->ctx, stream->path, error_number);
    else if (has_grown_too_far(stream))
        status = fail_to_unpack(stream);
    destroy_stream(stream);
    return status;
}

/* False at the end of the input. Archivers may pad the last member with zeros. */
static bool start_member(mf_stream *stream)
{
    for (;; stream->input.at++) {
        require_input(stream, MEMBER_HEADER_BYTES, INPUT_BYTES);
        if (input_size(stream) == 0)
            return false;
        if (*stream->input.at != 0)
            return true;
    }
}

static size_t read_decoded(mf_stream *stream, unsigned char *start, size_t size_bytes)
{
    size_t filled = 0;
    while (filled < size_bytes && stream->damage == MF_STREAM_INTACT &&
           !has_grown_too_far(stream) && (stream->is_inside_member || start_member(stream))) {
        require_input(stream, 1, INPUT_BYTES);
        const size_t offered_bytes = input_size(stream);
        unsigned char *const from = start + filled;
        byte_range out = {from, from + MF_MIN(size_bytes - filled, MAX_DECODE_BYTES)};
        const decode_result result =
            stream->decoder->decode(stream->decoder_state, &stream->input, &out);
        filled += (size_t)(out.at - from);
        stream->unpacked_bytes += (size_t)(out.at - from);
        stream->packed_bytes += offered_bytes - input_size(stream);
        stream->is_inside_member = result == DECODE_MORE;
        if (result == DECODE_CORRUPT)
            stream->damage = MF_STREAM_CORRUPT;
        else if (result == DECODE_MORE && offered_bytes == 0 && out.at == from)
            stream->damage = MF_STREAM_CUT;
    }
    return filled;
}

size_t mf_stream_read(mf_stream *stream, void *out, size_t size_bytes)
{
    if (stream->decoder)
        return read_decoded(stream, out, size_bytes);
    const size_t buffered = MF_MIN(input_size(stream), size_bytes);
    memcpy(out, stream->input.at, buffered);
    stream->input.at += buffered;
    return buffered + read_input(stream, (unsigned char *)out + buffered, size_bytes - buffered);
}

mf_stream_damage mf_stream_damage_of(const mf_stream *stream)
{
    return stream->damage;
}

bool mf_stream_is_seekable(const mf_stream *stream)
{
    return stream->is_regular_file && !stream->decoder;
}

size_t mf_stream_read_at(mf_stream *stream, void *out, size_t size_bytes, uint64_t offset_bytes)
{
    return read_fully(stream, out, size_bytes, (off_t)offset_bytes);
}

size_t mf_stream_peek(mf_context *ctx, const char *path, void *out, size_t size_bytes)
{
    mf_stream *stream = mf_is_pipe(path) ? NULL : create_stream(ctx, path);
    if (!stream)
        return 0;
    const size_t got = choose_decoder(stream) ? mf_stream_read(stream, out, size_bytes) : 0;
    destroy_stream(stream);
    return got;
}
