#include "run/unpack.h"

#include "host/copies.h"
#include "host/installation.h"
#include "host/progress.h"
#include "run/claims.h"
#include "run/unpack_protocol.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/child.h>
#include <moeflow/sdk/general/stream.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_COPY_BYTES ((uint64_t)256 << 30)
#define MAX_ENTRIES 100000
#define MAX_NESTING 3
#define HEAD_BYTES ((uint64_t)1 << 20)
#define PIPE_HEAD_BYTES ((uint64_t)64 << 20)
#define BLOCK_BYTES ((size_t)256 * 1024)
#define ROOM_HINT "set TMPDIR to a folder with free space"

/* What an archive may still take. Those inside it draw on the same. */
typedef struct allowance {
    uint64_t size_bytes, entry_count;
} allowance;

typedef struct unpacked {
    const char *path, *copy;
    allowance *left;
    int nesting;
} unpacked;

struct unpacker {
    MF_VECTOR(unpacked) done;
};

static bool has_at(const char *head, size_t offset_bytes, const char *magic)
{
    return memcmp(head + offset_bytes, magic, strlen(magic)) == 0;
}

bool unpack_is_needed(mf_context *ctx, const char *path)
{
    static const char *const magics[] = {"PK\3\4", "PK\5\6", "7z\xbc\xaf\x27\x1c", "\3757zXZ",
                                         "\x04\x22\x4d\x18"};
    char head[512] = "";
    if (!mf_is_file(path) || mf_stream_peek(ctx, path, head, sizeof head) == 0)
        return false;
    for (size_t i = 0; i < MF_COUNT_OF(magics); i++) {
        if (has_at(head, 0, magics[i]))
            return true;
    }
    if (has_at(head, 257, "ustar") || (has_at(head, 0, "BZh") && has_at(head, 4, "1AY&SY")))
        return true;
    /* A database is not read as a stream, so gzip and zstd are undone for it here. */
    mf_stream *stream = NULL;
    if (!has_at(head, 0, "SQLite format 3") || mf_stream_open(ctx, path, &stream) != MF_OK)
        return false;
    const bool is_compressed = !mf_stream_is_seekable(stream);
    mf_stream_close(stream);
    return is_compressed;
}

size_t unpack_archive_stem_bytes(const char *name)
{
    static const char *const endings[] = {".tar.gz",  ".tar.zst", ".tar.xz", ".tar.bz2",
                                          ".tar.lz4", ".tar",     ".tgz",    ".txz",
                                          ".tbz2",    ".zip",     ".7z"};
    const size_t size_bytes = strlen(name);
    for (size_t i = 0; i < MF_COUNT_OF(endings); i++) {
        const size_t ending_bytes = strlen(endings[i]);
        if (size_bytes > ending_bytes &&
            strcasecmp(name + size_bytes - ending_bytes, endings[i]) == 0)
            return size_bytes - ending_bytes;
    }
    return 0;
}

static mf_status fail_to_copy(mf_context *ctx, const char *path, const char *reason)
{
    mf_hint(ctx, ROOM_HINT);
    return mf_fail(ctx, "cannot make a temporary copy of %s: %s", mf_stream_name(path), reason);
}

static mf_status explain(mf_context *ctx, const char *path, mf_child_result *ended)
{
    const char *name = mf_stream_name(path);
    const int code = WIFEXITED(ended->wait_status) ? WEXITSTATUS(ended->wait_status) : -1;
    if (ended->error_number != 0) {
        mf_hint(ctx, "unpack it first, or build moeflow with libarchive");
        return mf_fail(ctx, "%s is an archive, and this build cannot unpack one: %s", name,
                       mf_errno_text(ctx, ended->error_number));
    }
    if (code == UNPACK_NO_ROOM)
        return fail_to_copy(ctx, path, mf_buffer_text(&ended->output));
    if (code != UNPACK_TOO_LARGE && code != UNPACK_TOO_MANY) {
        mf_hint(ctx, "copy it again, or unpack what can be saved of it");
        return mf_fail(ctx, "cannot unpack the archive %s: %s", name,
                       mf_buffer_text(code == UNPACK_DAMAGED ? &ended->output : &ended->errors));
    }
    mf_hint(ctx, "if that is as it should be, unpack it first: a folder may have any size");
    if (code == UNPACK_TOO_MANY)
        return mf_fail(ctx, "the archive %s holds more than the limit of %d files", name,
                       MAX_ENTRIES);
    return mf_fail(ctx, "%s unpacks to more than the limit of %d times its size, or of %d GiB",
                   name, MF_STREAM_MAX_RATIO, (int)(MAX_COPY_BYTES >> 30));
}

