#include "subjects.h"

#include <string.h>

subject_test subject_test_for(mf_context *ctx, const mf_table *table,
                              const mf_finding_view *finding)
{
    subject_test test = {0};
    for (size_t i = 0; i < finding->subject.count; i++) {
        const mf_subject_part *part = &finding->subject.items[i];
        wanted_cell cell = {mf_column_find(table, part->key), mf_intern(ctx, part->value)};
        if (cell.column && (cell.column->decl.type == MF_STR ||
                            (cell.column->decl.type == MF_INT &&
                             mf_parse_int(part->value, strlen(part->value), &cell.key))))
            *MF_PUSH(ctx, &test) = cell;
    }
    return test;
}

bool is_about_subject(const subject_test *test, size_t row)
{
    for (size_t i = 0; i < test->count; i++) {
        if (mf_cell_key(test->items[i].column, row) != test->items[i].key)
            return false;
    }
    return true;
}
