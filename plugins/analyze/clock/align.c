/* Cross stage: joins ranks into launches, and finds when each rank started. */
#include "clock.h"

enum { CLOCK_LAUNCH, CLOCK_RANK, CLOCK_OFFSET, CLOCK_ALIGNED_ON, CLOCK_ARRIVAL };

typedef struct anchors {
    const mf_table *table;
    const int64_t *sources, *launch_ids, *ranks, *warmups, *durations_ns;
    const int64_t *entry_starts_ns, *entry_ends_ns, *entry_is_pure, *exit_starts_ns, *exit_ends_ns;
    const mf_str *profiles, *entry_phases, *exit_phases;
} anchors;

static anchors read_anchors(mf_context *ctx)
{
    const mf_table *table = mf_table_get(ctx, ANCHORS_TABLE);
    return (anchors){.table = table,
                     .sources = mf_ints(ctx, table, "source"),
                     .launch_ids = mf_ints(ctx, table, "launch_id"),
                     .ranks = mf_ints(ctx, table, "rank"),
                     .warmups = mf_ints(ctx, table, "is_warmup"),
                     .durations_ns = mf_ints(ctx, table, "duration_us"),
                     .entry_starts_ns = mf_ints(ctx, table, "entry_start_ns"),
                     .entry_ends_ns = mf_ints(ctx, table, "entry_end_ns"),
                     .entry_is_pure = mf_ints(ctx, table, "entry_is_pure"),
                     .exit_starts_ns = mf_ints(ctx, table, "exit_start_ns"),
                     .exit_ends_ns = mf_ints(ctx, table, "exit_end_ns"),
                     .profiles = mf_strs(ctx, table, "profile"),
                     .entry_phases = mf_strs(ctx, table, "entry_phase"),
                     .exit_phases = mf_strs(ctx, table, "exit_phase")};
}

/* Sources with different ranks are parts of one recording. A source with a rank that was seen
 * before belongs to the next recording. */
static int64_t *number_recordings(mf_context *ctx, const anchors *all)
{
    const mf_buckets by_source = mf_group_by(ctx, all->table, "source");
    int64_t *recording_of_row = MF_NEW(ctx, int64_t, all->table->row_count);
    int64_t *next_recording = MF_NEW(ctx, int64_t, all->table->row_count);
    uint32_t *rank_of_row = MF_NEW(ctx, uint32_t, all->table->row_count);
    mf_groups known = mf_groups_create(ctx, 3);
    for (size_t source = 0; source < by_source.count; source++) {
        const uint32_t *rows = mf_bucket(&by_source, source);
        const mf_str label = mf_intern(ctx, ctx->sources[all->sources[rows[0]]]->label);
        int64_t recording = 0;
        for (size_t i = 0; i < mf_bucket_size(&by_source, source); i++) {
            rank_of_row[i] =
                mf_groups_add(&known, MF_KEY(label, all->profiles[rows[i]], all->ranks[rows[i]]));
            recording = MF_MAX(recording, next_recording[rank_of_row[i]]);
        }
        for (size_t i = 0; i < mf_bucket_size(&by_source, source); i++) {
            next_recording[rank_of_row[i]] = recording + 1;
            recording_of_row[rows[i]] = recording;
        }
    }
    return recording_of_row;
}

/* The rows of each launch, by rank. */
static mf_buckets find_launches(mf_context *ctx, const anchors *all)
{
    const size_t row_count = all->table->row_count;
    const int64_t *recordings = number_recordings(ctx, all);
    uint32_t *order = mf_table_order(ctx, all->table, "launch_id,source");
    mf_sort_rows_by_key(ctx, order, row_count, recordings);
    uint32_t *launch_of_row = MF_NEW(ctx, uint32_t, row_count);
    mf_groups keys = mf_groups_create(ctx, 4);
    for (size_t i = 0; i < row_count; i++) {
        const uint32_t row = order[i];
        const mf_str label = mf_intern(ctx, ctx->sources[all->sources[row]]->label);
        launch_of_row[row] = mf_groups_add(
            &keys, MF_KEY(label, all->profiles[row], recordings[row], all->launch_ids[row]));
    }
    const mf_buckets launches = mf_bucket_rows(ctx, launch_of_row, row_count, keys.count);
    for (size_t i = 0; i < launches.count; i++)
        mf_sort_rows_by_key(ctx, launches.rows + launches.starts[i], mf_bucket_size(&launches, i),
                            all->ranks);
    return launches;
}

