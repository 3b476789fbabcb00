#include <math.h>
#include <moeflow/sdk/general/node.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *mf_alloc(mf_context *ctx, size_t count, size_t item_size_bytes)
{
    return ctx->host->resize(ctx, NULL, count, item_size_bytes);
}

void *mf_realloc(mf_context *ctx, void *block, size_t count, size_t item_size_bytes)
{
    return ctx->host->resize(ctx, block, count, item_size_bytes);
}

void mf_free(mf_context *ctx, void *block)
{
    if (block)
        ctx->host->release(ctx, block);
}

void *mf_grow(mf_context *ctx, void *items, size_t *capacity, size_t item_size_bytes)
{
    *capacity = MF_MAX(*capacity * 2, 4);
    return mf_realloc(ctx, items, *capacity, item_size_bytes);
}

mf_str mf_intern(mf_context *ctx, const char *text)
{
    return text ? mf_intern_bytes(ctx, text, strlen(text)) : MF_NULL_STR;
}

mf_str mf_intern_bytes(mf_context *ctx, const char *text, size_t size_bytes)
{
    return ctx->host->intern(ctx, text, size_bytes);
}

const char *mf_text(mf_context *ctx, mf_str id)
{
    return id == MF_NULL_STR ? "" : ctx->host->text(ctx, id);
}

size_t mf_string_count(mf_context *ctx)
{
    return ctx->host->string_count(ctx);
}

char *mf_copy_text(mf_context *ctx, const char *text, size_t size_bytes)
{
    char *copy = mf_alloc(ctx, size_bytes + 1, 1);
    if (size_bytes > 0)
        memcpy(copy, text, size_bytes);
    return copy;
}

char *mf_vformat(mf_context *ctx, const char *format, va_list args)
{
    char *formatted = NULL;
    const int size_bytes = vasprintf(&formatted, format, args);
    if (size_bytes < 0)
        ctx->host->panic(ctx, "out of memory");
    char *text = mf_copy_text(ctx, formatted, (size_t)size_bytes);
    free(formatted);
    return text;
}

/* Declares `text` as the formatted variable arguments that follow `last`. */
#define FORMAT_ARGUMENTS(text, ctx, format, last)                                                  \
    va_list args;                                                                                  \
    va_start(args, last);                                                                          \
    char *const text = mf_vformat((ctx), (format), args);                                          \
    va_end(args)

char *mf_format(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    return text;
}

/* The host checks that a translation takes the same arguments as its English format. */
__attribute__((format_arg(2))) static const char *translated(mf_context *ctx, const char *english)
{
    return ctx->host->translate(ctx, english);
}

char *mf_tr(mf_context *ctx, const char *english_format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, translated(ctx, english_format), english_format);
    return text;
}

static void send_message(mf_context *ctx, mf_message_kind kind, char *text)
{
    ctx->host->message(ctx, kind, text);
    mf_free(ctx, text);
}

mf_status mf_fail(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    send_message(ctx, MF_MESSAGE_CAUSE, text);
    return MF_FAILED;
}

mf_status mf_skip(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    send_message(ctx, MF_MESSAGE_CAUSE, text);
    return MF_NOT_APPLICABLE;
}

mf_status mf_bad_config(mf_context *ctx, const mf_node *where, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    char *placed = text;
    if (where && where->line > 0)
        placed = mf_format(ctx, "%s:%u:%u: %s", where->file, where->line, where->column, text);
    else if (where && where->file)
        placed = mf_format(ctx, "%s: %s", where->file, text);
    send_message(ctx, MF_MESSAGE_CAUSE, placed);
    return MF_BAD_CONFIG;
}

void mf_hint(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    send_message(ctx, MF_MESSAGE_HINT, text);
}

void mf_recover(mf_context *ctx)
{
    ctx->host->message(ctx, MF_MESSAGE_RESET, "");
}

void mf_warn(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    send_message(ctx, MF_MESSAGE_WARNING, text);
}

void mf_note(mf_context *ctx, const char *english_format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, translated(ctx, english_format), english_format);
    send_message(ctx, MF_MESSAGE_NOTE, text);
}

void mf_panic(mf_context *ctx, const char *format, ...)
{
    FORMAT_ARGUMENTS(text, ctx, format, format);
    ctx->host->panic(ctx, text);
    abort();
}

const mf_node *mf_option_node(mf_context *ctx, const char *name)
{
    return ctx->host->option(ctx, name);
}

const char *mf_option_text(mf_context *ctx, const char *name)
{
    const mf_node *node = mf_option_node(ctx, name);
    return node ? node->text : NULL;
}

static void require_declared_type(mf_context *ctx, mf_status status, const char *name)
{
    if (status != MF_OK)
        mf_panic(ctx, "option \"%s\" is read as another type than it declares", name);
}

bool mf_option_bool(mf_context *ctx, const char *name)
{
    bool value = false;
    require_declared_type(ctx, mf_node_bool(ctx, mf_option_node(ctx, name), &value), name);
    return value;
}

int64_t mf_option_int(mf_context *ctx, const char *name)
{
    int64_t value = MF_NULL_INT;
    require_declared_type(ctx, mf_node_int(ctx, mf_option_node(ctx, name), &value), name);
    return value;
}

double mf_option_real(mf_context *ctx, const char *name)
{
    double value = NAN;
    require_declared_type(ctx, mf_node_real(ctx, mf_option_node(ctx, name), &value), name);
    return value;
}

int64_t mf_option_duration_ns(mf_context *ctx, const char *name)
{
    int64_t value_ns = MF_NULL_INT;
    const mf_status status = mf_node_duration_ns(ctx, mf_option_node(ctx, name), &value_ns);
    require_declared_type(ctx, status, name);
    return value_ns;
}
