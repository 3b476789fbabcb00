#include "words.h"

#include <moeflow/sdk/draft/encoding.h>
#include <sqlite3.h>
#include <string.h>

static bool is_name_byte(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '_' || byte == '$' || byte & 0x80;
}

static const char *skip_blanks_and_comments(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        if (mf_starts_with(at, "--")) {
            at += strcspn(at, "\n");
        } else if (mf_starts_with(at, "/*")) {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else if (mf_find_mark(at, strnlen(at, 3)).size_bytes == 3) {
            at += 3;
        } else {
            return at;
        }
    }
}

/* Returns the end of the token at `at`, and puts its text without the quotes. */
static const char *read_token(const char *at, mf_buffer *token)
{
    if (!strchr("'\"`[", *at)) {
        const bool is_name = is_name_byte(*at);
        do
            mf_put_char(token, *at++);
        while (is_name && is_name_byte(*at));
        return at;
    }
    const char quote = *at == '[' ? ']' : *at;
    for (at++; *at; at++) {
        if (*at == quote && *++at != quote)
            break;
        mf_put_char(token, *at);
    }
    return at;
}

/* After any other token a star multiplies, or is the one of count(*). */
static bool may_precede_a_wildcard(const char *token)
{
    static const char *const tokens[] = {"select", "distinct", "all", ",", "."};
    for (size_t i = 0; i < MF_COUNT_OF(tokens); i++) {
        if (sqlite3_stricmp(token, tokens[i]) == 0)
            return true;
    }
    return false;
}

static bool reads_every_column(const char *word)
{
    return sqlite3_stricmp(word, "natural") == 0 || sqlite3_strlike("%table_%info", word, 0) == 0;
}

size_t words_add(mf_context *ctx, sql_words *words, const char *sql)
{
    size_t statement_count = 0;
    bool is_in_statement = false;
    const char *previous = "";
    for (const char *at = sql; *(at = skip_blanks_and_comments(at)) != '\0';) {
        const char first = *at;
        mf_buffer token = mf_buffer_create(ctx);
        at = read_token(at, &token);
        const char *text = mf_buffer_text(&token);
        statement_count += !is_in_statement && first != ';';
        is_in_statement = first != ';';
        words->wants_every_column |= (first == '*' && may_precede_a_wildcard(previous)) ||
                                     (first != '\'' && reads_every_column(text));
        /* SQLite takes a string for a name where only a name can stand. */
        if (is_name_byte(first) || strchr("'\"`[", first))
            *MF_PUSH(ctx, &words->names) = text;
        previous = text;
    }
    return statement_count;
}

bool words_include(const sql_words *words, const char *name)
{
    for (size_t i = 0; i < words->names.count; i++) {
        if (sqlite3_stricmp(words->names.items[i], name) == 0)
            return true;
    }
    return false;
}