static mf_status run_unpacker(mf_context *ctx, unpacked *job, bool takes_head)
{
    job->copy = copy_path_create(ctx, copy_origin(job->path));
    if (!job->copy)
        return fail_to_copy(ctx, job->path, mf_errno_text(ctx, errno));
    const char *const arguments[] = {installed_path(ctx, MOEFLOW_UNPACK_PATH),
                                     job->path,
                                     job->copy,
                                     mf_format(ctx, "%" PRIu64, job->left->size_bytes),
                                     mf_format(ctx, "%" PRIu64, job->left->entry_count),
                                     takes_head ? "head" : NULL,
                                     NULL};
    mf_child_result ended = mf_run_child(ctx, &(mf_child_spec){arguments, "", MF_NO_TIMEOUT, 8192});
    if (ended.error_number != 0 || ended.wait_status != 0) {
        *job->left = (allowance){0};
        return explain(ctx, job->path, &ended);
    }
    char *at = NULL;
    const uint64_t size_bytes = strtoull(mf_buffer_text(&ended.output), &at, 10);
    const uint64_t entry_count = strtoull(at, &at, 10);
    const uint64_t left_out_count = strtoull(at, NULL, 10);
    job->left->size_bytes -= MF_MIN(size_bytes, job->left->size_bytes);
    job->left->entry_count -= MF_MIN(entry_count, job->left->entry_count);
    if (left_out_count > 0)
        mf_warn(ctx, "%s: %" PRIu64 " link(s) or special file(s) in the archive are left out",
                mf_stream_name(job->path), left_out_count);
    return MF_OK;
}

static allowance *allowance_for(mf_context *ctx, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    allowance *granted = MF_NEW(ctx, allowance, 1);
    const uint64_t grown_bytes = (uint64_t)status.st_size * MF_STREAM_MAX_RATIO;
    *granted =
        (allowance){MF_MIN(MF_MAX(grown_bytes, MF_STREAM_FREE_BYTES), MAX_COPY_BYTES), MAX_ENTRIES};
    return granted;
}

mf_status unpack_file(run *self, const char *path, const char **copy)
{
    mf_context *ctx = self->ctx;
    if (!self->unpacker)
        self->unpacker = MF_NEW(ctx, struct unpacker, 1);
    unpacked job = {.path = path};
    for (size_t i = 0; i < self->unpacker->done.count; i++) {
        const unpacked *earlier = &self->unpacker->done.items[i];
        if (mf_equal(earlier->path, path)) {
            *copy = earlier->copy;
            return MF_OK;
        }
        if (mf_starts_with(path, earlier->copy))
            job = (unpacked){.path = path, .left = earlier->left, .nesting = earlier->nesting + 1};
    }
    if (job.nesting == MAX_NESTING) {
        mf_hint(ctx, "unpack the outer archives first");
        return mf_fail(ctx, "%s lies inside the limit of %d archives already", path, MAX_NESTING);
    }
    job.left = job.left ? job.left : allowance_for(ctx, path);
    progress_show("unpacking", 0, 0);
    MF_TRY(run_unpacker(ctx, &job, false));
    *MF_PUSH(ctx, &self->unpacker->done) = job;
    *copy = job.copy;
    return MF_OK;
}

const char *unpack_head(run *self, const char *path)
{
    unpacked job = {.path = path, .left = &(allowance){HEAD_BYTES, 1}};
    const mf_status status = run_unpacker(self->ctx, &job, true);
    mf_recover(self->ctx);
    return status == MF_OK ? job.copy : NULL;
}

typedef struct pipe_copy {
    const char *path;
    int from, to;
    char *block;
    uint64_t size_bytes;
    bool has_ended;
} pipe_copy;

