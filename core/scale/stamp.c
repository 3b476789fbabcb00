#include "scale/stamp.h"

#include "host/call.h"
#include "host/identity.h"
#include "run/unpack.h"
#include <fcntl.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <unistd.h>

#define SAMPLE_COUNT 16
#define SAMPLE_BYTES 4096

typedef struct survey {
    mf_context *ctx;
    source_stamp *stamp;
    mf_groups seen; /* links may loop */
    const char *largest_path;
    off_t largest_bytes;
} survey;

static void add_path(survey *self, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !identity_add(&self->seen, &status))
        return;
    source_stamp *stamp = self->stamp;
    mf_texts names = {0};
    if (S_ISDIR(status.st_mode)) {
        mf_list_data(self->ctx, path, &names);
    } else if (S_ISREG(status.st_mode)) {
        stamp->size_bytes += (uint64_t)status.st_size;
        stamp->content = digest_number((uint64_t)status.st_size, digest_text(path, stamp->content));
        stamp->modified = digest_number((uint64_t)status.st_mtim.tv_nsec,
                                        digest_number((uint64_t)status.st_mtime, stamp->modified));
        if (status.st_size > self->largest_bytes) {
            self->largest_path = path;
            self->largest_bytes = status.st_size;
        }
    }
    for (size_t i = 0; i < names.count; i++)
        add_path(self, mf_path_join(self->ctx, path, names.items[i]));
}

/* Evenly spaced, from the first byte to the last; they cover a small file whole. */
static uint64_t digest_samples(const char *path, off_t size_bytes, uint64_t digest)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return digest;
    const off_t last_offset = MF_MAX(size_bytes - SAMPLE_BYTES, 0);
    for (off_t i = 0; i < SAMPLE_COUNT; i++) {
        char sample[SAMPLE_BYTES];
        const ssize_t read_bytes =
            pread(descriptor, sample, sizeof sample, last_offset * i / (SAMPLE_COUNT - 1));
        digest = mf_hash_bytes(sample, (size_t)MF_MAX(read_bytes, 0), digest);
    }
    close(descriptor);
    return digest;
}

bool stamp_take(mf_context *ctx, const char *path, source_stamp *stamp)
{
    *stamp = (source_stamp){0};
    path = unpack_outermost(ctx, path);
    if (mf_equal(path, "-") || !(mf_is_file(path) || mf_is_folder(path)))
        return false;
    call *own = call_create(ctx);
    survey self = {.ctx = &own->ctx, .stamp = stamp, .seen = identities_create(&own->ctx)};
    struct stat output;
    struct stat read;
    /* The output folder may lie in the source's, and is no part of it. */
    if (stat(ctx->output_dir, &output) == 0 && stat(path, &read) == 0 &&
        output.st_ino != read.st_ino)
        identity_add(&self.seen, &output);
    add_path(&self, path);
    if (self.largest_path)
        stamp->content = digest_samples(self.largest_path, self.largest_bytes, stamp->content);
    call_destroy(own);
    return true;
}

uint64_t stamp_digest(const source_stamp *stamp)
{
    return digest_number(stamp->content, stamp->modified);
}
