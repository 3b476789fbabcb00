#include "sheets.h"

#include <moeflow/sdk/report/outline.h>
#include <moeflow/sdk/report/workbook.h>
#include <string.h>
#include <strings.h>

#define MAX_DATA_ROWS (LXW_ROW_MAX - 1)

static bool is_name_taken(const sheet_list *sheets, const char *name)
{
    for (size_t i = 0; i < sheets->count; i++) {
        if (strcasecmp(sheets->items[i].name, name) == 0)
            return true;
    }
    return strcasecmp(name, "History") == 0; /* Excel keeps this one for itself */
}

static const char *acceptable_name(mf_context *ctx, const char *wanted, const char *ending)
{
    mf_buffer name = mf_buffer_create(ctx);
    const char *at = *wanted ? wanted : "sheet";
    for (size_t length = strlen(ending); *at && length < LXW_SHEETNAME_MAX; length++) {
        const size_t size_bytes = MF_MAX(mf_utf8_char_size(at, strlen(at)), 1);
        /* A comma or an exclamation mark would split the references of charts. */
        if ((unsigned char)*at < ' ' || size_bytes == 4 || strchr("[]:*?/\\',!", *at))
            mf_put_char(&name, '_');
        else
            mf_put_bytes(&name, at, size_bytes);
        at += size_bytes;
    }
    mf_put(&name, ending);
    return mf_buffer_text(&name);
}

static const char *unique_name(mf_context *ctx, const sheet_list *sheets, const char *wanted)
{
    const char *name = acceptable_name(ctx, wanted, "");
    for (size_t copy = 2; is_name_taken(sheets, name); copy++)
        name = acceptable_name(ctx, wanted, mf_format(ctx, "_%zu", copy));
    return name;
}

static void pick_columns(mf_context *ctx, sheet *self, const mf_table *table, const char *listed)
{
    const mf_texts items = mf_split(ctx, listed, ',');
    if (items.count == 0) {
        const mf_column_list all = mf_pick_columns(ctx, table, NULL, true);
        for (size_t i = 0; i < all.count; i++)
            *MF_PUSH(ctx, &self->columns) = (sheet_column){all.items[i]->decl.name, all.items[i]};
    }
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        const char *equals = strrchr(item, '=');
        const mf_column *cells = mf_column_find(table, equals ? equals + 1 : item);
        const char *heading = equals ? mf_copy_text(ctx, item, (size_t)(equals - item)) : item;
        if (cells)
            *MF_PUSH(ctx, &self->columns) = (sheet_column){heading, cells};
    }
}

static void add_sheet(mf_context *ctx, sheet_list *sheets, const mf_sheet *described)
{
    const mf_table *table = mf_table_find(ctx, described->table);
    if (!table)
        return;
    sheet added = {.declared_name = described->name,
                   .name = unique_name(ctx, sheets, described->name),
                   .rows = described->sort && *described->sort
                               ? mf_table_order(ctx, table, described->sort)
                               : mf_row_numbers(ctx, table->row_count),
                   .row_count = MF_MIN(table->row_count, MAX_DATA_ROWS)};
    pick_columns(ctx, &added, table, described->columns);
    if (added.row_count < table->row_count)
        mf_warn(ctx, "sheet %s holds the first %zu of %zu rows, which is all that a sheet can",
                added.name, added.row_count, table->row_count);
    *MF_PUSH(ctx, sheets) = added;
}

static void add_declared_sheets(mf_context *ctx, sheet_list *sheets)
{
    const mf_table *declared = mf_table_find(ctx, mf_sheets_table.name);
    if (!declared)
        return;
    const uint32_t *rows = mf_table_order(ctx, declared, "order");
    for (size_t i = 0; i < declared->row_count; i++)
        add_sheet(ctx, sheets,
                  &(mf_sheet){.name = mf_text(ctx, mf_strs(ctx, declared, "name")[rows[i]]),
                              .table = mf_text(ctx, mf_strs(ctx, declared, "table")[rows[i]]),
                              .columns = mf_text(ctx, mf_strs(ctx, declared, "columns")[rows[i]]),
                              .sort = mf_text(ctx, mf_strs(ctx, declared, "sort")[rows[i]])});
}

sheet_list read_sheets(mf_context *ctx, bool adds_results)
{
    sheet_list sheets = {0};
    add_declared_sheets(ctx, &sheets);
    if (sheets.count > 0 && !adds_results)
        return sheets;
    add_sheet(ctx, &sheets,
              &(mf_sheet){.name = MF_FINDINGS_TABLE,
                          .table = MF_FINDINGS_TABLE,
                          .columns = "severity,rule,title,impact_us,confidence,advice,subject"});
    const mf_table *table = NULL;
    for (size_t i = 0; (table = ctx->host->table_at(ctx, i)) != NULL; i++) {
        if (table->flags & MF_TABLE_RESULT)
            add_sheet(ctx, &sheets, &(mf_sheet){.name = table->name, .table = table->name});
    }
    return sheets;
}
