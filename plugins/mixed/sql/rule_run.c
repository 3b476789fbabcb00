#include "rule.h"
#include "words.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <string.h>

typedef MF_VECTOR(mf_finding) finding_list;

/* A fault shows on every input, and not only on those where the rule fires. */
static mf_status check_columns(const sql_session *session, const rule *self)
{
    const text_template *const texts[] = {&self->severity, &self->confidence, &self->title,
                                          &self->advice,   &self->location,   &self->next_command};
    int column = 0;
    for (size_t i = 0; i < MF_COUNT_OF(texts); i++)
        MF_TRY(template_check(session, texts[i]));
    for (size_t i = 0; i < self->evidence.count; i++)
        MF_TRY(template_check(session, &self->evidence.items[i]));
    for (size_t i = 0; i < mf_node_count(self->subject); i++) {
        const mf_node *name = mf_node_item(self->subject, i);
        MF_TRY(find_answer_column(session, name, name->text, &column));
    }
    return self->impact ? find_answer_column(session, self->impact, self->impact->text, &column)
                        : MF_OK;
}

static const char *evidence_table(const sql_session *session, const rule *self)
{
    if (self->evidence_table)
        return self->evidence_table;
    sql_words words = {0};
    words_add(session->ctx, &words, self->query->text);
    for (size_t i = 1; i < words.names.count; i++) {
        const sql_table *table = schema_find(session->schema, words.names.items[i]);
        if (table && sqlite3_stricmp(words.names.items[i - 1], "from") == 0)
            return table->name;
    }
    return "";
}

static void add_subject(const sql_session *session, const mf_node *name, mf_finding *finding)
{
    int column = 0;
    find_answer_column(session, name, name->text, &column);
    const int type = sqlite3_column_type(session->statement, column);
    if (type == SQLITE_INTEGER) {
        mf_finding_subject_int(finding, name->text,
                               sqlite3_column_int64(session->statement, column));
    } else if (type == SQLITE_FLOAT &&
               isfinite(sqlite3_column_double(session->statement, column))) {
        mf_put_list_item(&finding->subject, "");
        mf_put_json_string(&finding->subject, name->text);
        mf_put(&finding->subject, ": ");
        session_put_cell(session, column, &finding->subject);
    } else {
        mf_finding_subject_text(finding, name->text,
                                type == SQLITE_NULL ? NULL : cell_for_reading(session, column, ""));
    }
}

static mf_status read_impact(const sql_session *session, const rule *self, int64_t *impact_ns)
{
    int column = 0;
    if (!self->impact)
        return MF_OK;
    MF_TRY(find_answer_column(session, self->impact, self->impact->text, &column));
    mf_buffer text = mf_buffer_create(session->ctx);
    session_put_cell(session, column, &text);
    if (text.size_bytes == 0 ||
        (mf_parse_decimal(mf_buffer_text(&text), text.size_bytes, 3, impact_ns) && *impact_ns >= 0))
        return MF_OK;
    mf_hint(session->ctx, "give microseconds from 0, or NULL when the cost is unknown");
    return mf_bad_config(session->ctx, self->impact, "\"%s\" is no impact", mf_buffer_text(&text));
}

/* The evidence of a rule that words none. */
static const char *row_as_text(const sql_session *session)
{
    mf_buffer text = mf_buffer_create(session->ctx);
    for (int i = 0; i < sqlite3_column_count(session->statement); i++) {
        mf_put_list_item(&text, sqlite3_column_name(session->statement, i));
        mf_putf(&text, " = %s", cell_for_reading(session, i, ""));
    }
    return mf_buffer_text(&text);
}

static mf_status make_finding(const sql_session *session, const rule *self, const char *table,
                              mf_finding *finding)
{
    mf_context *ctx = session->ctx;
    const char *confidence = template_fill(session, &self->confidence, FOR_READING);
    *finding = mf_finding_create(ctx, self->id, MF_INFO);
    MF_TRY(read_level(ctx, &self->severity, template_fill(session, &self->severity, FOR_READING),
                      MF_INFO, &finding->severity));
    MF_TRY(read_level(ctx, &self->confidence, confidence ? confidence : "medium", MF_LOW,
                      &finding->confidence));
    MF_TRY(read_impact(session, self, &finding->impact_ns));
    finding->title = template_fill(session, &self->title, FOR_READING);
    finding->advice = template_fill(session, &self->advice, FOR_READING);
    finding->location = template_fill(session, &self->location, FOR_READING);
    finding->next_command = template_fill(session, &self->next_command, FOR_A_SHELL);
    for (size_t i = 0; i < mf_node_count(self->subject); i++)
        add_subject(session, mf_node_item(self->subject, i), finding);
    for (size_t i = 0; i < self->evidence.count; i++)
        mf_finding_evidence(finding, table,
                            template_fill(session, &self->evidence.items[i], FOR_READING));
    if (self->evidence.count == 0)
        mf_finding_evidence(finding, table, row_as_text(session));
    return MF_OK;
}

static mf_status collect_findings(sql_session *session, const rule *self, finding_list *findings)
{
    mf_context *ctx = session->ctx;
    MF_TRY(session_start(session, self->query->text));
    MF_TRY(check_columns(session, self));
    const char *table = evidence_table(session, self);
    long long row_count = 0;
    for (bool has_row = true; has_row; row_count += has_row) {
        MF_TRY(session_next_row(session, &has_row));
        if (has_row && row_count < self->max_findings)
            MF_TRY(make_finding(session, self, table, MF_PUSH(ctx, findings)));
    }
    if (row_count > self->max_findings)
        mf_warn(ctx,
                "%s:%u: rule \"%s\" matches %lld rows, and the first %lld become findings; raise "
                "its max_findings for more",
                self->node->file, self->node->line, self->id, row_count,
                (long long)self->max_findings);
    return MF_OK;
}

/* The findings are added afterwards, since the query may be reading their table. */
mf_status rule_run(sql_session *session, const rule *self)
{
    finding_list findings = {0};
    MF_TRY(rule_fail(session->ctx, self, self->query, collect_findings(session, self, &findings)));
    for (size_t i = 0; i < findings.count; i++)
        mf_finding_add(session->ctx, &findings.items[i]);
    return MF_OK;
}
