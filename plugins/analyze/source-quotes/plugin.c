/* Quotes the user's source code around each finding's trace point. */
#include <errno.h>
#include <moeflow/sdk.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SECTION "Source At The Trace Points"
#define MAX_QUOTES 12
#define MAX_LINE_BYTES 240

/* Without symbolic links, in the call's memory; NULL when it does not exist. */
static const char *resolve(mf_context *ctx, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? mf_copy_text(ctx, resolved, strlen(resolved)) : NULL;
    free(resolved);
    return copy;
}

static mf_status prepare(mf_context *ctx)
{
    const mf_node *option = mf_option_node(ctx, "root");
    const char *given = mf_option_text(ctx, "root");
    const char *root = given ? resolve(ctx, given) : NULL;
    if (given && (!root || !mf_is_folder(root))) {
        const char *reason = mf_errno_text(ctx, root ? ENOTDIR : errno);
        mf_hint(ctx, "give the folder that holds the kernel's source files");
        return mf_bad_config(ctx, option, "source root %s: %s", given, reason);
    }
    ctx->state = root ? mf_format(ctx, "%s%s", root, mf_ends_with(root, "/") ? "" : "/") : NULL;
    return MF_OK;
}

/* A trace names files as the build saw them, so leading folders are dropped until one fits. Only a
 * regular file that is inside the root, after following links, is ever opened. */
static const char *find_file(mf_context *ctx, const char *root, const char *name)
{
    if (mf_starts_with(name, "../") || strstr(name, "/../")) {
        const char *path = resolve(ctx, mf_path_join(ctx, root, name));
        return path && mf_starts_with(path, root) && mf_is_file(path) ? path : NULL;
    }
    for (const char *tail = name; tail; tail = strchr(tail + 1, '/')) {
        const char *path = resolve(ctx, mf_format(ctx, "%s%s", root, tail));
        if (path && mf_starts_with(path, root) && mf_is_file(path))
            return path;
    }
    return NULL;
}

/* Returns whether the file has that line. */
static bool put_lines(mf_buffer *out, FILE *file, int64_t marked, int64_t radius)
{
    int64_t line = 1;
    size_t column = 0;
    bool has_marked = false;
    for (int byte = 0; line - marked <= radius && (byte = getc(file)) != EOF;) {
        if (marked - line <= radius) {
            if (column == 0)
                mf_putf(out, "%c%5lld  ", line == marked ? '>' : ' ', (long long)line);
            if (byte == '\n' || (byte != '\r' && column < MAX_LINE_BYTES))
                mf_put_char(out, (char)(byte ? byte : ' '));
            else if (byte != '\r' && column == MAX_LINE_BYTES)
                mf_put(out, "...");
        }
        has_marked |= line == marked;
        column = byte == '\n' ? 0 : column + 1;
        line += byte == '\n';
    }
    return has_marked;
}

static bool quote(mf_context *ctx, const char *location)
{
    const char *root = ctx->state;
    const char *colon = strrchr(location, ':');
    int64_t line = 0;
    if (!colon || colon == location || !mf_parse_int(colon + 1, strlen(colon + 1), &line) ||
        line < 1)
        return false;
    const char *path =
        find_file(ctx, root, mf_copy_text(ctx, location, (size_t)(colon - location)));
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file) {
        mf_warn(ctx, "%s is not quoted: there is no such readable file inside %s", location, root);
        return false;
    }
    mf_buffer text = mf_buffer_create(ctx);
    const bool has_line = put_lines(&text, file, line, mf_option_int(ctx, "lines"));
    (void)fclose(file);
    if (has_line)
        mf_report_quote(ctx, &(mf_quote){SECTION, location, mf_buffer_text(&text)});
    else
        mf_warn(ctx, "%s is not quoted: %s is shorter; is it of the traced build?", location, path);
    return has_line;
}

static mf_status run(mf_context *ctx)
{
    if (!ctx->state)
        return mf_skip(ctx, "no source root was given");
    const mf_table *findings = mf_table_get(ctx, MF_FINDINGS_TABLE);
    const mf_str *locations = mf_strs(ctx, findings, "location");
    const uint32_t *order = mf_table_order(ctx, findings, "-impact_us");
    mf_groups seen = mf_groups_create(ctx, 1);
    bool has_quotes = false;
    for (size_t i = 0; i < findings->row_count && seen.count < MAX_QUOTES; i++) {
        const mf_str location = locations[order[i]];
        const size_t seen_count = seen.count;
        if (location && mf_groups_add(&seen, MF_KEY(location)) == seen_count)
            has_quotes |= quote(ctx, mf_text(ctx, location));
    }
    if (seen.count == 0)
        mf_warn(ctx, "no source is quoted, as no finding has a file and line in this trace");
    if (has_quotes)
        mf_report_section(ctx, &(mf_section){MF_ORDER_OVERVIEW - 10, SECTION,
                                             "The marked line is the finding's trace point.",
                                             .in_prompt = true});
    return MF_OK;
}

static const mf_component source_quotes = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "source-quotes",
    .help = "Quotes the source lines around each finding's location.",
    .options =
        MF_OPTIONS({"root", MF_OPTION_PATH, NULL, "The source folder; nothing outside it is read."},
                   {"lines", MF_OPTION_COUNT, "8", "How many lines to show before and after."}),
    .needs = MF_NEEDS({MF_FINDINGS_TABLE, "location,impact_us"}),
    .produces = MF_PRODUCES(&mf_sections_table, &mf_quotes_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_quotes)
