#include <moeflow/sdk/next_command.h>
#include <moeflow/sdk/text.h>
#include <string.h>

enum { MAX_PATHS_LISTED = 2, MAX_SCATTERED_PATHS = 8 };

static const char *common_folder(mf_context *ctx)
{
    const char *first = ctx->sources[0]->path;
    size_t size_bytes = strlen(first);
    for (size_t i = 1; i < ctx->source_count; i++) {
        size_t same_bytes = 0;
        while (same_bytes < size_bytes && ctx->sources[i]->path[same_bytes] == first[same_bytes])
            same_bytes++;
        size_bytes = same_bytes;
    }
    while (size_bytes > 0 && first[size_bytes - 1] != '/')
        size_bytes--;
    if (size_bytes > 1)
        return mf_copy_text(ctx, first, size_bytes - 1);
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (ctx->sources[i]->path[0] == '/' || mf_starts_with(ctx->sources[i]->path, "../"))
            return NULL;
    }
    return ".";
}

const char *mf_command_on_sources(mf_context *ctx, const char *command, const char *flags)
{
    for (size_t i = 0; i < ctx->source_count; i++) {
        if (mf_equal(ctx->sources[i]->path, "-"))
            return NULL;
    }
    const char *folder = ctx->source_count > MAX_PATHS_LISTED ? common_folder(ctx) : NULL;
    if (!folder && ctx->source_count > MAX_SCATTERED_PATHS)
        return NULL;
    mf_buffer text = mf_buffer_create(ctx);
    mf_putf(&text, "moeflow %s", command);
    for (size_t i = 0; i < (folder ? 1 : ctx->source_count); i++) {
        mf_put_char(&text, ' ');
        mf_put_shell_word(&text, folder ? folder : ctx->sources[i]->path);
    }
    if (flags)
        mf_putf(&text, " %s", flags);
    return mf_buffer_text(&text);
}
