/* What a workbook holds, as data. Analyzers describe sheets and their charts; the xlsx emitter
 * writes them and knows no analyzer. */
#ifndef MOEFLOW_SDK_WORKBOOK_H
#define MOEFLOW_SDK_WORKBOOK_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_sheets_table;
extern const mf_table_decl mf_sheet_charts_table;
/* Made in `prepare` by an emitter of workbooks. */
extern const mf_table_decl mf_workbook_wanted_table;

/* For the `produces` of a component that describes sheets. */
#define MF_WORKBOOK_TABLES &mf_sheets_table, &mf_sheet_charts_table

/* A heading row, then a row per row of the table. A sheet whose table is absent is left out. */
typedef struct mf_sheet {
    int order;
    const char *name;  /* not translated, since scripts look for it; up to 31 characters */
    const char *table; /* a result or crossing table */
    /* Comma-separated, each `column` or `heading=column`; NULL for all. */
    const char *columns;
    const char *sort; /* keys as for `mf_table_order`; NULL keeps the table's order */
} mf_sheet;

/* A bar chart beside the cells that it draws. Its columns are among those of the sheet, and go by
 * their names in the table. A chart with no value but 0 is left out. */
typedef struct mf_sheet_chart {
    const char *sheet; /* its name */
    const char *title; /* plain English, which is translated; or from `mf_tr` */
    const char *label;
    const char *value;
    int max_labels; /* draws so many of the largest values; 0 draws the rows in their order */
    /* Optional: draws only the rows whose cell in `where` reads `equals`. */
    const char *where, *equals;
} mf_sheet_chart;

/* False when the run writes no workbook, so that tables meant for it alone can be left out. */
bool mf_workbook_is_wanted(mf_context *ctx);
void mf_workbook_sheet(mf_context *ctx, const mf_sheet *sheet);
void mf_workbook_chart(mf_context *ctx, const mf_sheet_chart *chart);

MF_END_DECLS

#endif
