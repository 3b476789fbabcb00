#include "host/call.h"
#include "seeded.h"
#include "support.h"
#include <csv.h>
#include <math.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/lines.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* The path of a file in memory, which goes with the test's process. */
static const char *file_of(const char *data, size_t size_bytes)
{
    const int descriptor = memfd_create("csv", 0);
    ck_assert_int_eq(write(descriptor, data, size_bytes), (ssize_t)size_bytes);
    return mf_format(test_context(), "/proc/self/fd/%d", descriptor);
}

static const char *text_file(const char *text)
{
    return file_of(text, strlen(text));
}

/* "LINE:name=ns " for each row, then the failure if there is one. */
static const char *read_times(const char *path)
{
    mf_context *ctx = test_context();
    mf_buffer shown = mf_buffer_create(ctx);
    mf_csv *csv = NULL;
    if (mf_csv_open(ctx, path, "Name|Op Name,Duration(us)", &csv) != MF_OK)
        return call_causes(ctx, "");
    const int name = mf_csv_column(csv, "Name|Op Name");
    const int duration = mf_csv_column(csv, "Duration(us)");
    while (mf_csv_next(csv)) {
        const int64_t duration_ns = mf_csv_decimal(csv, duration, 3);
        mf_putf(&shown, "%zu:%s=", mf_csv_line(csv), mf_text(ctx, mf_csv_str(csv, name)));
        if (duration_ns != MF_NULL_INT)
            mf_put_int(&shown, duration_ns);
        mf_put_char(&shown, ' ');
    }
    return mf_csv_close(csv) == MF_OK ? mf_buffer_text(&shown) : call_causes(ctx, "");
}

static size_t warning_count(void)
{
    return journal_count(call_of(test_context())->journal, ENTRY_WARNING);
}

static const char *const variants[][2] = {
    {"Name,Duration(us)\na,1.5\nb,2\n", "2:a=1500 3:b=2000 "},
    {"\xef\xbb\xbf\"Name\",Duration(us)\r\na,1.5\r\nb,2", "2:a=1500 3:b=2000 "},
    {"Name,Duration(us)\ra,1.5\rb,2\r", "2:a=1500 3:b=2000 "},
    {" DURATION (us) ; op name\n1.5;a,b\n", "2:a,b=1500 "},
    {"op_name,Duration_(us)\na,1.5\n", "2:a=1500 "},
    {"Name\tx\tDuration(us)\na\t\t1.5\n", "2:a=1500 "},
    {"Times, by name\n\nName,Duration(us)\n\n , \na,\"1.5\t\"\n", "6:a=1500 "},
    {"Name,Duration(us)\n\"a\r\n\"\"b\"\"\",1\nc,N/A\nd\n", "2:a\n\"b\"=1000 4:c= 5:d= "},
    {"Name,Duration(us)\na,1\n\xef\xbb\xbfName,Duration(us)\nb,2\n", "2:a=1000 4:b=2000 "},
    {"Name,Duration(us)\n", ""},
};

START_TEST(variants_read_like_the_clean_file)
{
    ck_assert_str_eq(read_times(text_file(variants[_i][0])), variants[_i][1]);
    ck_assert_uint_eq(warning_count(), 0);
}
END_TEST

START_TEST(utf16_is_read)
{
    static const uint16_t text[] = u"\ufeffName,Duration(us)\r\n\u4e13\U0001f600,1\r\n";
    ck_assert_str_eq(read_times(file_of((const char *)text, sizeof text - 2)),
                     "2:\u4e13\U0001f600=1000 ");
}
END_TEST

static const char *const repairs[][2] = {
    {"Name,Duration(us)\na,1\nb", "2:a=1000 "},
    {"Name,Duration(us)\na,1\nb,\"2", "2:a=1000 "},
    {"Name,Duration(us)\na\xff,1\n", "2:a\ufffd=1000 "},
};

START_TEST(losses_and_repairs_warn)
{
    ck_assert_str_eq(read_times(text_file(repairs[_i][0])), repairs[_i][1]);
    ck_assert_uint_eq(warning_count(), 1);
}
END_TEST

static const char *const failures[][2] = {
    {"\n", ": the file has no header row"},
    {"title\nName,Time\n", ":2: the header has no column \"Duration(us)\""},
    {"Name;Duration(us)\n\na;1,5\nb;x\n",
     ":3: column \"Duration(us)\" holds \"1,5\", which is not a number in range"},
    {"Name,Duration(us)\n\"a,1\nb,2\n", ":2: a quote is never closed"},
};

START_TEST(failures_name_the_line)
{
    const char *path = text_file(failures[_i][0]);
    ck_assert_str_eq(read_times(path), mf_format(test_context(), "%s%s", path, failures[_i][1]));
}
END_TEST

static const char *file_with_long_name(char filler, size_t size_bytes)
{
    mf_buffer text = mf_buffer_create(test_context());
    mf_put(&text, "Duration(us),Name\n1,");
    memset(mf_buffer_reserve(&text, size_bytes), filler, size_bytes);
    text.size_bytes += size_bytes;
    return file_of(text.data, text.size_bytes);
}

START_TEST(limits_are_exact)
{
    ck_assert_uint_eq(strlen(read_times(file_with_long_name('x', MF_CSV_MAX_FIELD_BYTES))),
                      MF_CSV_MAX_FIELD_BYTES + strlen("2:=1000 "));
    ck_assert(strstr(read_times(file_with_long_name('x', MF_CSV_MAX_FIELD_BYTES + 1)),
                     ":2: a field is longer than 1 MiB"));
    ck_assert(strstr(read_times(file_with_long_name(',', MF_CSV_MAX_FIELDS)),
                     ":2: the row has more than 65536 fields"));
    ck_assert(strstr(read_times(file_with_long_name('x', MF_MAX_LINE_BYTES)),
                     ":2: the line is longer than 16 MiB"));
}
END_TEST

