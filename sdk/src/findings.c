#include <moeflow/sdk/general/findings.h>
#include <moeflow/sdk/general/tables.h>

const mf_table_decl mf_findings_table = {
    .name = MF_FINDINGS_TABLE,
    .help = "What the analyzers found, most severe first and then by impact.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("rule", "The rule's id."),
        MF_STR_COLUMN("severity", "high, medium, low or info."),
        MF_STR_COLUMN("subject", "What the finding is about, as a JSON object."),
        MF_US_COLUMN("impact_us", "A bound on the wall time that removing the cause could save."),
        MF_STR_COLUMN("confidence", "high, medium or low."),
        MF_STR_COLUMN("title", "The finding in one line."),
        MF_STR_COLUMN("evidence", "A JSON array of objects with a table and a text."),
        MF_STR_COLUMN("location", "The file and line in the user's source, where known."),
        MF_STR_COLUMN("advice", "What to try."),
        MF_STR_COLUMN("next_command", "A command that looks deeper."),
        MF_STR_COLUMN("symptom", "What it observes, when another finding may explain that."),
        MF_STR_COLUMN("explains", "The symptoms that it would explain, separated by commas."),
        MF_STR_COLUMN("caused_by", "The title of the finding that explains its symptom.")),
};

static const char *const level_names[] = {"info", "low", "medium", "high"};

const char *mf_level_name(mf_level level)
{
    return level_names[level];
}

bool mf_parse_level(const char *name, mf_level *level)
{
    for (size_t i = 0; i < MF_COUNT_OF(level_names); i++) {
        if (mf_equal(name, level_names[i])) {
            *level = (mf_level)i;
            return true;
        }
    }
    return false;
}

mf_finding mf_finding_create(mf_context *ctx, const char *rule, mf_level severity)
{
    return (mf_finding){.rule = rule,
                        .severity = severity,
                        .confidence = MF_HIGH,
                        .impact_ns = MF_NULL_INT,
                        .subject = mf_buffer_create(ctx),
                        .evidence = mf_buffer_create(ctx)};
}

static void put_key(mf_buffer *members, const char *key)
{
    mf_put_list_item(members, "");
    mf_put_json_string(members, key);
    mf_put(members, ": ");
}

void mf_finding_subject_int(mf_finding *finding, const char *key, int64_t value)
{
    put_key(&finding->subject, key);
    if (value == MF_NULL_INT)
        mf_put(&finding->subject, "null");
    else
        mf_put_int(&finding->subject, value);
}

void mf_finding_subject_text(mf_finding *finding, const char *key, const char *value)
{
    put_key(&finding->subject, key);
    mf_put_json_string(&finding->subject, value);
}

void mf_finding_subject_ints(mf_finding *finding, const char *key, const int64_t *values,
                             size_t count)
{
    put_key(&finding->subject, key);
    mf_put_char(&finding->subject, '[');
    for (size_t i = 0; i < count; i++) {
        mf_put(&finding->subject, i > 0 ? ", " : "");
        mf_put_int(&finding->subject, values[i]);
    }
    mf_put_char(&finding->subject, ']');
}

void mf_finding_evidence(mf_finding *finding, const char *table, const char *text)
{
    mf_put_list_item(&finding->evidence, "{\"table\": ");
    mf_put_json_string(&finding->evidence, table);
    mf_put(&finding->evidence, ", \"text\": ");
    mf_put_json_string(&finding->evidence, text);
    mf_put_char(&finding->evidence, '}');
}

void mf_finding_add(mf_context *ctx, mf_finding *finding)
{
    const char *subject = mf_format(ctx, "{%s}", mf_buffer_text(&finding->subject));
    const char *evidence = mf_format(ctx, "[%s]", mf_buffer_text(&finding->evidence));
    MF_APPEND(ctx, mf_table_create(ctx, &mf_findings_table), mf_cell_text(finding->rule),
              mf_cell_text(mf_level_name(finding->severity)), mf_cell_text(subject),
              mf_cell_int(finding->impact_ns), mf_cell_text(mf_level_name(finding->confidence)),
              mf_cell_text(finding->title), mf_cell_text(evidence), mf_cell_text(finding->location),
              mf_cell_text(finding->advice), mf_cell_text(finding->next_command),
              mf_cell_text(finding->symptom), mf_cell_text(finding->explains));
    mf_buffer_close(&finding->subject);
    mf_buffer_close(&finding->evidence);
}

void mf_put_finding_json(mf_buffer *buffer, const mf_table *findings, size_t row)
{
    const char *separator = "{";
    for (const mf_column_decl *decl = mf_findings_table.columns; decl->name; decl++) {
        const mf_column *column = mf_column_find(findings, decl->name);
        mf_putf(buffer, "%s\"%s\": ", separator, decl->name);
        separator = ", ";
        if (!column || mf_cell_is_null(column, row))
            mf_put(buffer, "null");
        else if (column->strs && !mf_list_contains("subject,evidence", decl->name))
            mf_put_json_string(buffer, mf_text(buffer->ctx, column->strs[row]));
        else
            mf_put_cell(buffer, column, row);
    }
    mf_put_char(buffer, '}');
}
