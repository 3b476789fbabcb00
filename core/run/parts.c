#include "run/parts.h"

#include <moeflow/sdk.h>
#include <stdio.h>
#include <unistd.h>

#define COPY_BYTES ((size_t)256 * 1024)

typedef struct joiner {
    mf_context *ctx;
    mf_buffer out;
    mf_bytes header, separator, footer;
    size_t part_count;
    bool has_content;
} joiner;

static bool read_text(mf_context *ctx, FILE *part, uint64_t size_bytes, mf_bytes *text)
{
    char *data = mf_alloc(ctx, size_bytes, 1);
    *text = (mf_bytes){data, size_bytes};
    return fread(data, 1, size_bytes, part) == size_bytes;
}

static bool copy_part(joiner *self, FILE *part)
{
    part_preamble preamble;
    mf_free(self->ctx, (void *)self->header.data);
    mf_free(self->ctx, (void *)self->separator.data);
    mf_free(self->ctx, (void *)self->footer.data);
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

mf_status parts_join(run *self)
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
