#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/next_command.h>
#include <moeflow/sdk/general/text.h>
#include <string.h>

enum { MAX_PATHS_LISTED = 2, MAX_SCATTERED_PATHS = 8 };

static const char *path_of(mf_context *ctx, size_t source)
{
    return mf_path_origin(ctx, ctx->sources[source]->path);
}

/* What came through a pipe cannot be named again. */
static bool was_piped(const char *path)
{
    return mf_equal(path, "-") || mf_starts_with(path, "-/") || mf_starts_with(path, "/dev/fd/") ||
           mf_starts_with(path, "/dev/stdin") || mf_starts_with(path, "/proc/self/fd/");
}

static const char *common_folder(mf_context *ctx)
{
    const char *first = path_of(ctx, 0);
    size_t size_bytes = strlen(first);
    for (size_t i = 1; i < ctx->source_count; i++) {
        size_t same_bytes = 0;
        while (same_bytes < size_bytes && path_of(ctx, i)[same_bytes] == first[same_bytes])
            same_bytes++;
        size_bytes = same_bytes;
    }
    while (size_bytes > 0 && first[size_bytes - 1] != '/')
        size_bytes--;
    if (size_bytes > 1)
        return mf_copy_text(ctx, first, size_bytes - 1);
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (path_of(ctx, i)[0] == '/' || mf_starts_with(path_of(ctx, i), "../"))
            return NULL;
    }
    return ".";
}

const char *mf_command_on_sources(mf_context *ctx, const char *command, const char *flags)
{
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (was_piped(path_of(ctx, i)))
            return NULL;
    }
    const char *folder = ctx->source_count > MAX_PATHS_LISTED ? common_folder(ctx) : NULL;
    if (!folder && ctx->source_count > MAX_SCATTERED_PATHS)
        return NULL;
    mf_buffer text = mf_buffer_create(ctx);
    mf_putf(&text, "moeflow %s", command);
    for (size_t i = 0; i < (folder ? 1 : ctx->source_count); i++) {
        mf_put_char(&text, ' ');
        mf_put_shell_word(&text, folder ? folder : path_of(ctx, i));
    }
    if (flags)
        mf_putf(&text, " %s", flags);
    return mf_buffer_text(&text);
}
