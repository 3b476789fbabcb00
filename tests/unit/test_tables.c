#include "support.h"
#include <math.h>
#include <moeflow/sdk/draft/runs.h>

static const mf_table_decl phases = {"phases", "For the test.", 0,
                                     MF_COLUMNS(MF_STR_COLUMN("name", "Name."),
                                                MF_US_COLUMN("total_us", "Time."),
                                                MF_REAL_COLUMN("share", "", "Share."))};
static const mf_table_decl extract = {"extract", "For the test.", 0,
                                      MF_COLUMNS(MF_US_COLUMN("total_us", "Time."),
                                                 MF_INT_COLUMN("rank", "", "Rank."),
                                                 MF_STR_COLUMN("name", "Name."))};

static mf_table *sample_table(void)
{
    mf_context *ctx = test_context();
    mf_table *table = mf_table_create(ctx, &phases);
    MF_APPEND(ctx, table, mf_cell_text("wait"), mf_cell_int(1500), mf_cell_real(0.25));
    MF_APPEND(ctx, table, mf_cell_text("copy"));
    MF_APPEND(ctx, table, mf_cell_text(NULL), mf_cell_int(7000), mf_cell_real(1));
    MF_APPEND(ctx, table, mf_cell_text("load"), mf_cell_int(1500), mf_cell_real(0.5));
    return table;
}

/* Cells end in a comma and rows in a semicolon. */
static const char *shown(const mf_table *table)
{
    mf_buffer text = mf_buffer_create(test_context());
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            mf_put_cell(&text, &table->columns[column], row);
            mf_put_char(&text, column + 1 < table->column_count ? ',' : ';');
        }
    }
    return mf_buffer_text(&text);
}

START_TEST(cells_that_are_not_given_are_null)
{
    const mf_table *table = sample_table();
    ck_assert_str_eq(shown(table), "wait,1.5,0.25;copy,,;,7.0,1.0;load,1.5,0.5;");
    const mf_column *total = mf_column_find(table, "total_us");
    ck_assert_double_eq(mf_cell_number(total, 0), 1.5);
    ck_assert(mf_cell_is_null(total, 1) && isnan(mf_cell_number(total, 1)));
}
END_TEST

START_TEST(columns_are_found_by_name_and_type)
{
    const mf_table *table = sample_table();
    ck_assert_int_eq(mf_ints(test_context(), table, "total_us")[2], 7000);
    ck_assert_ptr_null(mf_find_ints(table, "share"));
    ck_assert_ptr_null(mf_find_strs(table, "absent"));
    ck_assert_ptr_null(mf_column_find(NULL, "name"));
}
END_TEST

START_TEST(sorts_are_stable_with_nulls_last)
{
    mf_table *table = sample_table();
    mf_table_sort(test_context(), table, "-total_us");
    ck_assert_str_eq(shown(table), ",7.0,1.0;wait,1.5,0.25;load,1.5,0.5;copy,,;");
    mf_table_sort(test_context(), table, "total_us,-share");
    ck_assert_str_eq(shown(table), "load,1.5,0.5;wait,1.5,0.25;,7.0,1.0;copy,,;");
    mf_table_sort(test_context(), table, "name");
    ck_assert_str_eq(shown(table), "copy,,;load,1.5,0.5;wait,1.5,0.25;,7.0,1.0;");
}
END_TEST

START_TEST(a_selection_may_repeat_and_drop_rows)
{
    mf_table *table = sample_table();
    mf_table_select(test_context(), table, (const uint32_t[]){1, 1, 1, 3, 1}, 5);
    ck_assert_str_eq(shown(table), "copy,,;copy,,;copy,,;load,1.5,0.5;copy,,;");
    mf_table_select(test_context(), table, (const uint32_t[]){3}, 1);
    mf_table_resize(test_context(), table, 4);
    ck_assert_str_eq(shown(table), "load,1.5,0.5;,,;,,;,,;");
}
END_TEST

