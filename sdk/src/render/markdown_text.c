/* Markdown is also read as plain text, so only what would be taken as markup is escaped. */
#include <moeflow/sdk/report/markdown.h>
#include <string.h>
#include <strings.h>

static bool is_word_byte(char byte)
{
    return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
           (byte >= 'A' && byte <= 'Z');
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == 0x7f;
}

static bool is_blank(char byte)
{
    return byte == ' ' || is_control(byte);
}

/* The character that would make `text` a heading, list, quote, rule or link definition. */
static const char *block_marker(const char *text)
{
    const char *after_digits = text + strspn(text, "0123456789");
    if (after_digits > text)
        return (*after_digits == '.' || *after_digits == ')') && is_blank(after_digits[1])
                   ? after_digits
                   : NULL;
    if (*text == '-' || *text == '+')
        return is_word_byte(text[1]) ? NULL : text;
    return *text && strchr("#>=[", *text) ? text : NULL;
}

static bool is_markup(const char *text, const char *at)
{
    switch (*at) {
    case ']': /* of a link or an image */
        return at[1] == '(' || at[1] == '[';
    case '(':
        return at > text && at[-1] == ']';
    case '&': /* of an entity */
        return is_word_byte(at[1]) || at[1] == '#';
    case ':': /* of a bare address */
        return at[1] == '/' && at[2] == '/';
    case '.':
        return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    case '#': /* that closes a heading */
        return at[1] == '\0';
    default:
        return strchr("\\`*|~$", *at) != NULL;
    }
}

/* Underscores inside a word are not emphasis. Returns the end of the run. */
static const char *put_underscores(mf_buffer *out, const char *text, const char *at)
{
    const char *end = at + strspn(at, "_");
    const bool is_inside_word = at > text && is_word_byte(at[-1]) && is_word_byte(*end);
    for (; at < end; at++)
        mf_put(out, is_inside_word ? "_" : "\\_");
    return end;
}

void mf_put_markdown_text(mf_buffer *out, const char *text)
{
    while (*text && is_blank(*text))
        text++;
    const char *marker = block_marker(text);
    for (const char *at = text; *at;) {
        if (*at == '_') {
            at = put_underscores(out, text, at);
            continue;
        }
        if (*at == '<') {
            mf_put(out, "&lt;");
        } else if (is_control(*at)) {
            mf_put_char(out, ' ');
        } else {
            mf_put(out, at == marker || is_markup(text, at) ? "\\" : "");
            mf_put_char(out, *at);
        }
        at++;
    }
}

/* Backticks enough to outnumber every run of them in `text`. */
static const char *fence_for(mf_context *ctx, const char *text, size_t min_length)
{
    size_t length = min_length;
    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        length = MF_MAX(length, run + 1);
    }
    return memset(MF_NEW(ctx, char, length + 1), '`', length);
}

void mf_put_markdown_code(mf_buffer *out, const char *text)
{
    const char *fence = fence_for(out->ctx, text, 1);
    const char *padding = fence[1] ? " " : "";
    mf_putf(out, "%s%s", fence, padding);
    for (; *text; text++)
        mf_put_bytes(out, is_control(*text) ? " " : text, 1);
    mf_putf(out, "%s%s", padding, fence);
}

void mf_start_markdown_block(mf_buffer *out)
{
    /* A buffer on a file is never empty once written to: it drains only to make room. */
    if (out->size_bytes > 0)
        mf_put_char(out, '\n');
}

void mf_put_markdown_heading(mf_buffer *out, int level, const char *text)
{
    mf_start_markdown_block(out);
    mf_putf(out, "%.*s ", level, "######");
    mf_put_markdown_text(out, text);
    mf_put_char(out, '\n');
}

void mf_put_markdown_paragraph(mf_buffer *out, const char *text)
{
    mf_start_markdown_block(out);
    mf_put_markdown_text(out, text);
    mf_put_char(out, '\n');
}

void mf_put_markdown_fence(mf_buffer *out, const char *text)
{
    const char *fence = fence_for(out->ctx, text, 3);
    mf_start_markdown_block(out);
    mf_putf(out, "%s\n%s%s%s\n", fence, text, mf_ends_with(text, "\n") ? "" : "\n", fence);
}

void mf_put_markdown_foreign(mf_buffer *out, const char *markdown)
{
    mf_start_markdown_block(out);
    mf_put(out, "> ");
    char previous = '\n';
    for (const char *at = markdown; *at; at++) {
        if (is_control(*at) && *at != '\n' && *at != '\t')
            continue;
        /* Inline links and link definitions need these characters to touch. */
        if (previous == ']' && (*at == '(' || *at == ':'))
            mf_put_char(out, ' ');
        if (*at == '\n')
            mf_put(out, "\n> ");
        else if (*at == '<' && at[1] != ' ')
            mf_put(out, "&lt;");
        else
            mf_put_char(out, *at);
        previous = *at;
    }
    mf_put_char(out, '\n');
}
