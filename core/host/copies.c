#include "host/copies.h"

#include "host/call.h"
#include "host/panic.h"
#include "host/string_pool.h"
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <string.h>

/* Each prefix is the stem and its own index, so that it is found without a search. */
static struct {
    const char *stem;
    size_t stem_bytes;
    const char **prefixes;
    size_t count;
} copies;

const char *copy_path_create(mf_context *ctx, const char *origin)
{
    copies.stem = string_keep(mf_path_join(ctx, call_of(ctx)->staging->scratch_dir, "copy-"));
    copies.stem_bytes = strlen(copies.stem);
    mf_buffer prefix = mf_buffer_create(ctx);
    mf_putf(&prefix, "%s%zu", copies.stem, copies.count);
    /* A folder for each "..", which so cannot lead out of the copy. */
    for (const char *at = origin; (at = strstr(at, "..")) != NULL; at += 2)
        mf_put(&prefix, "/_");
    mf_put(&prefix, origin[0] == '/' ? "" : "/");
    copies.prefixes =
        (const char **)reallocate((void *)copies.prefixes, copies.count + 1, sizeof(char *));
    copies.prefixes[copies.count++] = string_keep(mf_buffer_text(&prefix));
    const char *path = mf_format(ctx, "%s%s", mf_buffer_text(&prefix), origin);
    return make_folders(ctx, NULL, mf_path_folder(ctx, path)) ? path : NULL;
}

static size_t prefix_bytes(const char *text)
{
    if (copies.count == 0 || strncmp(text, copies.stem, copies.stem_bytes) != 0)
        return 0;
    const size_t index = strtoul(text + copies.stem_bytes, NULL, 10);
    return index < copies.count && mf_starts_with(text, copies.prefixes[index])
               ? strlen(copies.prefixes[index])
               : 0;
}

const char *copy_origin(const char *path)
{
    return path + prefix_bytes(path);
}

bool copy_is_named_in(const char *text, size_t size_bytes)
{
    return copies.count > 0 && size_bytes > copies.stem_bytes &&
           memmem(text, size_bytes, copies.stem, copies.stem_bytes);
}

char *copy_hide_in(mf_context *ctx, const char *text, size_t size_bytes)
{
    char *shown = mf_copy_text(ctx, text, size_bytes);
    char *end = shown;
    for (const char *at = shown; *at;) {
        at += prefix_bytes(at);
        if (*at)
            *end++ = *at++;
    }
    *end = '\0';
    return shown;
}