static mf_status copy_up_to(mf_context *ctx, pipe_copy *self, uint64_t limit_bytes)
{
    while (!self->has_ended && self->size_bytes <= limit_bytes) {
        const ssize_t read_bytes = read(self->from, self->block, BLOCK_BYTES);
        if (read_bytes < 0 && errno != EINTR)
            return mf_fail(ctx, "cannot read %s: %s", mf_stream_name(self->path),
                           mf_errno_text(ctx, errno));
        self->has_ended = read_bytes == 0;
        for (ssize_t done_bytes = 0, step_bytes = 0; done_bytes < read_bytes;
             done_bytes += step_bytes) {
            step_bytes =
                write(self->to, self->block + done_bytes, (size_t)(read_bytes - done_bytes));
            if (step_bytes < 0)
                return fail_to_copy(ctx, self->path, mf_errno_text(ctx, errno));
            self->size_bytes += (uint64_t)step_bytes;
        }
    }
    return MF_OK;
}

mf_status unpack_pipe(run *self, const char *path, bool is_wanted(void *user, const char *copy),
                      void *user, const char **copy)
{
    mf_context *ctx = self->ctx;
    pipe_copy job = {.path = path, .block = mf_alloc(ctx, BLOCK_BYTES, 1)};
    job.from = mf_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open(path, O_RDONLY | O_CLOEXEC);
    if (job.from < 0) {
        const char *reason = mf_errno_text(ctx, errno);
        mf_hint(ctx, "check that the path names a file that you may read");
        return mf_fail(ctx, "cannot read %s: %s", mf_stream_name(path), reason);
    }
    *copy = copy_path_create(ctx, path);
    job.to = *copy ? open(*copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    mf_status status = job.to < 0 ? fail_to_copy(ctx, path, mf_errno_text(ctx, errno))
                                  : copy_up_to(ctx, &job, PIPE_HEAD_BYTES);
    if (status == MF_OK && !job.has_ended && is_wanted(user, *copy))
        status = copy_up_to(ctx, &job, MAX_COPY_BYTES);
    if (status == MF_OK && job.size_bytes > MAX_COPY_BYTES) {
        mf_hint(ctx, "save it as a file, which may have any size");
        status = mf_fail(ctx, "%s is longer than the limit of %d GiB", mf_stream_name(path),
                         (int)(MAX_COPY_BYTES >> 30));
    }
    close(job.from);
    if (job.to >= 0 && close(job.to) != 0 && status == MF_OK)
        status = fail_to_copy(ctx, path, mf_errno_text(ctx, errno));
    mf_free(ctx, job.block);
    return status;
}

/* The regular file that a path goes through as if it were a folder, or NULL. */
static const char *file_on_the_way(mf_context *ctx, const char *path)
{
    if (access(path, F_OK) == 0 || errno != ENOTDIR)
        return NULL;
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        const char *start = mf_copy_text(ctx, path, (size_t)(slash - path));
        if (mf_is_file(start))
            return start;
    }
    return NULL;
}

mf_status unpack_on_the_way(run *self, const char **path)
{
    mf_context *ctx = self->ctx;
    for (const char *archive = NULL;
         (archive = file_on_the_way(ctx, *path)) != NULL && unpack_is_needed(ctx, archive);) {
        const char *copy = NULL;
        MF_TRY(unpack_file(self, archive, &copy));
        *path = mf_format(ctx, "%s%s", copy, *path + strlen(archive));
    }
    return MF_OK;
}

void unpack_source(run *self, source *packed)
{
    if (!packed->is_packed)
        return;
    packed->is_packed = false;
    const char **path = &packed->info.path;
    mf_status status = unpack_on_the_way(self, path);
    const bool is_inside = *path != copy_origin(*path);
    if (status == MF_OK && unpack_is_needed(self->ctx, *path) &&
        (!is_inside || !claim_is_made(self, *path)))
        status = unpack_file(self, *path, path);
    if (status != MF_OK)
        packed->failure = call_take_failure(self->ctx, ENTRY_SOURCE_FAILED, status);
}

const char *unpack_outermost(mf_context *ctx, const char *path)
{
    const char *origin = copy_origin(path);
    const char *archive = file_on_the_way(ctx, origin);
    return archive ? archive : origin;
}
