/* The texts of a rule: "{column}" and "{column:format}" stand for cells of the query's row. */
#ifndef SQL_TEMPLATE_H
#define SQL_TEMPLATE_H

#include "session.h"

typedef struct template_piece {
    const char *text;   /* comes first */
    const char *column; /* NULL in the last piece */
    const char *format; /* "" for none */
} template_piece;

/* Without pieces when the rule lacks it. */
typedef struct text_template {
    const mf_node *node;
    MF_VECTOR(template_piece) pieces;
} text_template;

typedef enum template_use { FOR_READING, FOR_A_SHELL } template_use;

/* `node` is NULL, a text, or a map from languages to texts. */
mf_status template_read(mf_context *ctx, const mf_node *node, text_template *template);
/* Fails unless the session's statement has every column that the template names. */
mf_status template_check(const sql_session *session, const text_template *template);
/* With the session's current row; NULL for a template that the rule lacks. */
const char *template_fill(const sql_session *session, const text_template *template,
                          template_use use);

/* The column's number in the session's statement. Fails, placed at `where`, when it has none. */
mf_status find_answer_column(const sql_session *session, const mf_node *where, const char *name,
                             int *column);
/* A cell of the current row as it reads in a sentence. */
const char *cell_for_reading(const sql_session *session, int column, const char *format);

#endif