static uint32_t latest_row(const int64_t *instants_ns, const uint32_t *rows, size_t count)
{
    uint32_t latest = rows[0];
    for (size_t i = 1; i < count; i++)
        latest = instants_ns[rows[i]] > instants_ns[latest] ? rows[i] : latest;
    return latest;
}

/* How long after the rank of `first` the rank of `row` started. All ranks leave the final wait at
 * once, so one that is there sooner on its own clock started later. But then the first rank must
 * have waited for it early on; when it did not, the two only took different times. */
static int64_t start_offset_ns(const anchors *all, uint32_t first, uint32_t row, mf_str *aligned_on)
{
    const bool has_exit = all->exit_phases[row] && all->exit_phases[row] == all->exit_phases[first];
    const bool has_entry =
        all->entry_phases[row] && all->entry_phases[row] == all->entry_phases[first];
    const int64_t by_entry_ns =
        has_entry ? mf_length_ns(all->entry_ends_ns[row], all->entry_ends_ns[first]) : 0;
    if (has_exit) {
        const int64_t by_exit_ns = mf_length_ns(all->exit_ends_ns[row], all->exit_ends_ns[first]);
        *aligned_on = all->exit_phases[row];
        if (!has_entry || mf_add_ns(by_entry_ns, all->entry_starts_ns[row]) >= by_exit_ns / 2)
            return by_exit_ns;
    }
    *aligned_on = has_entry && all->entry_is_pure[row] ? all->entry_phases[row] : MF_NULL_STR;
    return *aligned_on ? MF_MAX(by_entry_ns, 0) : 0;
}

static void align_launch(mf_context *ctx, const anchors *all, size_t launch, const uint32_t *rows,
                         size_t count)
{
    uint32_t first = latest_row(all->exit_ends_ns, rows, count);
    if (!all->exit_phases[first])
        first = latest_row(all->entry_ends_ns, rows, count);
    mf_table *clocks = mf_table_create(ctx, &rank_clocks_table);
    const size_t base = clocks->row_count;
    mf_table_copy_rows(ctx, clocks, all->table, rows, count);
    const mf_column *columns = clocks->columns;
    int64_t wall_ns = 0;
    int64_t is_warmup = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t row = rows[i];
        const int64_t offset_ns =
            start_offset_ns(all, first, row, &columns[CLOCK_ALIGNED_ON].strs[base + i]);
        columns[CLOCK_LAUNCH].ints[base + i] = (int64_t)launch;
        columns[CLOCK_OFFSET].ints[base + i] = offset_ns;
        if (all->exit_phases[row])
            columns[CLOCK_ARRIVAL].ints[base + i] = mf_add_ns(offset_ns, all->exit_starts_ns[row]);
        wall_ns = MF_MAX(wall_ns, mf_add_ns(offset_ns, all->durations_ns[row]));
        is_warmup |= all->warmups[row];
    }
    MF_APPEND(ctx, mf_table_create(ctx, &launches_table), mf_cell_count(launch),
              mf_cell_int(all->sources[rows[0]]), mf_cell_int(all->launch_ids[rows[0]]),
              mf_cell_int(is_warmup), mf_cell_str(all->profiles[rows[0]]), mf_cell_count(count),
              mf_cell_int(wall_ns));
}

mf_status align_ranks(mf_context *ctx)
{
    const anchors all = read_anchors(ctx);
    const mf_buckets launches = find_launches(ctx, &all);
    for (size_t i = 0; i < launches.count; i++)
        align_launch(ctx, &all, i, mf_bucket(&launches, i), mf_bucket_size(&launches, i));
    mf_report_section(
        ctx, &(mf_section){MF_ORDER_EVIDENCE + 5, "Rank Clocks",
                           "Each rank's times start at its own launch, so ranks are aligned on a "
                           "wait that all leave at once. The rank with the shortest wait is the "
                           "one that the others wait for.",
                           rank_clocks_table.name,
                           "launch,rank,offset_us,arrival_us,duration_us,entry_wait_us,"
                           "exit_wait_us,aligned_on,core_skew_us",
                           "exit_wait_us", .in_prompt = true});
    mf_report_section(ctx,
                      &(mf_section){MF_ORDER_DETAIL + 4, "Launches", NULL, launches_table.name});
    return MF_OK;
}
