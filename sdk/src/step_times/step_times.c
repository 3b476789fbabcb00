#include <moeflow/sdk/csv_read.h>
#include <moeflow/sdk/database.h>
#include <moeflow/sdk/number.h>
#include <moeflow/sdk/step_times.h>
#include <string.h>

#define TABLE "StepTraceTime"

static const char *const DATABASE_COLUMNS[MF_STEP_TIME_COUNT] = {
    "computing",  "communication_not_overlapped",
    "overlapped", "communication",
    "free",       "stage",
    "bubble",     "communication_not_overlapped_and_exclude_receive",
    "preparing"};

static mf_status read_csv(mf_context *ctx, const char *path, mf_step_rows *rows)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path, "Step,Computing,Communication(Not Overlapped),Free", &csv));
    const int device = mf_csv_column(csv, "Device_id|Device id");
    const int step = mf_csv_column(csv, "Step");
    int times[MF_STEP_TIME_COUNT];
    for (size_t i = 0; i < MF_STEP_TIME_COUNT; i++)
        times[i] = mf_csv_column(csv, mf_step_time_name((mf_step_time)i));
    while (mf_csv_next(csv)) {
        mf_step_row *row = MF_PUSH(ctx, rows);
        row->device = mf_csv_int(csv, device);
        row->step = mf_csv_int(csv, step);
        for (size_t i = 0; i < MF_STEP_TIME_COUNT; i++)
            row->times_ns[i] = mf_csv_decimal(csv, times[i], 3);
    }
    return mf_csv_close(csv);
}

/* SQLite prints a real with 15 digits, which hold the nanoseconds of any step. */
static int64_t microseconds_cell_ns(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);
    int64_t time_ns = 0;
    return text && mf_parse_decimal(text, strlen(text), 3, &time_ns) ? time_ns : MF_NULL_INT;
}

static mf_status read_database(mf_context *ctx, const char *path, mf_step_rows *rows)
{
    mf_database database = mf_database_open(ctx, path);
    if (!mf_database_has_table(&database, TABLE))
        return mf_database_close(&database);
    mf_buffer columns = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_STEP_TIME_COUNT; i++)
        mf_put_list_item(&columns,
                         mf_database_column_or_null(&database, TABLE, DATABASE_COLUMNS[i]));
    sqlite3_stmt *query =
        mf_database_query(&database, "SELECT %s, step, %s FROM " TABLE, mf_buffer_text(&columns),
                          mf_database_column_or_null(&database, TABLE, "deviceId"));
    while (mf_database_next(&database, query)) {
        mf_step_row *row = MF_PUSH(ctx, rows);
        for (int i = 0; i < MF_STEP_TIME_COUNT; i++)
            row->times_ns[i] = microseconds_cell_ns(query, i);
        row->step = mf_database_int(query, MF_STEP_TIME_COUNT);
        row->device = mf_database_int(query, MF_STEP_TIME_COUNT + 1);
    }
    return mf_database_close(&database);
}

mf_status mf_step_times_read(mf_context *ctx, const char *csv_path, const char *database_path,
                             mf_step_rows *rows)
{
    if (csv_path)
        return read_csv(ctx, csv_path, rows);
    return database_path ? read_database(ctx, database_path, rows) : MF_OK;
}