START_TEST(copies_match_columns_by_name)
{
    mf_table *copy = mf_table_create(test_context(), &extract);
    mf_table_copy_rows(test_context(), copy, sample_table(), (const uint32_t[]){3, 1}, 2);
    ck_assert_str_eq(shown(copy), "1.5,,load;,,copy;");
}
END_TEST

START_TEST(growth_keeps_the_cells)
{
    enum { ROWS = 50000 };
    mf_context *ctx = test_context();
    mf_table *table = mf_table_create(ctx, &extract);
    for (int64_t row = 0; row < ROWS; row++)
        MF_APPEND(ctx, table, mf_cell_int(row));
    const size_t added = mf_table_add_column(ctx, table, &phases.columns[2]);
    const int64_t *totals = mf_ints(ctx, table, "total_us");
    size_t intact_count = 0;
    for (size_t row = 0; row < table->row_count; row++)
        intact_count += totals[row] == (int64_t)row && mf_cell_is_null(&table->columns[added], row);
    ck_assert_uint_eq(intact_count, ROWS);
}
END_TEST

/* Long enough for their pages to be shared. */
enum { LONG_ROWS = 400001, RUN_START = 1001, RUN_END = 390001, WRITTEN_ROW = 200000 };

START_TEST(cells_of_a_long_run_are_written_one_by_one_and_survive_growth)
{
    mf_context *ctx = test_context();
    mf_table *table = mf_table_create(ctx, &extract);
    mf_table_resize(ctx, table, LONG_ROWS);
    mf_table_add_column(ctx, table, &(mf_column_decl)MF_REAL_COLUMN("share", "", "Share."));
    const mf_str name = mf_intern(ctx, "wait");
    mf_fill_rows(ctx, &table->columns[1], RUN_START, RUN_END, 7);
    mf_fill_rows(ctx, &table->columns[2], RUN_START, RUN_END, name);
    table->columns[1].ints[WRITTEN_ROW] = 8;
    table->columns[3].reals[WRITTEN_ROW] = 1;
    mf_table_resize(ctx, table, (size_t)3 * LONG_ROWS);
    size_t wrong_count = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        const bool is_in_run = row >= RUN_START && row < RUN_END;
        const int64_t rank = row == WRITTEN_ROW ? 8 : is_in_run ? 7 : MF_NULL_INT;
        wrong_count += table->columns[1].ints[row] != rank ||
                       table->columns[2].strs[row] != (is_in_run ? name : MF_NULL_STR) ||
                       mf_cell_is_null(&table->columns[3], row) != (row != WRITTEN_ROW);
    }
    ck_assert_uint_eq(wrong_count, 0);
}
END_TEST

START_TEST(large_memory_is_zeroed_when_it_is_used_again)
{
    mf_context *ctx = test_context();
    static const size_t COUNTS[] = {LONG_ROWS, 50000, 70000, 900000, 40000};
    for (size_t round = 0; round < MF_COUNT_OF(COUNTS); round++) {
        int64_t *cells = MF_NEW(ctx, int64_t, COUNTS[round]);
        size_t dirty_count = 0;
        for (size_t i = 0; i < COUNTS[round]; i++) {
            dirty_count += cells[i] != 0;
            cells[i] = -1;
        }
        ck_assert_uint_eq(dirty_count, 0);
        mf_free(ctx, cells);
    }
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("tables");
    tcase_add_test(cases, cells_that_are_not_given_are_null);
    tcase_add_test(cases, columns_are_found_by_name_and_type);
    tcase_add_test(cases, sorts_are_stable_with_nulls_last);
    tcase_add_test(cases, a_selection_may_repeat_and_drop_rows);
    tcase_add_test(cases, copies_match_columns_by_name);
    tcase_add_test(cases, growth_keeps_the_cells);
    tcase_add_test(cases, cells_of_a_long_run_are_written_one_by_one_and_survive_growth);
    tcase_add_test(cases, large_memory_is_zeroed_when_it_is_used_again);
    Suite *suite = suite_create("tables");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
