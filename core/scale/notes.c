#include "scale/notes.h"

#include <moeflow/sdk.h>
#include <stdlib.h>

enum { NAME, TEXT };

static const mf_table_decl notes_table = {
    .name = ".notes",
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", ""), MF_STR_COLUMN("text", "")),
};

void notes_add(mf_context *ctx, store *tables, const char *name, const char *text)
{
    if (!store_find(tables, notes_table.name))
        store_add(tables, table_create(&notes_table));
    MF_APPEND(ctx, store_find(tables, notes_table.name), mf_cell_text(name), mf_cell_text(text));
}

void notes_add_number(mf_context *ctx, store *tables, const char *name, uint64_t number)
{
    notes_add(ctx, tables, name, mf_format(ctx, "%llu", (unsigned long long)number));
}

mf_texts notes_all(mf_context *ctx, const store *tables, const char *name)
{
    mf_texts texts = {0};
    const mf_table *notes = store_find(tables, notes_table.name);
    const size_t row_count = table_has_columns(notes, &notes_table) ? notes->row_count : 0;
    for (size_t row = 0; row < row_count; row++) {
        if (mf_equal(mf_text(ctx, notes->columns[NAME].strs[row]), name))
            *MF_PUSH(ctx, &texts) = mf_text(ctx, notes->columns[TEXT].strs[row]);
    }
    return texts;
}

const char *notes_text(mf_context *ctx, const store *tables, const char *name)
{
    const mf_texts texts = notes_all(ctx, tables, name);
    return texts.count > 0 ? texts.items[0] : "";
}

uint64_t notes_number(mf_context *ctx, const store *tables, const char *name)
{
    return strtoull(notes_text(ctx, tables, name), NULL, 10);
}

void notes_remove(store *tables)
{
    table_destroy(store_take(tables, notes_table.name));
}
