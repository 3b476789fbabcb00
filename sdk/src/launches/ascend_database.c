/* The kernels and communication operators of Ascend's unified database. */
#include "ascend_clock.h"
#include "ascend_counters.h"

#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/number.h>

#define KERNEL_TABLE "COMPUTE_TASK_INFO"
#define OPERATOR_TABLE "COMMUNICATION_OP"

enum { START_CELL, END_CELL, BLOCKS_CELL, TASK_CELL, FIRST_TEXT_CELL };

static const struct {
    mf_launch_text text;
    const char *kernel_column, *operator_column;
} texts[] = {{MF_LAUNCH_NAME, "name", "opName"},
             {MF_LAUNCH_OP, "opType", "opType"},
             {MF_LAUNCH_CORE, "taskType"},
             {MF_LAUNCH_INPUT_DIMS, "inputShapes"},
             {MF_LAUNCH_INPUT_TYPES, "inputDataTypes"},
             {MF_LAUNCH_INPUT_FORMATS, "inputFormats"},
             {MF_LAUNCH_OUTPUT_DIMS, "outputShapes"},
             {MF_LAUNCH_OUTPUT_TYPES, "outputDataTypes"},
             {MF_LAUNCH_OUTPUT_FORMATS, "outputFormats"}};

/* Shapes keep a pair of quotes. */
static void put_text_cell(mf_buffer *sql, mf_database *database, const char *table,
                          const char *column)
{
    if (column && mf_database_has_column(database, table, column))
        mf_putf(sql,
                ", (SELECT nullif(trim(value, '\"'), 'N/A') FROM STRING_IDS WHERE id = own.%s)",
                column);
    else
        mf_put(sql, ", NULL");
}

static const char *query_text(mf_database *database)
{
    mf_buffer sql = mf_buffer_create(database->ctx);
    const char *blocks =
        mf_database_has_column(database, KERNEL_TABLE, "blockNum") ? "blockNum" : "blockDim";
    mf_putf(&sql, "SELECT startNs, endNs, %s, globalTaskId",
            mf_database_column_or_null(database, KERNEL_TABLE, blocks));
    for (size_t i = 0; i < MF_COUNT_OF(texts); i++)
        put_text_cell(&sql, database, KERNEL_TABLE, texts[i].kernel_column);
    mf_put(&sql, " FROM TASK JOIN " KERNEL_TABLE " AS own USING (globalTaskId)");
    if (mf_database_has_table(database, OPERATOR_TABLE)) {
        mf_put(&sql, " UNION ALL SELECT startNs, endNs, NULL, NULL");
        for (size_t i = 0; i < MF_COUNT_OF(texts); i++) {
            if (texts[i].text == MF_LAUNCH_CORE)
                mf_put(&sql, ", '" MF_CORE_COMMUNICATION "'");
            else
                put_text_cell(&sql, database, OPERATOR_TABLE, texts[i].operator_column);
        }
        mf_put(&sql, " FROM " OPERATOR_TABLE " AS own");
    }
    mf_put(&sql, " ORDER BY 1, 2, 5");
    return mf_buffer_text(&sql);
}

static void add_launch(mf_launch_writer *writer, mf_database *database, sqlite3_stmt *query,
                       const mf_intervals *periods, task_counters *counters)
{
    const int64_t start_ns = mf_database_int(query, START_CELL);
    const int64_t end_ns = mf_database_int(query, END_CELL);
    const bool is_timed = start_ns != MF_NULL_INT && end_ns >= start_ns;
    if (periods &&
        !(is_timed && mf_intervals_covered_ns(periods, start_ns, mf_add_ns(start_ns, 1)) > 0))
        return;
    mf_launch launch = mf_launch_create();
    if (is_timed)
        launch.duration_ns = mf_length_ns(start_ns, end_ns);
    if (mf_database_real(query, BLOCKS_CELL) > 0)
        launch.metrics[MF_METRIC_BLOCKS] = mf_database_real(query, BLOCKS_CELL);
    for (int i = 0; i < (int)MF_COUNT_OF(texts); i++)
        launch.texts[texts[i].text] = mf_database_str(database, query, FIRST_TEXT_CELL + i);
    mf_task_counters_apply(counters, mf_database_int(query, TASK_CELL), end_ns, &launch);
    mf_launch_add(writer, &launch);
}

mf_status mf_read_ascend_database_launches(mf_launch_writer *writer,
                                           const mf_ascend_profile *profile,
                                           const mf_intervals *periods)
{
    mf_database database = mf_database_open(writer->ctx, profile->database);
    if (mf_database_has_table(&database, KERNEL_TABLE) &&
        mf_database_has_table(&database, "TASK")) {
        task_counters *counters = mf_task_counters_read(&database);
        sqlite3_stmt *query = mf_database_query(&database, "%s", query_text(&database));
        while (mf_database_next(&database, query))
            add_launch(writer, &database, query, periods, counters);
        mf_task_counters_finish(counters, &writer->capture);
    }
    MF_TRY(mf_database_close(&database));
    mf_read_device_info(writer->ctx, profile, &writer->capture);
    return MF_OK;
}
