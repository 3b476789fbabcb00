#include "run/formats.h"

#include "host/copies.h"
#include "host/yaml_load.h"
#include "run/claims.h"
#include <fnmatch.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/encoding.h>
#include <moeflow/sdk/general/stream.h>
#include <stdlib.h>
#include <string.h>

#define HEAD_BYTES 4096
#define PATH_MARK "{path}"
#define LAST_RESORT_SCORE 1

typedef struct sample {
    const char *name;
    char head[HEAD_BYTES];
    size_t size_bytes;
} sample;

static bool fits_name(const sample *file, const char *pattern)
{
    return fnmatch(pattern, file->name, FNM_CASEFOLD) == 0;
}

static bool fits_start(const sample *file, const char *text)
{
    return strlen(text) <= file->size_bytes && memcmp(file->head, text, strlen(text)) == 0;
}

static bool fits_hex_start(const sample *file, const char *bytes)
{
    for (size_t i = 0; *bytes; i++) {
        char *end = NULL;
        if (i == file->size_bytes || strtol(bytes, &end, 16) != (unsigned char)file->head[i])
            return false;
        bytes = end;
    }
    return true;
}

static bool fits_content(const sample *file, const char *text)
{
    return memmem(file->head, file->size_bytes, text, strlen(text)) != NULL;
}

/* "text", or "table" for text whose first line has separators. */
static bool fits_form(const sample *file, const char *form)
{
    const bool is_text = mf_find_mark(file->head, file->size_bytes).encoding ||
                         !memchr(file->head, '\0', file->size_bytes);
    size_t separator_count = 0;
    for (size_t i = 0; i < file->size_bytes && file->head[i] != '\n'; i++)
        separator_count += file->head[i] != '\0' && strchr(",;\t", file->head[i]);
    return is_text && (mf_equal(form, "text") || separator_count > 1);
}

/* Every key that the format has must hold, each by one of its values. */
static bool fits(const sample *file, const mf_node *format)
{
    static const struct {
        const char *key;
        bool (*holds)(const sample *, const char *);
    } tests[] = {{"name", fits_name},
                 {"starts", fits_start},
                 {"starts_hex", fits_hex_start},
                 {"contains", fits_content},
                 {"form", fits_form}};
    for (size_t i = 0; i < MF_COUNT_OF(tests); i++) {
        const mf_node *values = mf_node_get(format, tests[i].key);
        bool holds = !values;
        for (size_t j = 0; j < mf_node_count(values) && !holds; j++)
            holds = tests[i].holds(file, mf_node_item(values, j)->text);
        if (!holds)
            return false;
    }
    return true;
}

/* The first format of the list that fits, or NULL. */
static const mf_node *format_of(run *self, const char *path, const char *list)
{
    mf_context *ctx = self->ctx;
    const char *marks_path = mf_path_join(ctx, ctx->data_dir, "formats.yaml");
    if (!self->formats &&
        (!mf_is_file(marks_path) || yaml_load(ctx, marks_path, &self->formats) != MF_OK))
        return NULL;
    sample file = {.name = mf_path_name(path)};
    file.size_bytes = mf_is_file(path) ? mf_stream_peek(ctx, path, file.head, HEAD_BYTES) : 0;
    const mf_node *formats = mf_node_get(self->formats, list);
    for (size_t i = 0; i < mf_node_count(formats) && file.size_bytes > 0; i++) {
        if (fits(&file, mf_node_item(formats, i)))
            return mf_node_item(formats, i);
    }
    return NULL;
}

bool formats_is_derived(run *self, const char *path)
{
    return format_of(self, path, "derived") != NULL;
}

static const mf_node *unread_format_of(run *self, const char *path)
{
    const mf_node *format = format_of(self, path, "unread");
    return mf_node_get(format, "what") ? format : NULL;
}

bool formats_is_read_whole(run *self, const char *path)
{
    return mf_node_get(format_of(self, path, "unread"), "is_read_whole") != NULL;
}

static void explain(run *self, const char *path, const mf_node *format)
{
    mf_context *ctx = self->ctx;
    const char *hint = mf_node_text(format, "hint", "");
    const char *mark = strstr(hint, PATH_MARK);
    const char *word = mf_equal(copy_origin(path), "-") ? "FILE" : copy_origin(path);
    if (mark)
        hint = mf_format(ctx, "%.*s%s%s", (int)(mark - hint), hint, mf_shell_word(ctx, word),
                         mark + strlen(PATH_MARK));
    if (hint[0])
        mf_hint(ctx, "%s", hint);
    mf_fail(ctx, "%s seems to be %s", mf_stream_name(path), mf_node_text(format, "what", ""));
}

bool formats_explain(run *self, const char *path)
{
    const mf_node *format = unread_format_of(self, path);
    if (format)
        explain(self, path, format);
    return format != NULL;
}

void formats_explain_failure(run *self, const source *failed)
{
    const char *path = failed->info.path;
    const mf_node *format = failed->failure.kind ? NULL : unread_format_of(self, path);
    if (!format)
        return;
    const bool has_probe = self->pipeline->steps.items[failed->input_step].component->probe;
    const int score = claim_score(self, failed->input_step, path);
    /* An input that was the only choice, or that took it for want of a better one, knows less. It
     * still knows more than the mere form of a text tells. */
    const bool is_only_guess = mf_node_get(format, "is_guess") != NULL;
    if (is_only_guess ? score != LAST_RESORT_SCORE : has_probe && score >= MF_PROBE_IF_NAMED)
        return;
    if (!mf_node_get(format, "keeps_cause"))
        mf_recover(self->ctx);
    explain(self, path, format);
}
