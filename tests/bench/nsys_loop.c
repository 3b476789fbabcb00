/* The yardstick for Nsight Systems: reads the columns that the input reads. */
#include <sqlite3.h>
#include <stdio.h>

#define TASK "start, end, deviceId, streamId, correlationId, globalPid, "

static const char *const QUERIES[] = {
    "SELECT " TASK "demangledName, gridX, gridY, gridZ FROM CUPTI_ACTIVITY_KIND_KERNEL",
    "SELECT " TASK "bytes, copyKind, srcKind, dstKind FROM CUPTI_ACTIVITY_KIND_MEMCPY",
    "SELECT start, end, globalTid, nameId, correlationId FROM CUPTI_ACTIVITY_KIND_RUNTIME",
    "SELECT start, end, globalTid, eventType, text, textId, endGlobalTid, binaryData FROM "
    "NVTX_EVENTS"};

int main(int argc, char **argv)
{
    sqlite3 *database = NULL;
    if (argc != 2 || sqlite3_open_v2(argv[1], &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                     NULL) != SQLITE_OK)
        return 1;
    double sum = 0;
    for (size_t i = 0; i < sizeof QUERIES / sizeof *QUERIES; i++) {
        sqlite3_stmt *query = NULL;
        if (sqlite3_prepare_v2(database, QUERIES[i], -1, &query, NULL) != SQLITE_OK)
            return 1;
        const int column_count = sqlite3_column_count(query);
        while (sqlite3_step(query) == SQLITE_ROW) {
            for (int column = 0; column < column_count; column++)
                sum += sqlite3_column_type(query, column) == SQLITE_TEXT
                           ? sqlite3_column_text(query, column)[0]
                           : (double)sqlite3_column_int64(query, column);
        }
        sqlite3_finalize(query);
    }
    printf("%g\n", sum);
    return sqlite3_close(database) != SQLITE_OK;
}
