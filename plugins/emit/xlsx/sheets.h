/* The sheets of a workbook, resolved against the tables of the run. */
#ifndef XLSX_SHEETS_H
#define XLSX_SHEETS_H

#include <moeflow/sdk.h>
#include <xlsxwriter.h>

typedef struct sheet_column {
    const char *heading;
    const mf_column *cells;
} sheet_column;

typedef struct sheet {
    const char *declared_name;
    const char *name; /* one that spreadsheets accept, and unique */
    MF_VECTOR(sheet_column) columns;
    const uint32_t *rows; /* of the table, in the order of the sheet */
    size_t row_count;
} sheet;

typedef MF_VECTOR(sheet) sheet_list;

/* The declared sheets. With `adds_results`, or when none is declared, one more for the findings and
 * for each result table. */
sheet_list read_sheets(mf_context *ctx, bool adds_results);

lxw_worksheet *write_sheet(mf_context *ctx, lxw_workbook *book, const sheet *self);
void draw_charts(mf_context *ctx, lxw_workbook *book, lxw_worksheet *page, const sheet *self);

#endif
