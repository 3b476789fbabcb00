#include "virtual_table.h"

#include "row_index.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <string.h>

typedef struct module_state {
    mf_context *ctx;
    const sql_schema *schema;
} module_state;

/* A way to find rows. Its arguments are the keys, then the bounds that it has. */
typedef struct access_plan {
    index_shape shape;
    double range_divisor;
    bool has_lowest, has_highest;
    bool was_used;
    row_index index;
} access_plan;

typedef struct virtual_table {
    sqlite3_vtab base;
    mf_context *ctx;
    sql_table *table;
    MF_VECTOR(access_plan *) plans; /* idxNum counts from FIRST_INDEX_PLAN */
} virtual_table;

enum { SCAN_PLAN, ROWID_PLAN, FIRST_INDEX_PLAN };

typedef struct cursor {
    sqlite3_vtab_cursor base;
    row_range left;
} cursor;

static int connect_table(sqlite3 *connection, void *user, int argc, const char *const *argv,
                         sqlite3_vtab **connected, char **error)
{
    (void)argc;
    (void)error;
    const module_state *state = user;
    sql_table *table = schema_find(state->schema, argv[2]);
    if (!table)
        return SQLITE_ERROR;
    mf_buffer sql = mf_buffer_create(state->ctx);
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column *column = &table->columns.items[i];
        mf_put(&sql, i == 0 ? "CREATE TABLE x(" : ", ");
        put_sql_name(&sql, column->name);
        mf_putf(&sql, " %s%s", column_sql_type(table, column), column->is_hidden ? " HIDDEN" : "");
    }
    mf_put_char(&sql, ')');
    virtual_table *self = MF_NEW(state->ctx, virtual_table, 1);
    *self = (virtual_table){.ctx = state->ctx, .table = table};
    *connected = &self->base;
    return sqlite3_declare_vtab(connection, mf_buffer_text(&sql));
}

/* A module whose two constructors are one function is also a table, under the module's name. */
static int create_table(sqlite3 *connection, void *user, int argc, const char *const *argv,
                        sqlite3_vtab **created, char **error)
{
    return connect_table(connection, user, argc, argv, created, error);
}

static int disconnect_table(sqlite3_vtab *table)
{
    (void)table;
    return SQLITE_OK;
}

static bool is_lowest(int operation)
{
    return operation == SQLITE_INDEX_CONSTRAINT_GT || operation == SQLITE_INDEX_CONSTRAINT_GE;
}

static bool is_highest(int operation)
{
    return operation == SQLITE_INDEX_CONSTRAINT_LT || operation == SQLITE_INDEX_CONSTRAINT_LE;
}

static bool is_equality(int operation)
{
    return operation == SQLITE_INDEX_CONSTRAINT_EQ || operation == SQLITE_INDEX_CONSTRAINT_IS;
}

static int find_constraint(const sqlite3_index_info *info, int column, bool (*is_wanted)(int))
{
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
        if (constraint->usable && constraint->iColumn == column && is_wanted(constraint->op))
            return i;
    }
    return -1;
}

static int plan_keys(const sql_table *table, sqlite3_index_info *info, index_shape *shape)
{
    int argument_count = 0;
    for (size_t i = 0; i < table->columns.count && shape->key_count < MAX_KEY_COLUMNS; i++) {
        const int constraint = find_constraint(info, (int)i, is_equality);
        if (constraint < 0 || mf_equal(column_sql_type(table, &table->columns.items[i]), "REAL") ||
            sqlite3_stricmp(sqlite3_vtab_collation(info, constraint), "BINARY") != 0)
            continue;
        shape->keys[shape->key_count++] = table->columns.items[i].index;
        info->aConstraintUsage[constraint].argvIndex = ++argument_count;
    }
    return argument_count;
}

/* Takes the first column with the most bounds. */
static void plan_range(const sql_table *table, sqlite3_index_info *info, access_plan *plan,
                       int argument_count)
{
    int bounds[2] = {-1, -1};
    for (size_t i = 0; i < table->columns.count; i++) {
        const sql_column *column = &table->columns.items[i];
        const int lowest = find_constraint(info, (int)i, is_lowest);
        const int highest = find_constraint(info, (int)i, is_highest);
        if (column_cells(table, column)->decl.type != MF_INT ||
            (lowest >= 0) + (highest >= 0) <= plan->has_lowest + plan->has_highest)
            continue;
        plan->shape.range = column->index;
        plan->range_divisor = column_divisor(table, column);
        plan->has_lowest = (bounds[0] = lowest) >= 0;
        plan->has_highest = (bounds[1] = highest) >= 0;
    }
    for (size_t i = 0; i < MF_COUNT_OF(bounds); i++) {
        if (bounds[i] >= 0)
            info->aConstraintUsage[bounds[i]].argvIndex = ++argument_count;
    }
}

