#include "run/commit.h"

#include "run/record.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_BYTES ((size_t)256 * 1024)

bool is_output_file(const journal_entry *entry)
{
    return entry->kind == ENTRY_FILE && !(entry->value & (MF_FILE_PART | MF_FILE_STDOUT));
}

typedef struct joiner {
    mf_context *ctx;
    mf_buffer out;
    mf_bytes header, separator, footer;
    size_t part_count;
    bool has_content;
} joiner;

static bool read_text(mf_context *ctx, FILE *part, uint64_t size_bytes, mf_bytes *text)
{
    char *data = size_bytes <= COPY_BYTES ? mf_alloc(ctx, size_bytes, 1) : NULL;
    *text = (mf_bytes){data, data ? size_bytes : 0};
    return data && fread(data, 1, size_bytes, part) == size_bytes;
}

static bool copy_part(joiner *self, FILE *part)
{
    part_preamble preamble;
    if (fread(&preamble, sizeof preamble, 1, part) != 1 ||
        !read_text(self->ctx, part, preamble.header_bytes, &self->header) ||
        !read_text(self->ctx, part, preamble.separator_bytes, &self->separator) ||
        !read_text(self->ctx, part, preamble.footer_bytes, &self->footer))
        return false;
    if (self->part_count++ == 0)
        mf_put_bytes(&self->out, self->header.data, self->header.size);
    const int first_byte = fgetc(part);
    if (first_byte == EOF)
        return !ferror(part);
    if (self->has_content)
        mf_put_bytes(&self->out, self->separator.data, self->separator.size);
    self->has_content = true;
    mf_put_char(&self->out, (char)first_byte);
    for (size_t size_bytes = 1; size_bytes > 0; self->out.size_bytes += size_bytes)
        size_bytes = fread(mf_buffer_reserve(&self->out, COPY_BYTES), 1, COPY_BYTES, part);
    return !ferror(part);
}

static bool is_part(const journal_entry *entry)
{
    return entry->kind == ENTRY_FILE && entry->value & MF_FILE_PART;
}

static mf_status join_file(run *self, size_t first_row)
{
    mf_context *ctx = self->ctx;
    const journal_entry first = journal_at(self->journal, first_row);
    joiner joined = {.ctx = ctx,
                     .out =
                         mf_buffer_open(ctx, first.text, (uint32_t)(first.value & ~MF_FILE_PART))};
    for (size_t row = first_row; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (!is_part(&entry) || !mf_equal(entry.text, first.text))
            continue;
        FILE *part = fopen(entry.detail, "rbe");
        const bool is_copied = part && copy_part(&joined, part);
        if (part)
            (void)fclose(part);
        if (!is_copied)
            return mf_fail(ctx, "cannot read %s, a part of %s", entry.detail, entry.text);
        unlink(entry.detail);
    }
    mf_put_bytes(&joined.out, joined.footer.data, joined.footer.size);
    mf_buffer_close(&joined.out);
    return call_close_files(call_of(ctx), MF_OK);
}

mf_status commit_join_parts(run *self)
{
    mf_groups names = mf_groups_create(self->ctx, 1);
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        const size_t joined_count = names.count;
        if (is_part(&entry) &&
            mf_groups_add(&names, MF_KEY(mf_intern(self->ctx, entry.text))) == joined_count)
            MF_TRY(join_file(self, row));
    }
    return MF_OK;
}

typedef struct move {
    const char *from, *to;
} move;

typedef MF_VECTOR(move) move_list;

static mf_groups source_identities(const run *self)
{
    mf_groups identities = mf_groups_create(self->ctx, 2);
    for (size_t i = 0; i < self->sources.count; i++) {
        struct stat status;
        if (stat(self->sources.items[i].info.path, &status) == 0)
            mf_groups_add(&identities, MF_KEY((int64_t)status.st_dev, (int64_t)status.st_ino));
    }
    return identities;
}

static bool is_among(const mf_groups *identities, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 &&
           mf_groups_find(identities, MF_KEY((int64_t)status.st_dev, (int64_t)status.st_ino)) !=
               MF_NO_GROUP;
}

static mf_status plan_moves(const run *self, const mf_groups *inputs, mf_groups *destinations,
                            move_list *moves)
{
    mf_context *ctx = self->ctx;
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (!is_output_file(&entry))
            continue;
        const char *to =
            staging_destination(ctx, call_of(ctx)->staging, entry.text, (uint32_t)entry.value);
        if (mf_groups_add(destinations, MF_KEY(mf_intern(ctx, to))) < moves->count) {
            mf_hint(ctx, "remove the repeated emitter, or give one of the two another file name");
            return mf_bad_config(ctx, NULL, "%s is written twice", to);
        }
        if (is_among(inputs, to)) {
            mf_hint(ctx, "choose another place for the output");
            return mf_bad_config(ctx, NULL, "the output %s would replace an input", to);
        }
        *MF_PUSH(ctx, moves) = (move){entry.detail, to};
    }
    return MF_OK;
}

static void remove_stale_files(const run *self, const mf_groups *inputs,
                               const mf_groups *destinations)
{
    mf_context *ctx = self->ctx;
    const char *folder = self->pipeline->output_dir;
    const mf_str record = mf_intern(ctx, mf_path_join(ctx, folder, RECORD_FILE));
    if (mf_groups_find(destinations, MF_KEY(record)) == MF_NO_GROUP)
        return;
    const mf_texts earlier = record_earlier_files(ctx, folder);
    for (size_t i = 0; i < earlier.count; i++) {
        const char *path = mf_path_join(ctx, folder, earlier.items[i]);
        if (mf_groups_find(destinations, MF_KEY(mf_intern(ctx, path))) == MF_NO_GROUP &&
            !is_among(inputs, path) && unlink(path) != 0 && errno != ENOENT)
            mf_warn(ctx, "cannot remove %s of an earlier run: %s", path, mf_errno_text(ctx, errno));
    }
    staging_sweep(ctx, folder);
}

mf_status commit_files(run *self)
{
    mf_context *ctx = self->ctx;
    const mf_groups inputs = source_identities(self);
    mf_groups destinations = mf_groups_create(ctx, 1);
    move_list moves = {0};
    MF_TRY(plan_moves(self, &inputs, &destinations, &moves));

    static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < MF_COUNT_OF(stop_signals); i++)
        (void)signal(stop_signals[i], SIG_IGN);
    remove_stale_files(self, &inputs, &destinations);
    /* run.json was staged last, so it never lists a file that is not there. */
    for (size_t i = 0; i < moves.count; i++) {
        if (rename(moves.items[i].from, moves.items[i].to) != 0)
            return mf_fail(ctx, "cannot write %s: %s", moves.items[i].to,
                           mf_errno_text(ctx, errno));
    }
    return MF_OK;
}
