/* findings.json, and the Python analyzer's summary.json and diagnosis.json. */
#include <json-c/json.h>
#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/report/finding_views.h>

#define JSON_STYLE                                                                                 \
    (JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

/* In json-c, a NULL object is the JSON null. */
static json_object *text_value(const char *text)
{
    return text ? json_object_new_string(text) : NULL;
}

static json_object *decimal_value(int64_t value, unsigned decimals)
{
    if (value == MF_NULL_INT)
        return NULL;
    char exact[MF_NUMBER_BYTES + 1];
    *mf_write_decimal(exact, value, decimals) = '\0';
    return json_object_new_double_s(0, exact);
}

static json_object *cell_value(mf_context *ctx, const mf_column *column, size_t row)
{
    if (!column || mf_cell_is_null(column, row))
        return NULL;
    if (column->decl.type == MF_STR)
        return text_value(mf_text(ctx, column->strs[row]));
    if (column->decl.type == MF_INT)
        return decimal_value(column->ints[row], column->decl.decimals);
    if (!isfinite(column->reals[row]))
        return NULL;
    char shortest[MF_NUMBER_BYTES + 1];
    *mf_write_real(shortest, column->reals[row]) = '\0';
    return json_object_new_double_s(column->reals[row], shortest);
}

/* Null when there is no such row. */
static json_object *row_object(mf_context *ctx, const mf_table *table, size_t row)
{
    if (!table || row >= table->row_count)
        return NULL;
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < table->column_count; i++) {
        const mf_column *column = &table->columns[i];
        if (!(column->decl.flags & MF_COLUMN_HIDDEN))
            json_object_object_add(object, column->decl.name, cell_value(ctx, column, row));
    }
    return object;
}

static json_object *row_list(mf_context *ctx, const char *table_name)
{
    const mf_table *table = mf_table_find(ctx, table_name);
    json_object *list = json_object_new_array();
    for (size_t row = 0; table && row < table->row_count; row++)
        json_object_array_add(list, row_object(ctx, table, row));
    return list;
}

static json_object *evidence_list(const mf_finding_view *finding)
{
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < finding->evidence.count; i++) {
        json_object *item = json_object_new_object();
        json_object_object_add(item, "table", text_value(finding->evidence.items[i].table));
        json_object_object_add(item, "text", text_value(finding->evidence.items[i].text));
        json_object_array_add(list, item);
    }
    return list;
}

static json_object *finding_list(mf_context *ctx, const mf_finding_views *findings)
{
    static const char *const relations[] = {"symptom", "explains", "caused_by"};
    const mf_table *table = mf_table_find(ctx, MF_FINDINGS_TABLE);
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < findings->count; i++) {
        const mf_finding_view *finding = &findings->items[i];
        json_object *item = json_object_new_object();
        json_object_object_add(item, "rule", text_value(finding->rule));
        json_object_object_add(item, "severity", text_value(mf_level_name(finding->severity)));
        json_object_object_add(item, "subject", json_tokener_parse(finding->subject_json));
        json_object_object_add(item, "impact_us", decimal_value(finding->impact_ns, 3));
        json_object_object_add(item, "confidence", text_value(finding->confidence));
        json_object_object_add(item, "title", text_value(finding->title));
        json_object_object_add(item, "evidence", evidence_list(finding));
        json_object_object_add(item, "location", text_value(finding->location));
        json_object_object_add(item, "advice", text_value(finding->advice));
        json_object_object_add(item, "next_command", text_value(finding->next_command));
        for (size_t j = 0; j < MF_COUNT_OF(relations); j++) {
            const mf_str *cells = mf_find_strs(table, relations[j]);
            json_object_object_add(item, relations[j],
                                   cells && cells[i] ? text_value(mf_text(ctx, cells[i])) : NULL);
        }
        json_object_array_add(list, item);
    }
    return list;
}