/* No constraint is omitted: SQLite checks each row again, so a plan may find too many. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    virtual_table *self = (virtual_table *)base;
    const double row_count = (double)self->table->table->row_count + 1;
    const int by_rowid = find_constraint(info, -1, is_equality);
    access_plan plan = {.shape.range = SIZE_MAX};
    double found_count = 1;
    if (by_rowid >= 0) {
        info->aConstraintUsage[by_rowid].argvIndex = 1;
        info->idxNum = ROWID_PLAN;
    } else {
        plan_range(self->table, info, &plan, plan_keys(self->table, info, &plan.shape));
        found_count = pow(row_count, 1.0 / (double)(plan.shape.key_count + 1)) /
                      pow(4, plan.has_lowest + plan.has_highest);
    }
    if (plan.shape.key_count > 0 || plan.shape.range != SIZE_MAX) {
        info->idxNum = FIRST_INDEX_PLAN + (int)self->plans.count;
        access_plan *kept = *MF_PUSH(self->ctx, &self->plans) = MF_NEW(self->ctx, access_plan, 1);
        *kept = plan;
        kept->index.shape = plan.shape;
    }
    info->estimatedRows = (sqlite3_int64)found_count + 1;
    info->estimatedCost = found_count + 1;
    return SQLITE_OK;
}

/* False for a value of another type, which SQLite might convert before it compares. */
static bool read_key(mf_context *ctx, const mf_column *column, sqlite3_value *value, int64_t *key)
{
    const int type = sqlite3_value_type(value);
    if (column->decl.type == MF_INT) {
        *key = type == SQLITE_NULL ? MF_NULL_INT : sqlite3_value_int64(value);
        return type == SQLITE_NULL || type == SQLITE_INTEGER;
    }
    if (type != SQLITE_NULL && type != SQLITE_TEXT)
        return false;
    *key = mf_intern(ctx, (const char *)sqlite3_value_text(value));
    return true;
}

static double read_bound(sqlite3_value *value, double unbounded)
{
    const int type = sqlite3_value_type(value);
    if (type == SQLITE_NULL)
        return -unbounded;
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_double(value) : unbounded;
}

static void search_index(const virtual_table *self, access_plan *plan, sqlite3_value **arguments,
                         row_range *found)
{
    const mf_table *table = self->table->table;
    index_search search = {.range_divisor = plan->range_divisor};
    for (size_t i = 0; i < plan->shape.key_count; i++) {
        if (!read_key(self->ctx, &table->columns[plan->shape.keys[i]], *arguments++,
                      &search.key[i]))
            return;
    }
    search.lowest = plan->has_lowest ? read_bound(*arguments++, -HUGE_VAL) : -HUGE_VAL;
    search.highest = plan->has_highest ? read_bound(*arguments, HUGE_VAL) : HUGE_VAL;
    *found = row_index_search(self->ctx, &plan->index, table, &search);
}

static int start_rows(sqlite3_vtab_cursor *base, int plan_number, const char *plan_text,
                      int argument_count, sqlite3_value **arguments)
{
    (void)plan_text;
    (void)argument_count;
    const virtual_table *table = (const virtual_table *)base->pVtab;
    row_range *left = &((cursor *)base)->left;
    *left = (row_range){.end = table->table->table->row_count};
    if (plan_number == ROWID_PLAN) {
        const uint64_t row = (uint64_t)sqlite3_value_int64(arguments[0]);
        *left = row < left->end ? (row_range){.first = row, .end = row + 1} : (row_range){0};
    } else if (plan_number >= FIRST_INDEX_PLAN) {
        /* For one search a scan is cheaper than an index, and keeps the table's order. */
        access_plan *plan = table->plans.items[plan_number - FIRST_INDEX_PLAN];
        if (plan->was_used)
            search_index(table, plan, arguments, left);
        plan->was_used = true;
    }
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **opened)
{
    *opened = &MF_NEW(((virtual_table *)table)->ctx, cursor, 1)->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    mf_free(((virtual_table *)base->pVtab)->ctx, base);
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    ((cursor *)base)->left.first++;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return ((cursor *)base)->left.first >= ((cursor *)base)->left.end;
}

static size_t current_row(const sqlite3_vtab_cursor *base)
{
    const row_range *left = &((const cursor *)base)->left;
    return left->rows ? left->rows[left->first] : left->first;
}

static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid)
{
    *rowid = (sqlite3_int64)current_row(base);
    return SQLITE_OK;
}

static int read_cell(sqlite3_vtab_cursor *base, sqlite3_context *result, int column_number)
{
    const virtual_table *self = (const virtual_table *)base->pVtab;
    sql_column *column = &self->table->columns.items[column_number];
    const mf_column *cells = column_cells(self->table, column);
    const size_t row = current_row(base);
    if (mf_cell_is_null(cells, row)) {
        sqlite3_result_null(result);
    } else if (cells->decl.type == MF_STR) {
        sqlite3_result_text(result, mf_text(self->ctx, cells->strs[row]), -1, SQLITE_STATIC);
    } else if (cells->decl.type == MF_REAL) {
        sqlite3_result_double(result, cells->reals[row]);
    } else if (cells->decl.decimals == 0 || column->is_exact) {
        sqlite3_result_int64(result, cells->ints[row]);
    } else {
        column->was_rounded |= column_rounds(self->table, column, row);
        sqlite3_result_double(result,
                              (double)cells->ints[row] / column_divisor(self->table, column));
    }
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_rows,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = read_cell,
    .xRowid = read_rowid,
};

int virtual_tables_create(mf_context *ctx, sqlite3 *connection, const char *in,
                          const sql_schema *schema)
{
    module_state *state = MF_NEW(ctx, module_state, 1);
    *state = (module_state){ctx, schema};
    int code = sqlite3_create_module(connection, "moeflow", &module, state);
    for (size_t i = 0; i < schema->count && code == SQLITE_OK; i++) {
        mf_buffer sql = mf_buffer_create(ctx);
        mf_putf(&sql, "CREATE VIRTUAL TABLE %s.", in);
        put_sql_name(&sql, schema->items[i]->name);
        mf_put(&sql, " USING moeflow");
        code = sqlite3_exec(connection, mf_buffer_text(&sql), NULL, NULL, NULL);
    }
    return code;
}
