#include "aggregates.h"

#include <math.h>
#include <moeflow/sdk.h>
#include <stdlib.h>

/* The state of one group. SQLite zeroes it, and calls the final function after a failure too. */
typedef struct group {
    mf_intervals sets[2];
    MF_VECTOR(int64_t) starts_ns, ends_ns;
    MF_VECTOR(double) values;
    double fraction;
} group;

static group *group_of(sqlite3_context *call)
{
    group *state = sqlite3_aggregate_context(call, sizeof(group));
    if (!state)
        mf_panic(sqlite3_user_data(call), "out of memory");
    return state;
}

static void release_group(mf_context *ctx, group *state)
{
    mf_intervals_release(ctx, &state->sets[0]);
    mf_intervals_release(ctx, &state->sets[1]);
    mf_free(ctx, state->starts_ns.items);
    mf_free(ctx, state->ends_ns.items);
    mf_free(ctx, state->values.items);
}

/* False for a row to leave out, which has a null, and after an error. */
static bool read_interval(sqlite3_context *call, sqlite3_value **arguments, mf_interval *interval)
{
    const int start_type = sqlite3_value_type(arguments[0]);
    const int end_type = sqlite3_value_type(arguments[1]);
    if (start_type == SQLITE_NULL || end_type == SQLITE_NULL)
        return false;
    if (start_type != SQLITE_INTEGER || end_type != SQLITE_INTEGER) {
        sqlite3_result_error(
            call, "the start and the end of an interval must be integers: use the _ns columns", -1);
        return false;
    }
    *interval = (mf_interval){MF_MAX(sqlite3_value_int64(arguments[0]), -INT64_MAX),
                              sqlite3_value_int64(arguments[1])};
    return true;
}

/* With two arguments there is one set. With four, the last two say which sets the row is in. */
static void add_to_sets(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    mf_interval interval;
    if (!read_interval(call, arguments, &interval))
        return;
    for (int i = 0; i < count / 2; i++) {
        if (count == 2 || sqlite3_value_double(arguments[2 + i]) != 0)
            mf_intervals_add(sqlite3_user_data(call), &group_of(call)->sets[i], interval.start_ns,
                             interval.end_ns);
    }
}

static void give_union(sqlite3_context *call)
{
    mf_context *ctx = sqlite3_user_data(call);
    group *state = group_of(call);
    mf_intervals_normalize(ctx, &state->sets[0]);
    sqlite3_result_int64(call, mf_intervals_length_ns(&state->sets[0]));
    release_group(ctx, state);
}

static void give_overlap_of_sets(sqlite3_context *call)
{
    mf_context *ctx = sqlite3_user_data(call);
    group *state = group_of(call);
    mf_intervals_normalize(ctx, &state->sets[0]);
    mf_intervals_normalize(ctx, &state->sets[1]);
    sqlite3_result_int64(call, mf_intervals_overlap_ns(&state->sets[0], &state->sets[1]));
    release_group(ctx, state);
}

static void keep_interval(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    mf_context *ctx = sqlite3_user_data(call);
    group *state = group_of(call);
    mf_interval interval;
    if (!read_interval(call, arguments, &interval) || interval.end_ns <= interval.start_ns)
        return;
    *MF_PUSH(ctx, &state->starts_ns) = interval.start_ns;
    *MF_PUSH(ctx, &state->ends_ns) = interval.end_ns;
}

/* Two intervals are open wherever start i + 1 has passed and end i has not. */
static void give_overlap_of_any_two(sqlite3_context *call)
{
    mf_context *ctx = sqlite3_user_data(call);
    group *state = group_of(call);
    mf_sort_ints(ctx, state->starts_ns.items, state->starts_ns.count);
    mf_sort_ints(ctx, state->ends_ns.items, state->ends_ns.count);
    for (size_t i = 1; i < state->starts_ns.count; i++)
        mf_intervals_add(ctx, &state->sets[0], state->starts_ns.items[i],
                         state->ends_ns.items[i - 1]);
    give_union(call);
}

static bool is_number(sqlite3_value *value)
{
    const int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void keep_value(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    group *state = group_of(call);
    state->fraction = count == 1 ? 0.5 : sqlite3_value_double(arguments[1]);
    if (count > 1 && (!is_number(arguments[1]) || state->fraction < 0 || state->fraction > 1))
        sqlite3_result_error(call, "the fraction of a quantile must be from 0 to 1", -1);
    else if (is_number(arguments[0]))
        *MF_PUSH(sqlite3_user_data(call), &state->values) = sqlite3_value_double(arguments[0]);
    else if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
        sqlite3_result_error(call, "median and quantile take numbers", -1);
}

static int compare_values(const void *a, const void *b)
{
    return MF_COMPARE(*(const double *)a, *(const double *)b);
}

static void give_quantile(sqlite3_context *call)
{
    group *state = group_of(call);
    const size_t count = state->values.count;
    if (count > 0 && state->fraction >= 0 && state->fraction <= 1) {
        double *values = state->values.items;
        qsort(values, count, sizeof *values, compare_values);
        const double place = state->fraction * (double)(count - 1);
        const double below = values[(size_t)floor(place)];
        const double above = values[(size_t)ceil(place)];
        sqlite3_result_double(call, below + (above - below) * (place - floor(place)));
    }
    release_group(sqlite3_user_data(call), state);
}

int aggregates_register(mf_context *ctx, sqlite3 *connection)
{
    static const struct {
        const char *name;
        int argument_count;
        void (*step)(sqlite3_context *, int, sqlite3_value **);
        void (*finish)(sqlite3_context *);
    } aggregates[] = {
        {"interval_union", 2, add_to_sets, give_union},
        {"interval_overlap", 2, keep_interval, give_overlap_of_any_two},
        {"interval_overlap", 4, add_to_sets, give_overlap_of_sets},
        {"median", 1, keep_value, give_quantile},
        {"quantile", 2, keep_value, give_quantile},
    };
    int code = SQLITE_OK;
    for (size_t i = 0; i < MF_COUNT_OF(aggregates) && code == SQLITE_OK; i++)
        code = sqlite3_create_function(connection, aggregates[i].name, aggregates[i].argument_count,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC, ctx, NULL,
                                       aggregates[i].step, aggregates[i].finish);
    return code;
}
