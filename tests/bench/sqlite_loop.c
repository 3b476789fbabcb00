/* The yardstick for `comm`: reads the columns that it needs from hccl_single_device.db. */
#include <sqlite3.h>
#include <stdio.h>

enum { TEXT_COLUMNS = 6, REAL_COLUMNS = 2, INT_COLUMNS = 6 };

int main(int argc, char **argv)
{
    sqlite3 *database = NULL;
    sqlite3_stmt *query = NULL;
    if (argc != 2 ||
        sqlite3_open_v2(argv[1], &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL) !=
            SQLITE_OK ||
        sqlite3_prepare_v2(database,
                           "SELECT op_name, group_name, hccl_name, transport_type, link_type, "
                           "rdma_type, timestamp, duration, plane_id, local_rank, remote_rank, "
                           "size, is_master, iteration FROM HCCLTaskSingleDevice",
                           -1, &query, NULL) != SQLITE_OK)
        return 1;
    double sum = 0;
    while (sqlite3_step(query) == SQLITE_ROW) {
        int column = 0;
        for (int i = 0; i < TEXT_COLUMNS; i++) {
            const unsigned char *text = sqlite3_column_text(query, column++);
            sum += text ? text[0] : 0;
        }
        for (int i = 0; i < REAL_COLUMNS; i++)
            sum += sqlite3_column_double(query, column++);
        for (int i = 0; i < INT_COLUMNS; i++)
            sum += (double)sqlite3_column_int64(query, column++);
    }
    printf("%g\n", sum);
    sqlite3_finalize(query);
    return sqlite3_close(database) != SQLITE_OK;
}
