/* An input that fills tables from a YAML file, {table: [{column: value}]}, so that emitters can be
 * tested on any content, as they would meet it from a third party's plugin. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/story.h>
#include <string.h>

#define TABLE(table_name, table_flags, ...)                                                        \
    (&(const mf_table_decl){(table_name), "Canned rows.", (table_flags), MF_COLUMNS(__VA_ARGS__)})
#define TEXT(name) MF_STR_COLUMN((name), "Text.")
#define WHOLE(name) MF_INT_COLUMN((name), "", "A whole number.")
#define TIME(name) MF_US_COLUMN((name), "A time.")
/* clang-format off */
#define HIDDEN(name) {(name), MF_INT, 0, MF_COLUMN_HIDDEN, "", "For other components."}
/* clang-format on */
#define MEASURES                                                                                   \
    TEXT("name"), TEXT("group"), WHOLE("core"), TIME("time_us"),                                   \
        MF_REAL_COLUMN("ratio", "", "A ratio."), HIDDEN("secret")

static const mf_table_decl *const tables[] = {
    MF_REPORT_TABLES,
    MF_STORY_TABLES,
    &mf_time_ledger_table,
    &mf_cause_gains_table,
    &mf_time_path_table,
    &mf_finding_places_table,
    TABLE("measures", MF_TABLE_RESULT, MEASURES),
    TABLE("extra", MF_TABLE_RESULT, MEASURES),
    TABLE("working", MF_TABLE_CROSSES, MEASURES),
    TABLE("core_group_summary", MF_TABLE_RESULT, TEXT("core_group"), TIME("union_us")),
    TABLE("bottleneck_phase", MF_TABLE_CROSSES, TEXT("phase"), TIME("union_us")),
    TABLE("summary", MF_TABLE_CROSSES, WHOLE("num_instances"), TEXT("core_groups"),
          TIME("trace_start"), TIME("total_wall_us")),
    TABLE("highlights", MF_TABLE_CROSSES, TEXT("text")),
    NULL,
};

static int probe(mf_context *ctx, const char *path)
{
    (void)ctx;
    return mf_ends_with(path, ".canned") ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_cell read_cell(const mf_column_decl *column, const mf_node *row)
{
    const mf_node *node = mf_node_get(row, column->name);
    const char *text = node ? node->text : NULL;
    int64_t integer = MF_NULL_INT;
    double real = __builtin_nan("");
    if (column->type == MF_STR)
        return mf_cell_text(text);
    if (text && column->type == MF_REAL)
        mf_parse_real(text, strlen(text), &real);
    else if (text)
        mf_parse_decimal(text, strlen(text), (int)column->decimals, &integer);
    return column->type == MF_REAL ? mf_cell_real(real) : mf_cell_int(integer);
}

static mf_status run(mf_context *ctx)
{
    const mf_node *root = NULL;
    MF_TRY(ctx->host->yaml_load(ctx, ctx->source->path, &root));
    for (const mf_table_decl *const *decl = tables; *decl; decl++) {
        const mf_node *rows = mf_node_get(root, (*decl)->name);
        if (!rows)
            continue;
        mf_table *table = mf_table_create(ctx, *decl);
        mf_cell *cells = MF_NEW(ctx, mf_cell, table->column_count);
        for (size_t row = 0; row < rows->count; row++) {
            for (size_t i = 0; i < table->column_count; i++)
                cells[i] = read_cell(&table->columns[i].decl, &rows->items[row]);
            mf_table_append(ctx, table, cells, table->column_count);
        }
    }
    const mf_node *quote = mf_node_get(root, "quote");
    if (quote) {
        mf_report_title(ctx, "Quoting report");
        mf_report_quote(ctx, &(mf_quote){"Kernel Source", "k.h:7", quote->text});
    }
    return MF_OK;
}

static const mf_component canned = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "canned",
    .help = "Reads table rows from YAML.",
    .produces = tables,
    .probe = probe,
    .run = run,
};

MF_PLUGIN("1.0", &canned)
