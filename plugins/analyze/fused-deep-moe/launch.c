#include "launch.h"

/* The rows of a table that may be absent, for each row of `rank_clocks`. */
typedef struct rank_rows {
    const mf_table *table;
    mf_buckets by_clock;
} rank_rows;

struct launch_reader {
    mf_context *ctx;
    const mf_table *clocks;
    mf_buckets clocks_by_launch;
    rank_rows experts, work, slow_cores;
};

static rank_rows index_rows(mf_context *ctx, const mf_table *clocks, const char *name)
{
    const mf_table *table = mf_table_find(ctx, name);
    const uint32_t *clock_of_row = table ? mf_join_rows(ctx, table, clocks, "launch,rank") : NULL;
    return (rank_rows){
        table, mf_bucket_rows(ctx, clock_of_row, table ? table->row_count : 0, clocks->row_count)};
}

launch_reader *launch_reader_create(mf_context *ctx)
{
    const mf_table *clocks = mf_table_get(ctx, "rank_clocks");
    launch_reader *reader = MF_NEW(ctx, launch_reader, 1);
    *reader = (launch_reader){ctx,
                              clocks,
                              mf_group_by(ctx, clocks, "launch"),
                              index_rows(ctx, clocks, "expert_load"),
                              index_rows(ctx, clocks, "rank_work"),
                              index_rows(ctx, clocks, "slow_cores")};
    return reader;
}

typedef struct record {
    mf_context *ctx;
    const mf_table *table;
    uint32_t row;
} record;

static int64_t number_in(record from, const char *column)
{
    return mf_ints(from.ctx, from.table, column)[from.row];
}

static mf_str name_in(record from, const char *column)
{
    return mf_strs(from.ctx, from.table, column)[from.row];
}

static void add_expert(record from, rank *to)
{
    *MF_PUSH(from.ctx, &to->experts) = (expert){number_in(from, "expert"),
                                                number_in(from, "global_expert"),
                                                number_in(from, "tiles"),
                                                number_in(from, "tokens"),
                                                MF_MAX(number_in(from, "cube_us"), 0),
                                                MF_MAX(number_in(from, "vector_us"), 0),
                                                number_in(from, "send_us")};
    const int64_t end_ns = number_in(from, "end_ns");
    if (end_ns != MF_NULL_INT)
        to->cubes_done_ns = MF_MAX(to->cubes_done_ns,
                                   mf_add_ns(mf_length_ns(to->origin_ns, end_ns), to->offset_ns));
}

static void add_work(record from, const settings *rules, rank *to)
{
    const char *phase = mf_text(from.ctx, name_in(from, "phase"));
    *MF_PUSH(from.ctx, &to->work) =
        (phase_work){name_in(from, "core_group"),
                     name_in(from, "phase"),
                     mf_equal(mf_text(from.ctx, name_in(from, "core_kind")), "cube"),
                     mf_phases_include(rules->sends, phase),
                     mf_phases_include(rules->steady, phase),
                     number_in(from, "per_core_us"),
                     number_in(from, "per_tile_us")};
}

static void add_slow_core(record from, rank *to)
{
    *MF_PUSH(from.ctx, &to->slow_cores) = (slow_core){
        name_in(from, "core_group"), name_in(from, "phase"),         number_in(from, "core_id"),
        number_in(from, "work_us"),  number_in(from, "expected_us"), number_in(from, "unit")};
}

static record record_of(mf_context *ctx, const rank_rows *rows, uint32_t clock, size_t index)
{
    return (record){ctx, rows->table, mf_bucket(&rows->by_clock, clock)[index]};
}

static rank read_rank(const launch_reader *reader, const settings *rules, uint32_t row)
{
    mf_context *ctx = reader->ctx;
    const record clock = {ctx, reader->clocks, row};
    rank result = {.number = number_in(clock, "rank"),
                   .source = number_in(clock, "source"),
                   .origin_ns = number_in(clock, "origin_ns"),
                   .offset_ns = number_in(clock, "offset_us"),
                   .duration_ns = number_in(clock, "duration_us"),
                   .arrival_ns = number_in(clock, "arrival_us"),
                   .cubes_done_ns = MF_NULL_INT,
                   .entry_wait_ns = number_in(clock, "entry_wait_us"),
                   .until_release_ns = number_in(clock, "entry_end_ns"),
                   .exit_wait_ns = number_in(clock, "exit_wait_us"),
                   .entry_phase = name_in(clock, "entry_phase"),
                   .exit_phase = name_in(clock, "exit_phase")};
    for (size_t i = 0; i < mf_bucket_size(&reader->experts.by_clock, row); i++)
        add_expert(record_of(ctx, &reader->experts, row, i), &result);
    for (size_t i = 0; i < mf_bucket_size(&reader->work.by_clock, row); i++)
        add_work(record_of(ctx, &reader->work, row, i), rules, &result);
    for (size_t i = 0; i < mf_bucket_size(&reader->slow_cores.by_clock, row); i++)
        add_slow_core(record_of(ctx, &reader->slow_cores, row, i), &result);
    return result;
}

launch read_launch(const launch_reader *reader, const settings *rules, size_t number)
{
    mf_context *ctx = reader->ctx;
    const size_t rank_count = mf_bucket_size(&reader->clocks_by_launch, number);
    const launch result = {(int64_t)number,
                           mf_ints(ctx, mf_table_get(ctx, "launches"), "wall_us")[number],
                           MF_NEW(ctx, rank, rank_count), rank_count};
    for (size_t i = 0; i < rank_count; i++)
        result.ranks[i] = read_rank(reader, rules, mf_bucket(&reader->clocks_by_launch, number)[i]);
    return result;
}

void release_launch(mf_context *ctx, launch *self)
{
    for (size_t i = 0; i < self->rank_count; i++) {
        mf_free(ctx, self->ranks[i].experts.items);
        mf_free(ctx, self->ranks[i].work.items);
        mf_free(ctx, self->ranks[i].slow_cores.items);
    }
    mf_free(ctx, self->ranks);
}
