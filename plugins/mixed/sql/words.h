/* What can be told of SQL text before the tables that it reads exist. */
#ifndef SQL_WORDS_H
#define SQL_WORDS_H

#include <moeflow/sdk/general/text.h>

typedef struct sql_words {
    mf_texts names;          /* keywords, identifiers and strings, unquoted */
    bool wants_every_column; /* SELECT *, a natural join, or the pragma table_info */
} sql_words;

/* Adds the words of `sql`, and returns how many statements it holds. */
size_t words_add(mf_context *ctx, sql_words *words, const char *sql);
/* Ignores case, as SQL does. */
bool words_include(const sql_words *words, const char *name);

#endif
