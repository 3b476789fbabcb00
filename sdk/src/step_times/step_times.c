#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/step_tables.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/general/database.h>
#include <string.h>
#include <strings.h>

/* Sums of doubles come out a little below zero. */
#define ROUNDING_NS 1000

enum field {
    FIELD_STEP = MF_STEP_TIME_COUNT,
    FIELD_DEVICE,
    FIELD_TYPE,
    FIELD_INDEX,
    FIELD_DP,
    FIELD_PP,
    FIELD_TP,
    FIELD_COUNT
};

static const char *const CSV_NAMES[FIELD_COUNT - MF_STEP_TIME_COUNT] = {
    "Step", "Device_id", "Type", "Index", "DP Index", "PP Index", "TP Index"};
static const char *const DATABASE_NAMES[FIELD_COUNT] = {
    "computing",  "communication_not_overlapped",
    "overlapped", "communication",
    "free",       "stage",
    "bubble",     "communication_not_overlapped_and_exclude_receive",
    "preparing",  "step",
    "deviceId",   "type",
    "index",      "dp_index",
    "pp_index",   "tp_index"};

static const char *field_name(size_t field)
{
    return field < MF_STEP_TIME_COUNT ? mf_step_time_name((mf_step_time)field)
                                      : CSV_NAMES[field - MF_STEP_TIME_COUNT];
}

static bool is_blank(const char *text)
{
    return !*text || !strcasecmp(text, "NA") || !strcasecmp(text, "N/A") ||
           !strcasecmp(text, "NaN") || !strcasecmp(text, "None");
}

/* Steps are also written as "step13". */
static bool parse_field(size_t field, const char *text, int64_t *value)
{
    if (field == FIELD_STEP && strncasecmp(text, "step", 4) == 0)
        text += 4;
    *value = MF_NULL_INT;
    if (field == FIELD_TYPE || field == FIELD_INDEX || is_blank(text))
        return true;
    return field < MF_STEP_TIME_COUNT ? mf_parse_decimal(text, strlen(text), 3, value)
                                      : mf_parse_int(text, strlen(text), value);
}

static void fill_derived_times(int64_t *times_ns)
{
    if (times_ns[MF_STEP_COMMUNICATION] == MF_NULL_INT)
        times_ns[MF_STEP_COMMUNICATION] =
            mf_add_ns(times_ns[MF_STEP_NOT_OVERLAPPED], MF_MAX(times_ns[MF_STEP_OVERLAPPED], 0));
    if (times_ns[MF_STEP_NOT_OVERLAPPED] == MF_NULL_INT)
        times_ns[MF_STEP_NOT_OVERLAPPED] =
            mf_length_ns(MF_MAX(times_ns[MF_STEP_OVERLAPPED], 0), times_ns[MF_STEP_COMMUNICATION]);
}

/* Returns what is wrong with the row, or NULL. */
static const char *add_row(mf_context *ctx, const char *const *texts, mf_step_table *rows)
{
    int64_t values[FIELD_COUNT];
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        if (!parse_field(field, texts[field], &values[field]))
            return mf_format(ctx, "%s is \"%.40s\", which is not a number", field_name(field),
                             texts[field]);
    }
    if (values[MF_STEP_NOT_OVERLAPPED] != MF_NULL_INT ||
        values[MF_STEP_COMMUNICATION] != MF_NULL_INT)
        fill_derived_times(values);
    static const mf_step_time PARTS[] = {MF_STEP_COMPUTING, MF_STEP_NOT_OVERLAPPED, MF_STEP_FREE};
    for (size_t i = 0; i < MF_COUNT_OF(PARTS); i++) {
        if (values[PARTS[i]] < -ROUNDING_NS)
            return mf_format(ctx, "%s is %s", field_name(PARTS[i]),
                             values[PARTS[i]] == MF_NULL_INT ? "missing" : "negative");
    }
    mf_step_table_row *row = MF_PUSH(ctx, rows);
    *row = (mf_step_table_row){.times = {values[FIELD_DEVICE], values[FIELD_STEP]},
                               .type = mf_format(ctx, "%s", texts[FIELD_TYPE]),
                               .index = mf_format(ctx, "%s", texts[FIELD_INDEX]),
                               .dp_index = values[FIELD_DP],
                               .pp_index = values[FIELD_PP],
                               .tp_index = values[FIELD_TP]};
    memcpy(row->times.times_ns, values, MF_STEP_TIME_COUNT * sizeof *values);
    return NULL;
}

static mf_status read_csv(mf_context *ctx, const char *path, mf_step_table *rows)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path, MF_STEP_CSV_COLUMNS, &csv));
    int columns[FIELD_COUNT];
    for (size_t field = 0; field < FIELD_COUNT; field++)
        columns[field] = mf_csv_column(csv, field == FIELD_DEVICE ? "Device_id|DeviceId|Device id"
                                                                  : field_name(field));
    while (mf_csv_next(csv)) {
        const char *texts[FIELD_COUNT];
        for (size_t field = 0; field < FIELD_COUNT; field++)
            texts[field] = mf_csv_text(csv, columns[field]);
        const char *problem = add_row(ctx, texts, rows);
        if (problem)
            mf_csv_fail(csv, "%s", problem);
    }
    return mf_csv_close(csv);
}

static mf_status read_database(mf_context *ctx, const char *path, const char *table,
                               mf_step_table *rows)
{
    mf_database database = mf_database_open(ctx, path);
    if (!mf_database_has_table(&database, table))
        return mf_database_close(&database);
    mf_buffer columns = mf_buffer_create(ctx);
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        const bool is_there = mf_database_has_column(&database, table, DATABASE_NAMES[field]);
        mf_put_list_item(&columns, is_there ? mf_format(ctx, "[%s]", DATABASE_NAMES[field]) : "''");
    }
    sqlite3_stmt *query =
        mf_database_query(&database, "SELECT %s FROM %s", mf_buffer_text(&columns), table);
    const char *problem = NULL;
    while (!problem && mf_database_next(&database, query)) {
        const char *texts[FIELD_COUNT];
        for (int field = 0; field < FIELD_COUNT; field++) {
            const char *text = (const char *)sqlite3_column_text(query, field);
            texts[field] = text ? text : "";
        }
        problem = add_row(ctx, texts, rows);
    }
    MF_TRY(mf_database_close(&database));
    return problem ? mf_fail(ctx, "%s: row %zu of %s: %s", path, rows->count + 1, table, problem)
                   : MF_OK;
}

mf_status mf_step_table_read(mf_context *ctx, const char *path, const char *table,
                             mf_step_table *rows)
{
    *rows = (mf_step_table){0};
    const bool is_database = mf_is_database(path) || mf_ends_with(path, ".db");
    if ((is_database ? read_database(ctx, path, table, rows) : read_csv(ctx, path, rows)) == MF_OK)
        return MF_OK;
    *rows = (mf_step_table){0};
    mf_hint(ctx, "copy the file again, or export it again from the profile");
    return MF_FAILED;
}

mf_status mf_step_times_read(mf_context *ctx, const char *csv_path, const char *database_path,
                             mf_step_rows *rows)
{
    mf_step_table table = {0};
    if (csv_path || database_path)
        MF_TRY(mf_step_table_read(ctx, csv_path ? csv_path : database_path, MF_RANK_STEP_TABLE,
                                  &table));
    for (size_t i = 0; i < table.count; i++)
        *MF_PUSH(ctx, rows) = table.items[i].times;
    return MF_OK;
}
