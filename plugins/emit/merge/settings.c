#include "settings.h"

#include <moeflow/sdk/general/range_options.h>
#include <moeflow/sdk/general/stream.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_NAME "merged.json"

static const char *output_path(mf_context *ctx)
{
    const char *file = mf_option_text(ctx, "file");
    const char *folder = mf_option_text(ctx, "folder");
    if (!file || !file[0])
        return folder && folder[0] ? mf_path_join(ctx, folder, DEFAULT_NAME) : DEFAULT_NAME;
    if (mf_equal(file, "-"))
        return NULL;
    if (mf_ends_with(file, "/") || mf_is_folder(file))
        return mf_path_join(ctx, file, DEFAULT_NAME);
    if (mf_ends_with(file, ".json") || mf_ends_with(file, ".gz") || mf_is_pipe(file))
        return file;
    return mf_format(ctx, "%s.json", file);
}

static mf_status read_output(mf_context *ctx, settings *self)
{
    struct stat status;
    self->path = output_path(ctx);
    self->compresses = self->path && mf_ends_with(self->path, ".gz");
    if (!self->path || mf_is_pipe(self->path) || lstat(self->path, &status) != 0)
        return MF_OK;
    self->replaces_a_file = S_ISREG(status.st_mode);
    if (!S_ISLNK(status.st_mode))
        return MF_OK;
    mf_hint(ctx, "name the file that it points to, or another one");
    return mf_bad_config(ctx, NULL, "the output %s is a symbolic link", self->path);
}

/* "1=250us" or "8-15=-1.2ms" */
static bool parse_offset(const char *text, clock_offset *offset)
{
    const size_t ranks_bytes = strcspn(text, "=:");
    const size_t first_bytes = strcspn(text, "-=:");
    if (!text[ranks_bytes] || !mf_parse_int(text, first_bytes, &offset->first_rank))
        return false;
    offset->last_rank = offset->first_rank;
    if (first_bytes < ranks_bytes &&
        !mf_parse_int(text + first_bytes + 1, ranks_bytes - first_bytes - 1, &offset->last_rank))
        return false;
    const char *time = text + ranks_bytes + 1;
    const bool is_negative = *time == '-';
    if (!mf_parse_duration_ns(time + (is_negative || *time == '+'), &offset->offset_ns))
        return false;
    offset->offset_ns *= is_negative ? -1 : 1;
    return offset->last_rank >= offset->first_rank;
}

static mf_status read_offsets(mf_context *ctx, settings *self)
{
    const mf_texts items = mf_split(ctx, mf_option_text(ctx, "offsets"), ',');
    for (size_t i = 0; i < items.count; i++) {
        if (parse_offset(items.items[i], MF_PUSH(ctx, &self->offsets)))
            continue;
        mf_hint(ctx, "write RANK=TIME with a unit, such as 1=250us,8-15=-1.2ms");
        return mf_bad_config(ctx, mf_option_node(ctx, "offsets"), "\"%s\" is not an offset",
                             items.items[i]);
    }
    return MF_OK;
}

static mf_texts read_list(mf_context *ctx, const char *option)
{
    const mf_node *list = mf_option_node(ctx, option);
    mf_texts texts = {0};
    for (size_t i = 0; i < mf_node_count(list); i++)
        *MF_PUSH(ctx, &texts) = mf_node_item(list, i)->text;
    return texts;
}

mf_status settings_read(mf_context *ctx, settings *self)
{
    *self = (settings){.items = mf_split(ctx, mf_option_text(ctx, "items"), ','),
                       .aligns = mf_option_bool(ctx, "align"),
                       .has_common_origin = mf_option_bool(ctx, "common_origin"),
                       .groups_by_rank = mf_equal(mf_option_text(ctx, "group_by"), "rank"),
                       .collectives = read_list(ctx, "collectives"),
                       .point_to_point = read_list(ctx, "point_to_point")};
    MF_TRY(mf_option_numbers(ctx, "rank", &self->ranks));
    MF_TRY(mf_option_numbers(ctx, "steps", &self->steps));
    MF_TRY(mf_option_window(ctx, "window", &self->window));
    MF_TRY(read_offsets(ctx, self));
    return read_output(ctx, self);
}
