/* The sections, charts and sheets that show the comparison. */
#include "job.h"

#include <moeflow/sdk/report/workbook.h>

#define CHARTED_RANK_COUNT 32

const mf_table_decl chart_table = {
    .name = "ranks:chart",
    .help = "The parts of a step on the ranks with the most own time.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(MF_STR_COLUMN("rank", "The rank."), MF_STR_COLUMN("part", "The part of a step."),
                   MF_US_COLUMN("time_us", "Its mean time in a step.")),
};

static void add_bar(const job *self, const rank *member)
{
    mf_context *ctx = self->ctx;
    const int64_t *values_ns = member->verdict.value_ns;
    const int64_t experts_ns = MF_MIN(values_ns[MEASURE_EXPERTS], values_ns[MEASURE_COMPUTE]);
    const bool is_unknown = member->verdict.cause == CAUSE_UNKNOWN;
    const struct {
        const char *name, *color;
        int64_t time_ns;
    } parts[] = {{mf_tr(ctx, "Computing"), "#2f7ebc", values_ns[MEASURE_COMPUTE] - experts_ns},
                 {mf_tr(ctx, "Expert matmuls"), "#e58a2e", experts_ns},
                 {is_unknown ? mf_tr(ctx, "Outside communication") : mf_tr(ctx, "Free"), "#d64f45",
                  values_ns[MEASURE_FREE]},
                 {mf_tr(ctx, "Waiting and transfer"), "#c9ccd1", values_ns[MEASURE_WAITING]}};
    for (size_t i = 0; i < MF_COUNT_OF(parts); i++) {
        if (parts[i].time_ns <= 0)
            continue;
        mf_report_color(ctx, parts[i].name, parts[i].color);
        MF_APPEND(ctx, mf_table_create(ctx, &chart_table),
                  mf_cell_text(mf_tr(ctx, "Rank %lld", (long long)member->worker.rank)),
                  mf_cell_text(parts[i].name), mf_cell_int(parts[i].time_ns));
    }
}

static void describe_step_chart(const job *self, int order)
{
    mf_context *ctx = self->ctx;
    int64_t *keys = MF_NEW(ctx, int64_t, self->ranks.count);
    /* Where waits look idle, all ranks have the same own time, and only compute tells. */
    for (size_t i = 0; i < self->ranks.count; i++) {
        const verdict *of = &self->ranks.items[i].verdict;
        keys[i] = -MF_MAX(excess_ns(of, MEASURE_OWN), excess_ns(of, MEASURE_COMPUTE));
    }
    uint32_t *worst_first = mf_row_numbers(ctx, self->ranks.count);
    mf_sort_rows_by_key(ctx, worst_first, self->ranks.count, keys);
    /* Of many ranks, half are the slowest, and half are spread over the rest. */
    const size_t count = MF_MIN(self->ranks.count, CHARTED_RANK_COUNT);
    for (size_t i = 0, half = count / 2; i < count; i++)
        add_bar(self,
                &self->ranks
                     .items[worst_first[i < half ? i
                                                 : half + (i - half) * (self->ranks.count - half) /
                                                              (count - half)]]);
    mf_report_chart(
        ctx,
        &(mf_chart){.order = order,
                    .file = "rank_times",
                    .kind = "stacked",
                    .title = "One Step On Each Rank, Slowest First",
                    .table = chart_table.name,
                    .label = "rank",
                    .series = "part",
                    .value = "time_us",
                    .max_labels = CHARTED_RANK_COUNT,
                    .text = self->ranks.count > CHARTED_RANK_COUNT
                                ? mf_tr(ctx, "The slow rank waits least, or computes longest. The "
                                             "16 slowest are shown, and a sample of the rest.")
                                : mf_tr(ctx, "The slow rank waits least, or computes longest.")});
}

