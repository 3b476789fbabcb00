/* The sections and charts of self time. */
#include "self_time.h"

static void chart_cores(mf_context *ctx, const mf_table *cores)
{
    const int64_t *ranks = mf_ints(ctx, cores, "rank");
    const int64_t *ids = mf_ints(ctx, cores, "core_id");
    const int64_t *work_ns = mf_ints(ctx, cores, "work_us");
    const mf_str *groups = mf_strs(ctx, cores, "core_group");
    const mf_str *tids = mf_strs(ctx, cores, "tid");
    mf_table *table = mf_table_create(ctx, &charted_cores_table);
    mf_groups keys = mf_groups_create(ctx, 2);
    MF_VECTOR(mf_str) names = {0};
    for (size_t row = 0; row < cores->row_count; row++) {
        const bool has_id = ids[row] != MF_NULL_INT;
        const uint32_t name = mf_groups_add(&keys, MF_KEY(groups[row], ids[row]));
        if (name >= names.count)
            *MF_PUSH(ctx, &names) = mf_intern(
                ctx, mf_format(ctx, "%s %lld", mf_text(ctx, groups[row]), (long long)ids[row]));
        MF_APPEND(ctx, table, mf_cell_int(ranks[row]),
                  mf_cell_str(has_id ? names.items[name] : tids[row]), mf_cell_int(work_ns[row]));
    }
    mf_report_chart(
        ctx, &(mf_chart){MF_ORDER_EVIDENCE + 21, "core_heatmap", "heatmap", "Work By Rank And Core",
                         table->name, "rank", "core", "work_us",
                         .text = "Self time of work, without waits. A dark row is a rank with more "
                                 "or slower work; a single dark cell is a slow core."});
}

static void describe_cores(mf_context *ctx)
{
    static const mf_section sections[] = {
        {MF_ORDER_EVIDENCE + 20, "Core Time By Category",
         "Self time counts each instant of each core once, so the shares add up to 100%.",
         "category_shares", .row_factor = 2, .in_prompt = true},
        {MF_ORDER_EVIDENCE + 21, "Core Time By Phase", NULL, "phase_shares",
         "core_group,phase,role,per_core_us,share_of_group,share,rank_p50_us,rank_max_us,max_rank",
         .in_prompt = true},
        {MF_ORDER_EVIDENCE + 22, "Outliers",
         "Waits are left out, as they only echo work elsewhere. More tiles make an outlier too.",
         "outliers", "among,rank,core_group,core_id,phase,self_us,median_us,excess_us",
         "-excess_us", .in_prompt = true},
        {MF_ORDER_DETAIL + 5, "Core Time",
         "A bubble is time that no label explains on that core, whatever the other cores do.",
         "core_time", NULL, "-bubble_us,-idle_us"},
        {MF_ORDER_APPENDIX + 2, "Categories By Rank", NULL, "rank_categories", NULL, "-self_us"},
    };
    for (size_t i = 0; i < MF_COUNT_OF(sections); i++)
        mf_report_section(ctx, &sections[i]);
    mf_report_color(ctx, IDLE, "#d9dde2");
    mf_report_chart(
        ctx, &(mf_chart){MF_ORDER_EVIDENCE + 20, "self_time", "stacked", "Self Time By Category",
                         "rank_categories", "core_group,rank", "category", "per_core_us",
                         .text = "One bar for each core group and rank, per core. The rank that "
                                 "the others wait for has the least waiting."});
}

void describe_self_time(mf_context *ctx)
{
    const mf_table *cores = mf_table_find(ctx, core_time_table.name);
    if (cores) {
        describe_cores(ctx);
        chart_cores(ctx, cores);
    }
    mf_report_section(ctx, &(mf_section){MF_ORDER_DETAIL + 6, "Self Time", NULL,
                                         self_time_table.name, NULL, "-self_us"});
    mf_report_section(ctx, &(mf_section){MF_ORDER_APPENDIX + 1, "Spread Over Cores", NULL,
                                         core_spread_table.name,
                                         "rank,core_group,phase,cores,p50_us,p90_us,max_us,"
                                         "max_core_id",
                                         "-max_us"});
}
