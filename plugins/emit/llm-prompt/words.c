#include "words.h"

#include <string.h>

#define BLANKS " \t\r\n"

/* Each reader starts after its opening character, and returns its end or NULL. */
static const char *read_escaped(mf_buffer *word, const char *at)
{
    if (*at == '\0')
        return NULL;
    if (*at != '\n')
        mf_put_char(word, *at);
    return at + 1;
}

static const char *read_single_quoted(mf_buffer *word, const char *at)
{
    const char *end = strchr(at, '\'');
    if (!end)
        return NULL;
    mf_put_bytes(word, at, (size_t)(end - at));
    return end + 1;
}

static const char *read_double_quoted(mf_buffer *word, const char *at)
{
    while (at && *at && *at != '"') {
        if (*at == '\\' && strchr("\"\\$`\n", at[1]))
            at = read_escaped(word, at + 1);
        else
            mf_put_char(word, *at++);
    }
    return at && *at ? at + 1 : NULL;
}

static const char *read_word(mf_buffer *word, const char *at)
{
    while (at && *at && !strchr(BLANKS, *at)) {
        const char first = *at++;
        if (first == '\\')
            at = read_escaped(word, at);
        else if (first == '\'')
            at = read_single_quoted(word, at);
        else if (first == '"')
            at = read_double_quoted(word, at);
        else
            mf_put_char(word, first);
    }
    return at;
}

bool split_words(mf_context *ctx, const char *command, mf_texts *words)
{
    const char *at = command;
    while (*(at += strspn(at, BLANKS)) != '\0') {
        if (mf_starts_with(at, "\\\n")) { /* a continued line starts no word */
            at += 2;
            continue;
        }
        mf_buffer word = mf_buffer_create(ctx);
        at = read_word(&word, at);
        if (!at)
            return false;
        *MF_PUSH(ctx, words) = mf_buffer_text(&word);
    }
    return true;
}