static void describe_ranks(const job *self, int order)
{
    mf_context *ctx = self->ctx;
    const char *how = mf_tr(
        ctx, "All ranks finish a step together, so a slow one shows in its own time: the time "
             "in which it neither waits nor transfers.");
    const char *peers = self->model.knows_stages
                            ? mf_tr(ctx, "Peers are the ranks of one pipeline stage.")
                            : mf_tr(ctx, "Pipeline stages are unknown, so all ranks are peers.");
    bool names_none = true;
    for (size_t i = 0; i < self->ranks.count; i++)
        names_none &= !self->ranks.items[i].verdict.is_slow;
    if (names_none && self->culprit_level >= MF_MEDIUM)
        peers =
            mf_tr(ctx,
                  "%s No rank is slow by this measure, but the findings decide: own time misses "
                  "ranks that take turns, slow links and stages, and waits that look idle.",
                  peers);
    mf_report_section(
        ctx, &(mf_section){.order = order,
                           .title = "Slow Ranks",
                           .text = mf_format(ctx, "%s\n%s", how, peers),
                           .table = slow_ranks_table.name,
                           .columns = "rank,stage,own_us,excess_us,threshold_us,slow,cause,steps,"
                                      "slow_steps,host,device",
                           .sort = "-excess_us",
                           .in_prompt = true});
    if (self->compared_count > 0)
        describe_step_chart(self, order + 1);
    if (self->model.exchanges.count > 0)
        mf_report_section(
            ctx, &(mf_section){.order = order + 2,
                               .title = "Who Waits For Whom",
                               .text = "The rank with the shortest exchange arrived last, and "
                                       "caused the others' waits. It may have been held up "
                                       "elsewhere, so this names no culprit.",
                               .table = waits_table.name,
                               .sort = "type,-caused_us",
                               .in_prompt = true});
    mf_report_section(
        ctx, &(mf_section){.order = self->stages.count > 1 ? order + 5 : MF_ORDER_DETAIL + 24,
                           .title = "Pipeline Stages",
                           .table = stages_table.name,
                           .in_prompt = self->stages.count > 1});
}

static void describe_layers(mf_context *ctx, int order)
{
    mf_report_section(
        ctx,
        &(mf_section){.order = order,
                      .title = "Expert Load By Layer",
                      .text = "Every rank waits for the busiest one in every layer. The culprit "
                              "of a layer is fixed when one rank is hot in nearly all of its "
                              "imbalanced passes.",
                      .table = layers_table.name,
                      .sort = "-lost_us",
                      .in_prompt = true});
    mf_report_section(ctx, &(mf_section){.order = MF_ORDER_DETAIL + 23,
                                         .title = "Expert Load By Layer And Step",
                                         .table = layer_steps_table.name,
                                         .sort = "-lost_us"});
}

static void describe_details(const job *self)
{
    mf_context *ctx = self->ctx;
    const mf_section sections[] = {
        {.order = MF_ORDER_DETAIL + 20,
         .title = "Fast And Slow Lists",
         .text = "A rank is listed when its computing or its communication lies so many standard "
                 "deviations from the mean, and the difference matters against the step time. This "
                 "compares totals, which even out when ranks take turns.",
         .table = speed_summary_table.name,
         .row_factor = 2},
        {.order = MF_ORDER_DETAIL + 21,
         .title = "Distance From Peers",
         .table = speeds_table.name,
         .columns = "rank,speed,computing_us,computing_pct,computing_sigmas,communication_us,"
                    "communication_pct,"
                    "communication_sigmas",
         .sort = "communication_sigmas"},
        {.order = MF_ORDER_DETAIL + 22,
         .title = "Slow Ranks By Step",
         .table = rank_steps_table.name,
         .sort = "-excess_us"},
        {.order = MF_ORDER_APPENDIX + 20,
         .title = "Step Times Of The Cluster",
         .table = cluster_steps_table.name},
        {.order = MF_ORDER_APPENDIX + 21,
         .title = "How The Ranks Were Lined Up",
         .table = mf_rank_matches_table.name,
         .sort = "shift,rank"}};
    for (size_t i = 0; i < MF_COUNT_OF(sections); i++)
        mf_report_section(ctx, &sections[i]);
}

static void describe_sheets(mf_context *ctx)
{
    mf_workbook_sheet(
        ctx, &(mf_sheet){.order = 1, .name = "summary", .table = speed_summary_table.name});
    mf_workbook_sheet(
        ctx, &(mf_sheet){.order = 2,
                         .name = "detail",
                         .table = speeds_table.name,
                         .columns = "device_id=device,avg_computing=computing_us,"
                                    "std_computing=computing_std_us,task_count=steps,"
                                    "avg_communication=communication_us,"
                                    "std_communication=communication_std_us,rank,stage,speed,"
                                    "computing_pct,communication_pct"});
}

void describe_report(job *self)
{
    mf_context *ctx = self->ctx;
    const int order = MF_ORDER_EVIDENCE + 1;
    describe_ranks(self, order);
    if (self->has_layers)
        describe_layers(ctx, order + 3);
    if (self->has_links)
        mf_report_section(
            ctx, &(mf_section){.order = self->has_slow_link ? order + 4 : MF_ORDER_DETAIL + 25,
                               .title = "Links Against Their Peers",
                               .table = links_table.name,
                               .columns = "src_rank,dst_rank,transport,slow,lost_us,bandwidth_gb_s,"
                                          "usual_gb_s,packet_bytes,peers",
                               .in_prompt = self->has_slow_link});
    describe_details(self);
    if (self->is_required) {
        mf_report_title(ctx, "Slow And Fast Ranks");
        describe_sheets(ctx);
    }
}
