#include "host/journal.h"

#include "host/string_pool.h"

enum { KIND, STEP, SOURCE, VALUE, TEXT, DETAIL };

static const mf_table_decl journal_table = {
    .name = JOURNAL_TABLE,
    .columns = MF_COLUMNS(MF_INT_COLUMN("kind", "", ""), MF_INT_COLUMN("step", "", ""),
                          MF_INT_COLUMN("source", "", ""), MF_INT_COLUMN("value", "", ""),
                          MF_STR_COLUMN("text", ""), MF_STR_COLUMN("detail", "")),
};

mf_table *journal_create(void)
{
    return table_create(&journal_table);
}

void journal_add(mf_table *journal, const journal_entry *entry)
{
    const size_t row = journal->row_count;
    table_resize(journal, row + 1);
    journal->columns[KIND].ints[row] = entry->kind;
    journal->columns[STEP].ints[row] = entry->step;
    journal->columns[SOURCE].ints[row] = entry->source;
    journal->columns[VALUE].ints[row] = entry->value;
    journal->columns[TEXT].strs[row] = string_intern(entry->text ? entry->text : "");
    journal->columns[DETAIL].strs[row] = string_intern(entry->detail);
}

journal_entry journal_at(const mf_table *journal, size_t row)
{
    const char *text = string_text(journal->columns[TEXT].strs[row]);
    return (journal_entry){.kind = (entry_kind)journal->columns[KIND].ints[row],
                           .step = journal->columns[STEP].ints[row],
                           .source = journal->columns[SOURCE].ints[row],
                           .value = journal->columns[VALUE].ints[row],
                           .text = text ? text : "",
                           .detail = string_text(journal->columns[DETAIL].strs[row])};
}

void journal_add_all(mf_table *journal, const mf_table *from)
{
    for (size_t row = 0; row < from->row_count; row++) {
        const journal_entry entry = journal_at(from, row);
        journal_add(journal, &entry);
    }
}

void journal_add_kind(mf_table *journal, const mf_table *from, entry_kind kind)
{
    for (size_t row = 0; row < from->row_count; row++) {
        const journal_entry entry = journal_at(from, row);
        if (entry.kind == kind)
            journal_add(journal, &entry);
    }
}

void journal_set_detail(mf_table *journal, size_t row, const char *detail)
{
    journal->columns[DETAIL].strs[row] = string_intern(detail);
}

bool journal_is_valid(const mf_table *table)
{
    return table_has_columns(table, &journal_table);
}

size_t journal_count(const mf_table *journal, entry_kind kind)
{
    size_t count = 0;
    for (size_t row = 0; row < journal->row_count; row++)
        count += journal->columns[KIND].ints[row] == kind;
    return count;
}
