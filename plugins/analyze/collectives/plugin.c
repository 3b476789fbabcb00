/* The bandwidth of collectives on any device, and the message sizes that waste time. */
#include "parts.h"

#include <moeflow/sdk/draft/gains.h>
#include <moeflow/sdk/draft/job.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/timeline.h>

static mf_status prepare(mf_context *ctx)
{
    want_message_args(ctx);
    return MF_OK;
}

static int64_t wall_of_rank(mf_context *ctx, int64_t rank)
{
    const mf_table *periods = mf_table_get(ctx, mf_device_periods_table.name);
    mf_intervals time = {0};
    for (size_t row = 0; row < periods->row_count; row++) {
        if (mf_ints(ctx, periods, "rank")[row] == rank)
            mf_intervals_add(ctx, &time, mf_ints(ctx, periods, "start_ns")[row],
                             mf_ints(ctx, periods, "end_ns")[row]);
    }
    mf_intervals_normalize(ctx, &time);
    return mf_intervals_covered_ns(&time, -INT64_MAX, INT64_MAX);
}

static void publish(mf_context *ctx, const source_messages *messages)
{
    mf_table *table = mf_table_create(ctx, &messages_table);
    int64_t wall_ns = 0;
    for (const message *each = messages->all.items;
         each < messages->all.items + messages->all.count; each++) {
        if (each == messages->all.items || each[-1].rank != each->rank)
            wall_ns = wall_of_rank(ctx, each->rank);
        MF_APPEND(ctx, table, mf_cell_int(each->rank), mf_cell_str(each->collective),
                  mf_cell_str(each->group), mf_cell_int(each->group_size),
                  mf_cell_int(each->size_bytes), mf_cell_int(each->basis),
                  mf_cell_int(known_bytes(each)), mf_cell_int(each->count),
                  mf_cell_int(each->least_ns), mf_cell_int(wall_ns), mf_cell_int(each->is_small),
                  mf_cell_int(each->merged_count), mf_cell_int(each->merged_ns),
                  mf_cell_int(each->better_bytes), mf_cell_int(each->expected_ns));
    }
}

static void link_calls(mf_context *ctx, const source_messages *messages)
{
    const mf_table *tasks = mf_table_get(ctx, mf_device_tasks_table.name);
    const int64_t *calls = mf_ints(ctx, tasks, "call");
    MF_VECTOR(int64_t) by_call = {0};
    for (size_t row = 0; row < tasks->row_count; row++) {
        if (calls[row] == MF_NULL_INT || messages->of_task[row] == MF_NO_GROUP)
            continue;
        while (by_call.count <= (size_t)calls[row])
            *MF_PUSH(ctx, &by_call) = MF_NULL_INT;
        by_call.items[calls[row]] = messages->of_task[row];
    }
    mf_packer links = mf_packer_create(ctx, 1);
    for (size_t call = 0; call < by_call.count; call++)
        mf_packer_add(&links, &by_call.items[call]);
    mf_packer_publish(&links, &call_messages_table);
}

static mf_status describe_source(mf_context *ctx)
{
    source_messages messages = read_messages(ctx);
    if (messages.all.count == 0)
        return mf_skip(ctx, "the timeline has no communication");
    find_savings(ctx, &messages);
    publish(ctx, &messages);
    link_calls(ctx, &messages);
    return MF_OK;
}

static mf_status report(mf_context *ctx)
{
    if (!write_rates(ctx))
        return mf_skip(ctx, "no rank communicates");
    write_findings(ctx);
    mf_report_section(
        ctx, &(mf_section){.order = MF_ORDER_DETAIL + 55,
                           .title = "Collectives By Size",
                           .text = "The longest first. Compare transfer_busbw_gbps with the peak "
                                   "of the links; the other rates include waiting for late ranks. "
                                   "An empty size was not recorded: profile with shapes.",
                           .table = collectives_table.name,
                           .sort = "-total_us",
                           .in_prompt = true});
    return MF_OK;
}

static const mf_component source_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = "collectives",
    .help = "Finds the kind and size of each collective, and what other sizes would save.",
    .needs = MF_NEEDS({"spans"}, {"device_tasks", "call"}, {"device_periods"},
                      {"metadata", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&messages_table, &call_messages_table, &mf_task_savings_table,
                            &mf_wanted_args_table),
    .prepare = prepare,
    .run = describe_source,
    .brings = "job",
};

static const mf_component cross_part = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "collectives",
    .help = "Reports bandwidth by message size, with waiting told from transfer.",
    .needs =
        MF_NEEDS(MF_JOB_NEEDS, MF_GAINS_NEEDS, {"collectives:messages", NULL, MF_NEED_OPTIONAL},
                 {"collectives:calls", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&collectives_table, MF_REPORT_TABLES),
    .run = report,
};

MF_PLUGIN(MOEFLOW_VERSION, &source_part, &cross_part)