/* In the Python analyzer's shape, whose four texts are never null. */
static json_object *diagnosis_finding(mf_context *ctx, const mf_finding_view *finding)
{
    mf_buffer detail = mf_buffer_create(ctx);
    for (size_t i = 0; i < finding->evidence.count; i++)
        mf_putf(&detail, "%s%s", i > 0 ? " " : "", finding->evidence.items[i].text);
    json_object *item = json_object_new_object();
    json_object_object_add(item, "severity", text_value(mf_level_name(finding->severity)));
    json_object_object_add(item, "title", text_value(finding->title));
    json_object_object_add(item, "detail", text_value(mf_buffer_text(&detail)));
    json_object_object_add(item, "recommendation",
                           text_value(finding->advice ? finding->advice : ""));
    json_object_object_add(item, "rule", text_value(finding->rule));
    json_object_object_add(item, "subject", json_tokener_parse(finding->subject_json));
    mf_buffer_close(&detail);
    return item;
}

static json_object *diagnosis_object(mf_context *ctx, const mf_table *summary,
                                     const mf_finding_views *findings)
{
    static const char *const single_rows[] = {"bottleneck_phase", "bottleneck_category"};
    json_object *diagnosis = json_object_new_object();
    json_object_object_add(diagnosis, "headline", text_value(mf_headline(ctx, findings)));
    json_object_object_add(diagnosis, "total_wall_us",
                           cell_value(ctx, mf_column_find(summary, "total_wall_us"), 0));
    for (size_t i = 0; i < MF_COUNT_OF(single_rows); i++)
        json_object_object_add(diagnosis, single_rows[i],
                               row_object(ctx, mf_table_find(ctx, single_rows[i]), 0));
    json_object_object_add(diagnosis, "core_groups", row_list(ctx, "core_group_summary"));
    json_object_object_add(diagnosis, "wait_by_core_group", row_list(ctx, "wait_by_core_group"));
    json_object *list = json_object_new_array();
    for (size_t i = 0; i < findings->count; i++)
        json_object_array_add(list, diagnosis_finding(ctx, &findings->items[i]));
    json_object_object_add(diagnosis, "findings", list);
    return diagnosis;
}

static json_object *summary_object(mf_context *ctx, const mf_table *summary)
{
    json_object *object = row_object(ctx, summary, 0);
    const mf_str *core_groups = mf_find_strs(summary, "core_groups");
    if (core_groups) {
        const mf_texts names = mf_split(ctx, mf_text(ctx, core_groups[0]), ',');
        json_object *list = json_object_new_array();
        for (size_t i = 0; i < names.count; i++)
            json_object_array_add(list, text_value(names.items[i]));
        json_object_object_add(object, "core_groups", list);
    }
    return object;
}

/* Releases `value`. */
static mf_status write_json(mf_context *ctx, const char *name, json_object *value)
{
    const char *text = json_object_to_json_string_ext(value, JSON_STYLE);
    if (!text)
        mf_panic(ctx, "out of memory");
    mf_buffer out = mf_buffer_open(ctx, name, 0);
    mf_put(&out, text);
    json_object_put(value);
    return mf_buffer_close(&out);
}

static mf_status run(mf_context *ctx)
{
    const mf_finding_views findings = mf_read_findings(ctx);
    MF_TRY(write_json(ctx, "findings.json", finding_list(ctx, &findings)));
    const mf_table *summary = mf_table_find(ctx, "summary");
    if (!summary || summary->row_count == 0)
        return MF_OK;
    MF_TRY(write_json(ctx, "summary.json", summary_object(ctx, summary)));
    return write_json(ctx, "diagnosis.json", diagnosis_object(ctx, summary, &findings));
}

static const mf_component json = {
    .struct_size = sizeof(mf_component),
    .kind = MF_EMITTER,
    .stage = MF_STAGE_CROSS,
    .name = "json",
    .help = "Writes findings.json and, for a trace with phases, summary.json and diagnosis.json.",
    .needs = MF_NEEDS({"*"}),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &json)