START_TEST(line_ends_may_straddle_blocks)
{
    enum { LINE_COUNT = 100000 };
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    mf_context *ctx = test_context();
    mf_buffer text = mf_buffer_create(ctx);
    for (int i = 0; i < LINE_COUNT; i++)
        mf_putf(&text, "%d%s", i % 10, endings[_i]);
    mf_lines *lines = NULL;
    ck_assert_int_eq(mf_lines_open(ctx, file_of(text.data, text.size_bytes), &lines), MF_OK);
    size_t right_count = 0;
    mf_line line = {0};
    while (mf_lines_next(lines, &line))
        right_count += line.size_bytes == 1 && line.text[0] == (char)('0' + (line.number - 1) % 10);
    ck_assert_uint_eq(right_count, LINE_COUNT);
    ck_assert_uint_eq(line.number, LINE_COUNT);
    ck_assert_int_eq(mf_lines_close(lines), MF_OK);
}
END_TEST

START_TEST(probes_and_absent_columns_are_quiet)
{
    mf_context *ctx = test_context();
    const char *path = text_file("a,b\n1,0.5\n");
    ck_assert(mf_csv_has_columns(ctx, path, "B,x|A"));
    ck_assert(!mf_csv_has_columns(ctx, path, "a,c"));
    ck_assert(!mf_csv_has_columns(ctx, "/no/such/file", "a"));
    mf_csv *csv = NULL;
    ck_assert_int_eq(mf_csv_open(ctx, path, NULL, &csv), MF_OK);
    ck_assert(mf_csv_next(csv));
    ck_assert_int_eq(mf_csv_int(csv, 0), 1);
    ck_assert_double_eq(mf_csv_real(csv, 1), 0.5);
    ck_assert(isnan(mf_csv_real(csv, mf_csv_column(csv, "c"))));
    ck_assert_int_eq(mf_csv_close(csv), MF_OK);
    ck_assert_str_eq(call_causes(ctx, ""), "");
}
END_TEST

static void put_trimmed_field(void *data, size_t size_bytes, void *out)
{
    const char *text = data;
    for (; size_bytes > 0 && strchr(" \t", *text); size_bytes--)
        text++;
    while (size_bytes > 0 && strchr(" \t", text[size_bytes - 1]))
        size_bytes--;
    mf_put_bytes(out, text, size_bytes);
    mf_put_char(out, '|');
}

static void put_row_end(int terminator, void *out)
{
    (void)terminator;
    mf_put_char(out, '\n');
}

/* Appends a row and libcsv's reading of it, unless it leaves a quote open. */
static void add_random_row(seeded *random, char separator, mf_buffer *file, mf_buffer *expected)
{
    static const char *const pieces[] = {",",    ",", "\t", "\"",        "\"",
                                         "\"\"", " ", "a",  "0123456789"};
    mf_buffer line = mf_buffer_create(test_context());
    mf_putf(&line, "x%c", separator);
    for (int64_t count = seeded_int(random, 0, 10); count > 0; count--)
        mf_put(&line, pieces[seeded_int(random, 0, MF_COUNT_OF(pieces) - 1)]);
    mf_put_char(&line, '\n');
    mf_buffer fields = mf_buffer_create(test_context());
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_parse(&parser, line.data, line.size_bytes, put_trimmed_field, put_row_end, &fields);
    csv_free(&parser);
    if (mf_ends_with(mf_buffer_text(&fields), "|\n")) {
        mf_put(file, mf_buffer_text(&line));
        mf_put(expected, mf_buffer_text(&fields));
    }
}

START_TEST(random_rows_read_as_libcsv_reads_them)
{
    mf_context *ctx = test_context();
    const char separator = ",\t"[_i];
    seeded random = {7};
    mf_buffer file = mf_buffer_create(ctx);
    mf_buffer expected = mf_buffer_create(ctx);
    mf_buffer found = mf_buffer_create(ctx);
    mf_putf(&file, "first%csecond\n", separator);
    for (int i = 0; i < 20000; i++)
        add_random_row(&random, separator, &file, &expected);
    mf_csv *csv = NULL;
    ck_assert_int_eq(mf_csv_open(ctx, text_file(mf_buffer_text(&file)), NULL, &csv), MF_OK);
    while (mf_csv_next(csv)) {
        for (int column = 0; column < (int)mf_csv_field_count(csv); column++)
            mf_putf(&found, "%s|", mf_csv_text(csv, column));
        mf_put_char(&found, '\n');
    }
    ck_assert_int_eq(mf_csv_close(csv), MF_OK);
    ck_assert_uint_gt(expected.size_bytes, 100000);
    ck_assert(mf_equal(mf_buffer_text(&found), mf_buffer_text(&expected)));
}
END_TEST

int main(void)
{
    TCase *cases = tcase_create("csv_read");
    tcase_add_loop_test(cases, variants_read_like_the_clean_file, 0, MF_COUNT_OF(variants));
    tcase_add_test(cases, utf16_is_read);
    tcase_add_loop_test(cases, random_rows_read_as_libcsv_reads_them, 0, 2);
    tcase_add_loop_test(cases, losses_and_repairs_warn, 0, MF_COUNT_OF(repairs));
    tcase_add_loop_test(cases, failures_name_the_line, 0, MF_COUNT_OF(failures));
    tcase_add_test(cases, limits_are_exact);
    tcase_add_loop_test(cases, line_ends_may_straddle_blocks, 0, 3);
    tcase_add_test(cases, probes_and_absent_columns_are_quiet);
    Suite *suite = suite_create("csv_read");
    suite_add_tcase(suite, cases);
    return test_run(suite);
}
