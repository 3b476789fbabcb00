/* The unified database while it is read. */
#ifndef MOEFLOW_MSPROF_DATABASE_FORM_H
#define MOEFLOW_MSPROF_DATABASE_FORM_H

#include "forms.h"

#include <moeflow/sdk/general/database.h>

/* Ids and their texts, or connection ids and their spans. The first value of an id stays. */
typedef struct id_map {
    mf_groups ids;
    MF_VECTOR(uint32_t) values;
} id_map;

void id_map_put(id_map *map, int64_t id, uint32_t value);
uint32_t id_map_get(const id_map *map, int64_t id, uint32_t fallback);

typedef struct unified {
    reading *reading;
    mf_database database;
    id_map strings;
    id_map calls, python_ops; /* by connection id */
} unified;

/* The text of a cell that holds a string id. */
mf_str string_cell(const unified *self, sqlite3_stmt *query, int column);
/* The first two cells. */
mf_interval time_cells(sqlite3_stmt *query);

/* Adds the host's spans, and fills `calls` and `python_ops`. */
void read_host_tables(unified *self);
/* Links a task or an op to the call and the Python op that launched it. */
void link_launch(unified *self, int64_t connection, uint32_t span);
/* With `wants_spans`, adds the ops and their tasks to the timeline. */
void read_communication_tables(unified *self, bool wants_spans, bool wants_tasks);

#endif
