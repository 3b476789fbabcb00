#include "seeded.h"
#include "support.h"

#include <moeflow/sdk/draft/packed.h>
#include <moeflow/sdk/general/table_file.h>

enum { MAX_ROWS = 3 * MF_PACKED_BLOCK_ROWS + 1, WIDTH = 3, SOURCES = 40 };

static const mf_table_decl words_table = {.name = "test:words",
                                          .flags = MF_TABLE_CROSSES | MF_TABLE_UNSOURCED,
                                          .columns = MF_COLUMNS(MF_PACKED_COLUMN("Rows."))};

/* Within `bits` of zero, in both directions; now and then null. */
static int64_t any_cell(seeded *random, int bits)
{
    const uint64_t word = mf_hash_bytes(&(int64_t){seeded_int(random, 0, 1 << 30)}, 8, 0);
    const int64_t size = (int64_t)(word >> 1 >> (63 - bits));
    return seeded_int(random, 0, 9) == 0 ? MF_NULL_INT : word & 1 ? size : -size;
}

static void expect_rows(const mf_packed *packed, const int64_t *cells, size_t count, size_t width)
{
    size_t wrong_count = 0;
    ck_assert_uint_eq(packed->row_count, count);
    for (size_t i = 0; i < count * width; i++)
        wrong_count += mf_packed_at(packed, i / width, i % width) != cells[i];
    ck_assert_uint_eq(wrong_count, 0);
}

START_TEST(cells_of_any_size_come_back)
{
    seeded random = {1};
    static int64_t cells[MAX_ROWS * MF_PACKED_MAX_WIDTH];
    for (int bits = 0; bits < 64; bits++) {
        const size_t width = (size_t)seeded_int(&random, 1, MF_PACKED_MAX_WIDTH);
        const size_t count = (size_t)seeded_int(&random, 0, MAX_ROWS);
        mf_packer packer = mf_packer_create(test_context(), width);
        for (size_t i = 0; i < count * width; i++)
            cells[i] = any_cell(&random, i % width == 1 ? 63 - bits : bits);
        for (size_t row = 0; row < count; row++)
            mf_packer_add(&packer, cells + row * width);
        mf_packed packed = mf_packer_finish(&packer);
        expect_rows(&packed, cells, count, width);
        mf_packed_release(test_context(), &packed);
    }
}
END_TEST

START_TEST(the_ends_of_the_range_stay_apart_from_null)
{
    const int64_t cells[] = {INT64_MAX, MF_NULL_INT, INT64_MAX,   -INT64_MAX, MF_NULL_INT,
                             INT64_MAX, MF_NULL_INT, MF_NULL_INT, INT64_MAX};
    mf_packer packer = mf_packer_create(test_context(), WIDTH);
    for (size_t i = 0; i < MF_COUNT_OF(cells); i += WIDTH)
        mf_packer_add(&packer, cells + i);
    const mf_packed packed = mf_packer_finish(&packer);
    expect_rows(&packed, cells, MF_COUNT_OF(cells) / WIDTH, WIDTH);
}
END_TEST

START_TEST(the_words_of_several_packers_join)
{
    seeded random = {2};
    static int64_t cells[SOURCES * MAX_ROWS];
    size_t count = 0;
    for (int source = 0; source < SOURCES; source++) {
        mf_packer packer = mf_packer_create(test_context(), 1);
        for (int64_t left = seeded_int(&random, 0, source % 4 ? 3 : MAX_ROWS); left > 0; left--) {
            cells[count] = any_cell(&random, source);
            mf_packer_add(&packer, &cells[count++]);
        }
        mf_packer_publish(&packer, &words_table);
    }
    const mf_packed packed = mf_packed_read(test_context(), &words_table, 1);
    expect_rows(&packed, cells, count, 1);
}
END_TEST

START_TEST(near_times_take_few_bits_however_late)
{
    enum { COUNT = 10 * MF_PACKED_BLOCK_ROWS };
    mf_packer packer = mf_packer_create(test_context(), 1);
    for (int64_t i = 0; i < COUNT; i++)
        mf_packer_add(&packer, MF_KEY(INT64_MAX - 500 * i));
    mf_packer_publish(&packer, &words_table);
    ck_assert_uint_lt(mf_table_get(test_context(), words_table.name)->row_count, COUNT / 3);
}
END_TEST

START_TEST(skipped_rows_are_null)
{
    mf_packer packer = mf_packer_create(test_context(), 2);
    mf_packer_skip_to(&packer, 1);
    mf_packer_add(&packer, MF_KEY(0, -5));
    mf_packer_skip_to(&packer, 2);
    const mf_packed packed = mf_packer_finish(&packer);
    expect_rows(&packed, MF_KEY(MF_NULL_INT, MF_NULL_INT, 0, -5), 2, 2);
}
END_TEST

/* Without its flag, a table of words would gain a source column as large as itself. */
START_TEST(a_table_stays_unsourced_through_a_partial)
{
    const mf_table *table = mf_table_create(test_context(), &words_table);
    mf_buffer bytes = mf_buffer_create(test_context());
    mf_stored_tables read = {0};
    mf_put_tables(&bytes, &table, 1);
    ck_assert(mf_parse_tables(test_context(), (mf_bytes){bytes.data, bytes.size_bytes}, &read));
    ck_assert_uint_eq(read.items[0].flags, words_table.flags);
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("packed");
    tcase_add_test(cases, cells_of_any_size_come_back);
    tcase_add_test(cases, the_ends_of_the_range_stay_apart_from_null);
    tcase_add_test(cases, the_words_of_several_packers_join);
    tcase_add_test(cases, near_times_take_few_bits_however_late);
    tcase_add_test(cases, skipped_rows_are_null);
    tcase_add_test(cases, a_table_stays_unsourced_through_a_partial);
    Suite *suite = suite_create("packed");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
