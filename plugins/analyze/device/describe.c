/* The sections and charts of the device analysis. */
#include "sums.h"

#define TIME_CHART "device_time"

static const mf_section SECTIONS[] = {
    {MF_ORDER_EVIDENCE + 40, "Triage",
     "A device is host-bound with over 20% free time, else compute-bound with over 85% compute, "
     "else communication-bound with over 10% exposed communication.",
     "triage", .in_prompt = true},
    {MF_ORDER_EVIDENCE + 41, "Step Times",
     "Where the period is longer than the step, the device is free between the steps.",
     "step_summary", .in_prompt = true},
    {MF_ORDER_EVIDENCE + 42, "Stages Of A Mean Step",
     "Own times add up to the step: communication counts only where no compute hides it.",
     "step_stages", .row_factor = 2, .in_prompt = true},
    {MF_ORDER_EVIDENCE + 45, "Slowest Steps", NULL, "steps",
     "rank,step,mode,batch,tokens,origin,layers,step_us,compute_us,exposed_comm_us,copy_us,idle_us",
     "-step_us"},
    {MF_ORDER_EVIDENCE + 46, "Longest Idle Gaps",
     "host_late: the next task was launched after the gap began. queued: it was waiting on the "
     "same stream already. stream_wait: it was waiting for another stream.",
     "idle_gaps",
     "rank,step,gap_us,cause,host_code,launch_delay_us,previous_kernel,next_kernel,operator,sync",
     "-gap_us", .in_prompt = true},
    {MF_ORDER_DETAIL + 30, "Device Breakdown", NULL, "device_breakdown"},
    {MF_ORDER_DETAIL + 31, "Stages By Rank", NULL, "stage_summary", .row_factor = 2},
    {MF_ORDER_DETAIL + 32, "Idle Time By Cause", NULL, "idle_causes", NULL, "-total_us"},
    {MF_ORDER_EVIDENCE + 47, "Operators", NULL, "operator_stats", NULL, "-total_us",
     .in_prompt = true},
    {MF_ORDER_DETAIL + 34, "Kernels By Name", NULL, "kernel_stats",
     "rank,name,stage,count,total_us,own_us,avg_us,max_us,share", "-total_us"},
    {MF_ORDER_DETAIL + 35, "Kernels By Host Range",
     "A kernel belongs to the range in which it was launched, however much later it ran.",
     "kernels_by_range", NULL, "-sum_ns", .in_prompt = true},
    {MF_ORDER_DETAIL + 36, "Kernels By Framework Operator", NULL, "kernels_by_operator", NULL,
     "-sum_ns"},
    {MF_ORDER_DETAIL + 36, "Host Calls", NULL, "host_calls", NULL, "-self_us"},
    {MF_ORDER_DETAIL + 37, "Slowest Layers",
     "Layers are inferred from the repeating kernel sequence, and numbered within their step.",
     "layers", NULL, "-p50_us"},
    {MF_ORDER_DETAIL + 38, "Step Trace Time",
     "As the Ascend profiler counts: fused dispatch and combine kernels are computing here.",
     "step_trace_time"},
};

static const mf_chart CHARTS[] = {
    {MF_ORDER_EVIDENCE + 40, TIME_CHART, "stacked", "Device Time By Rank", "device_time", "rank",
     "part", "time_us"},
    {MF_ORDER_EVIDENCE + 42, TIME_CHART, "stacked", "A Mean Step By Stage", "step_stages", "mode",
     "stage", "own_us"},
};

static const char *const STAGE_COLORS[][2] = {
    {"attention", "#7b61b3"},    {"routing", "#c58a2c"},
    {"dispatch", "#25966f"},     {"combine", "#7cc47f"},
    {"collective", "#1b6b6b"},   {"expert_matmul", "#2f7ebc"},
    {"dense_matmul", "#8db8e0"}, {"activation_quant", "#b85c9e"},
    {"norm", "#e3b5d6"},         {"copy", "#e0c56e"},
    {"idle", "#d64f45"},         {"optimizer", "#8c6239"},
    {"convolution", "#3fb3c4"},
};

typedef struct time_part {
    const char *column, *title, *color;
} time_part;

/* The last part is the free time that the others leave. */
static void write_device_time(mf_context *ctx)
{
    const time_part parts[] = {{"compute_us", mf_tr(ctx, "compute"), "#2f7ebc"},
                               {"exposed_comm_us", mf_tr(ctx, "exposed communication"), "#25966f"},
                               {"copy_us", mf_tr(ctx, "copies"), "#e0c56e"},
                               {"host_late_us", mf_tr(ctx, "idle: host late"), "#d64f45"},
                               {"queued_us", mf_tr(ctx, "idle: queued"), "#e8a09a"},
                               {"stream_wait_us", mf_tr(ctx, "idle: stream wait"), "#c58a2c"},
                               {"free_us", mf_tr(ctx, "free: cause unknown"), "#9a9a9a"}};
    enum { FIRST_FREE_PART = 2, LAST_PART = MF_COUNT_OF(parts) - 1 };
    const mf_table *triage = mf_table_get(ctx, triage_table.name);
    const uint32_t *order = mf_table_order(ctx, triage, "rank");
    mf_table *table = mf_table_create(ctx, &device_time_table);
    for (size_t i = 0; i < triage->row_count; i++) {
        int64_t explained_ns = 0;
        for (size_t part = 0; part <= LAST_PART; part++) {
            int64_t time_ns = MF_MAX(mf_ints(ctx, triage, parts[part].column)[order[i]], 0);
            time_ns -= part == LAST_PART ? explained_ns : 0;
            add_ns(&explained_ns, part >= FIRST_FREE_PART ? time_ns : 0);
            if (time_ns > 0)
                MF_APPEND(ctx, table, mf_cell_int(mf_ints(ctx, triage, "rank")[order[i]]),
                          mf_cell_text(parts[part].title), mf_cell_int(time_ns));
        }
    }
    for (size_t part = 0; part <= LAST_PART; part++)
        mf_report_color(ctx, parts[part].title, parts[part].color);
}

void describe_report(mf_context *ctx)
{
    write_device_time(ctx);
    for (size_t i = 0; i < MF_COUNT_OF(SECTIONS); i++)
        mf_report_section(ctx, &SECTIONS[i]);
    for (size_t i = 0; i < MF_COUNT_OF(CHARTS); i++)
        mf_report_chart(ctx, &CHARTS[i]);
    for (size_t i = 0; i < MF_COUNT_OF(STAGE_COLORS); i++)
        mf_report_color(ctx, STAGE_COLORS[i][0], STAGE_COLORS[i][1]);
}
