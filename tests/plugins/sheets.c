/* An analyzer that declares the sheets and charts given in its options, as a third party's would.
 */
#include <moeflow/sdk.h>
#include <moeflow/sdk/report/workbook.h>

static mf_status run(mf_context *ctx)
{
    const mf_node *sheets = mf_option_node(ctx, "sheets");
    for (size_t i = 0; i < mf_node_count(sheets); i++) {
        const mf_node *sheet = mf_node_item(sheets, i);
        mf_workbook_sheet(ctx, &(mf_sheet){(int)i, mf_node_text(sheet, "name", NULL),
                                           mf_node_text(sheet, "table", "measures"),
                                           mf_node_text(sheet, "columns", NULL),
                                           mf_node_text(sheet, "sort", NULL)});
    }
    const mf_node *charts = mf_option_node(ctx, "charts");
    for (size_t i = 0; i < mf_node_count(charts); i++) {
        const mf_node *chart = mf_node_item(charts, i);
        int64_t max_labels = 0;
        MF_TRY(mf_node_int(ctx, mf_node_get(chart, "max_labels"), &max_labels));
        mf_workbook_chart(ctx,
                          &(mf_sheet_chart){"s", mf_node_text(chart, "title", NULL), "name",
                                            mf_node_text(chart, "value", "time_us"),
                                            (int)max_labels, mf_node_text(chart, "where", NULL),
                                            mf_node_text(chart, "equals", NULL)});
    }
    return MF_OK;
}

static const mf_component sheets = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "sheets",
    .help = "Declares sheets and charts.",
    .options = MF_OPTIONS({"sheets", MF_OPTION_YAML, NULL, "The sheets."},
                          {"charts", MF_OPTION_YAML, NULL, "The charts of the sheet named s."}),
    .produces = MF_PRODUCES(MF_WORKBOOK_TABLES),
    .run = run,
};

MF_PLUGIN("1.0", &sheets)
