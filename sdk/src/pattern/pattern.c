#define PCRE2_CODE_UNIT_WIDTH 8
#include "ascii_pattern.h"

#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/pattern.h>
#include <pcre2.h>

/* Compiling to machine code costs about as much as this many searches. */
#define SEARCHES_BEFORE_JIT 300
#define HEAP_LIMIT_KIB 65536
#define SHOWN_TEXT_BYTES 80

typedef struct alternative {
    const mf_node *node;
    pcre2_code *code;
    pcre2_match_data *match;
} alternative;

struct mf_pattern {
    mf_context *ctx;
    MF_VECTOR(alternative) alternatives;
    pcre2_match_context *limits;
    const alternative *last_found;
    size_t search_count;
};

static void *allocate(size_t size_bytes, void *ctx)
{
    return mf_realloc(ctx, NULL, size_bytes, 1);
}

static void release(void *block, void *ctx)
{
    mf_free(ctx, block);
}

static const char *error_text(mf_context *ctx, int error)
{
    PCRE2_UCHAR text[160];
    pcre2_get_error_message(error, text, sizeof text);
    return mf_format(ctx, "%s", (const char *)text);
}

static mf_status add_alternative(mf_pattern *self, const mf_node *node,
                                 pcre2_compile_context *settings, uint32_t options)
{
    mf_context *ctx = self->ctx;
    if (!node->text) {
        mf_hint(ctx, "put the pattern in single quotes");
        return mf_bad_config(ctx, node, "a pattern must be text");
    }
    int error = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)node->text, PCRE2_ZERO_TERMINATED, options, &error,
                                     &offset, settings);
    if (!code) {
        mf_hint(ctx, "patterns are regular expressions; write \\( or \\[ for the character itself");
        return mf_bad_config(ctx, node, "bad pattern \"%s\": %s at offset %zu", node->text,
                             error_text(ctx, error), (size_t)offset);
    }
    *MF_PUSH(ctx, &self->alternatives) = (alternative){.node = node, .code = code};
    return MF_OK;
}

static mf_status compile(mf_context *ctx, const mf_node *node, uint32_t options,
                         mf_pattern **pattern)
{
    *pattern = NULL;
    if (!node)
        return MF_OK;
    if (node->kind == MF_NODE_MAP)
        return mf_bad_config(ctx, node, "expected a pattern or a list of patterns, not a map");
    pcre2_general_context *memory = pcre2_general_context_create(allocate, release, ctx);
    pcre2_compile_context *settings = pcre2_compile_context_create(memory);
    mf_pattern *self = MF_NEW(ctx, mf_pattern, 1);
    self->ctx = ctx;
    self->limits = pcre2_match_context_create(memory);
    pcre2_set_match_limit(self->limits, MF_PATTERN_MATCH_LIMIT);
    pcre2_set_heap_limit(self->limits, HEAP_LIMIT_KIB);
    for (size_t i = 0; i < mf_node_count(node); i++)
        MF_TRY(add_alternative(self, mf_node_item(node, i), settings, options));
    *pattern = self;
    return MF_OK;
}

mf_status mf_pattern_compile(mf_context *ctx, const mf_node *node, mf_pattern **pattern)
{
    return compile(ctx, node, PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF, pattern);
}

mf_status mf_pattern_compile_ascii(mf_context *ctx, const mf_node *node, mf_pattern **pattern)
{
    return compile(ctx, node, 0, pattern);
}

static int search_alternative(const mf_pattern *self, alternative *tried, const char *text)
{
    if (!tried->match)
        tried->match = pcre2_match_data_create_from_pattern(tried->code, NULL);
    const int result = pcre2_match(tried->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                                   tried->match, self->limits);
    if (result != PCRE2_ERROR_JIT_STACKLIMIT)
        return result;
    return pcre2_match(tried->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, PCRE2_NO_JIT,
                       tried->match, self->limits);
}

mf_status mf_pattern_search(mf_pattern *pattern, const char *text, bool *is_found)
{
    *is_found = false;
    if (!pattern)
        return MF_OK;
    if (++pattern->search_count == SEARCHES_BEFORE_JIT) {
        for (size_t i = 0; i < pattern->alternatives.count; i++)
            pcre2_jit_compile(pattern->alternatives.items[i].code, PCRE2_JIT_COMPLETE);
    }
    for (size_t i = 0; i < pattern->alternatives.count; i++) {
        alternative *tried = &pattern->alternatives.items[i];
        const int result = search_alternative(pattern, tried, text);
        if (result == PCRE2_ERROR_NOMATCH)
            continue;
        if (result < 0) {
            mf_hint(pattern->ctx, "remove nested repeats such as (a+)+ from the pattern");
            return mf_bad_config(pattern->ctx, tried->node,
                                 "pattern \"%s\" gave up on \"%.*s\": %s (the limit is %d steps)",
                                 tried->node->text, SHOWN_TEXT_BYTES, text,
                                 error_text(pattern->ctx, result), MF_PATTERN_MATCH_LIMIT);
        }
        pattern->last_found = tried;
        *is_found = true;
        break;
    }
    return MF_OK;
}

const char *mf_pattern_group(mf_pattern *pattern, const char *name)
{
    PCRE2_UCHAR *text = NULL;
    PCRE2_SIZE size_bytes = 0;
    if (!pattern || !pattern->last_found ||
        pcre2_substring_get_byname(pattern->last_found->match, (PCRE2_SPTR)name, &text,
                                   &size_bytes) != 0)
        return NULL;
    return (const char *)text;
}
