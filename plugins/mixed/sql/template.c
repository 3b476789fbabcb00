#include "template.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/report/display.h>
#include <string.h>

#define FORMATS "percent,us,ns,.0f,.1f,.2f,.3f,.4f,.5f,.6f"

static mf_status read_placeholder(mf_context *ctx, const mf_node *node, const char **at,
                                  template_piece *piece)
{
    const char *start = *at + 1;
    const size_t size_bytes = strcspn(start, "{}");
    if (**at == '}' || start[size_bytes] != '}' || size_bytes == 0) {
        mf_hint(ctx, "write {column} for a cell, and {{ or }} for a brace");
        return mf_bad_config(ctx, node, "a brace of the text encloses no column name");
    }
    char *column = mf_copy_text(ctx, start, size_bytes);
    char *colon = strrchr(column, ':');
    piece->column = column;
    piece->format = colon ? colon + 1 : "";
    *at = start + size_bytes + 1;
    if (!colon)
        return MF_OK;
    *colon = '\0';
    if (mf_list_contains(FORMATS, piece->format))
        return MF_OK;
    return mf_unknown_name(ctx, node, "format", piece->format, FORMATS);
}

static mf_status read_text(mf_context *ctx, const mf_node *node, text_template *template)
{
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_SCALAR));
    *template = (text_template){.node = node};
    mf_buffer text = mf_buffer_create(ctx);
    /* A YAML block ends in a line break, which is no part of the sentence. */
    const char *end = node->text + strlen(node->text) - mf_ends_with(node->text, "\n");
    for (const char *at = node->text; at < end;) {
        const bool is_brace = *at == '{' || *at == '}';
        if (!is_brace || at[1] == at[0]) {
            mf_put_char(&text, *at);
            at += 1 + is_brace;
            continue;
        }
        template_piece *piece = MF_PUSH(ctx, &template->pieces);
        piece->text = mf_buffer_text(&text);
        text = mf_buffer_create(ctx);
        MF_TRY(read_placeholder(ctx, node, &at, piece));
    }
    MF_PUSH(ctx, &template->pieces)->text = mf_buffer_text(&text);
    return MF_OK;
}

mf_status template_read(mf_context *ctx, const mf_node *node, text_template *template)
{
    *template = (text_template){0};
    if (!node || node->kind != MF_NODE_MAP)
        return node ? read_text(ctx, node, template) : MF_OK;
    if (node->count == 0 || node->items[0].kind == MF_NODE_NULL) {
        mf_hint(ctx, "put quotes around a text that starts with {");
        return mf_bad_config(ctx, node, "expected a text");
    }
    MF_TRY(mf_node_check_keys(ctx, node, "en,zh"));
    for (size_t i = 0; i < node->count; i++) {
        text_template translation;
        MF_TRY(read_text(ctx, &node->items[i], &translation));
        if (i == 0 || mf_equal(node->items[i].key, ctx->language))
            *template = translation;
    }
    return MF_OK;
}

static int column_number(const sql_session *session, const char *name)
{
    for (int i = 0; i < sqlite3_column_count(session->statement); i++) {
        if (sqlite3_stricmp(sqlite3_column_name(session->statement, i), name) == 0)
            return i;
    }
    return -1;
}

mf_status find_answer_column(const sql_session *session, const mf_node *where, const char *name,
                             int *column)
{
    *column = column_number(session, name);
    if (*column >= 0)
        return MF_OK;
    mf_buffer names = mf_buffer_create(session->ctx);
    for (int i = 0; i < sqlite3_column_count(session->statement); i++)
        mf_put_list_item(&names, sqlite3_column_name(session->statement, i));
    mf_hint(session->ctx, "the query gives: %s; AS names a column", mf_buffer_text(&names));
    return mf_bad_config(session->ctx, where, "the query gives no column \"%s\"", name);
}

mf_status template_check(const sql_session *session, const text_template *template)
{
    int column = 0;
    for (size_t i = 0; i + 1 < template->pieces.count; i++)
        MF_TRY(
            find_answer_column(session, template->node, template->pieces.items[i].column, &column));
    return MF_OK;
}

static const char *exact_cell(const sql_session *session, int column)
{
    mf_buffer text = mf_buffer_create(session->ctx);
    session_put_cell(session, column, &text);
    return mf_buffer_text(&text);
}

const char *cell_for_reading(const sql_session *session, int column, const char *format)
{
    mf_context *ctx = session->ctx;
    const int type = sqlite3_column_type(session->statement, column);
    if (type == SQLITE_NULL)
        return mf_tr(ctx, "unknown");
    const char *exact = exact_cell(session, column);
    const double value = sqlite3_column_double(session->statement, column);
    int64_t duration_ns = 0;
    if ((type != SQLITE_INTEGER && type != SQLITE_FLOAT) || !isfinite(value))
        return exact;
    if (mf_equal(format, "percent"))
        return mf_format(ctx, "%.1f%%", 100 * value);
    if (format[0] == '.')
        return mf_format(ctx, "%.*f", format[1] - '0', value);
    if (format[0] && mf_parse_decimal(exact, strlen(exact), format[0] == 'u' ? 3 : 0, &duration_ns))
        return mf_duration_text(ctx, duration_ns);
    return type == SQLITE_FLOAT ? mf_display_number(ctx, value) : exact;
}

const char *template_fill(const sql_session *session, const text_template *template,
                          template_use use)
{
    mf_buffer text = mf_buffer_create(session->ctx);
    for (size_t i = 0; i < template->pieces.count; i++) {
        const template_piece *piece = &template->pieces.items[i];
        mf_put(&text, piece->text);
        if (!piece->column)
            return mf_buffer_text(&text);
        const int column = column_number(session, piece->column);
        if (use == FOR_A_SHELL)
            mf_put_shell_word(&text, exact_cell(session, column));
        else
            mf_put(&text, cell_for_reading(session, column, piece->format));
    }
    return NULL;
}
