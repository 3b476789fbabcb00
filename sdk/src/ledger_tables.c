#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/tables.h>

#define MIN_SHARE 0.05
#define CAUSE_COLUMN MF_STR_COLUMN("cause", "The cause's id, such as data_loading or compute.")
#define DETAIL_COLUMN MF_STR_COLUMN("detail", "The function, call or stage.")
#define OWNER_COLUMN MF_INT_COLUMN("owner", "", "The source that holds it.")

const mf_table_decl mf_time_ledger_table = {
    .name = "time_ledger",
    .help = "Each moment of the critical path, booked once to its cause, largest first.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_LEDGER_COLUMNS),
};

const mf_table_decl mf_cause_gains_table = {
    .name = "cause_gains",
    .help = "The wall time of a replay with a cause halved or gone, largest gain first.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        CAUSE_COLUMN, DETAIL_COLUMN,
        MF_INT_COLUMN("rank", "", "The rank that is changed; empty for all."),
        MF_STR_COLUMN("meaning", "The change in plain words, in the run's language."),
        MF_INT_COLUMN("steps", "", "The steps that the times cover; empty when there are none."),
        MF_NS_COLUMN("before_ns", "The wall time as captured."),
        MF_NS_COLUMN("halved_ns", "The wall time with the cause halved."),
        MF_NS_COLUMN("gone_ns", "The wall time without the cause."),
        MF_STR_COLUMN("command", "The what-if command that repeats the replay without it.")),
};

const mf_table_decl mf_what_if_table = {
    .name = "what_if",
    .help = "The wall time of the steps as captured, and replayed with all the changes.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("change", "The changes, as they were asked for."),
                          MF_NS_COLUMN("before_ns", "As captured."),
                          MF_NS_COLUMN("after_ns", "With the changes."),
                          MF_NS_COLUMN("gain_ns", "The difference; negative for a loss.")),
};

const mf_table_decl mf_time_path_table = {
    .name = "time_path",
    .help = "The critical path in time order, in the clock of each source.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(OWNER_COLUMN, MF_INT_COLUMN("rank", "", "The rank."),
                   MF_INT_COLUMN("track", "", "The thread or stream, as a row of tracks."),
                   MF_NS_COLUMN("start_ns", "The start."), MF_NS_COLUMN("end_ns", "The end.")),
};

const mf_table_decl mf_finding_places_table = {
    .name = "finding_places",
    .help = "Where on the timeline a finding shows best, and the same moment on a typical peer.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("place", "Its id, which the finding's evidence names as its table."),
        MF_STR_COLUMN("part", "culprit or peer."), OWNER_COLUMN,
        MF_INT_COLUMN("rank", "", "The rank."),
        MF_NS_COLUMN("start_ns", "The start of what to show; the same moment for both parts."),
        MF_NS_COLUMN("end_ns", "Its end.")),
};

const mf_table_decl mf_start_up_waits_table = {
    .name = "start_up_waits",
    .help = "What a rank waited for others whose profilers started later. It is in no verdict.",
    .flags = MF_TABLE_CROSSES,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."), MF_NS_COLUMN("time_ns", "The wait.")),
};

const mf_table_decl mf_task_savings_table = {
    .name = "task_savings",
    .help = "The part of a device task that a known change would save.",
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("task", "", "The task, as a row of device_tasks."), CAUSE_COLUMN,
                   DETAIL_COLUMN, MF_NS_COLUMN("saved_ns", "The part; at most the task's length.")),
};

const mf_table_decl mf_judging_table = {
    .name = "judging",
    .help = "What the comparison of ranks asks of the findings.",
    .flags = MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(
        MF_REAL_COLUMN("min_share", "", "The least gain that matters."),
        MF_INT_COLUMN("is_for_ranks", "", "1 when only culprits among the ranks are asked for.")),
};

void mf_judging_set(mf_context *ctx, double min_share, bool is_for_ranks)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_judging_table), mf_cell_real(min_share),
              mf_cell_int(is_for_ranks));
}

mf_judging mf_judging_get(mf_context *ctx)
{
    const mf_table *asked = mf_table_find(ctx, mf_judging_table.name);
    if (!asked || asked->row_count == 0)
        return (mf_judging){MIN_SHARE, false};
    return (mf_judging){mf_reals(ctx, asked, "min_share")[0],
                        mf_ints(ctx, asked, "is_for_ranks")[0] != 0};
}

const mf_table_decl mf_graph_verdict_table = {
    .name = "graph_verdict",
    .help = "What the wait graph tells the comparison of ranks.",
    .columns = MF_COLUMNS(
        MF_INT_COLUMN("checked_ranks", "", "The ranks that it can vouch for; 0 when in doubt."),
        MF_INT_COLUMN("culprit_level", "", "From 0 for no culprit to 3 for a high finding.")),
};

mf_level mf_culprit_level(mf_context *ctx)
{
    const mf_table *findings = mf_table_create(ctx, &mf_findings_table);
    const mf_str *explains = mf_strs(ctx, findings, "explains");
    mf_level highest = MF_INFO, level;
    for (size_t row = 0; row < findings->row_count; row++) {
        if (mf_list_contains(mf_text(ctx, explains[row]), "waiting") &&
            !mf_equal(mf_text(ctx, mf_strs(ctx, findings, "subject")[row]), "{}") &&
            mf_parse_level(mf_text(ctx, mf_strs(ctx, findings, "severity")[row]), &level))
            highest = MF_MAX(highest, level);
    }
    return highest;
}

mf_level mf_severity_of_gain(int64_t gain_ns, int64_t whole_ns)
{
    const double share = mf_ratio(gain_ns, whole_ns);
    return share >= 2 * MIN_SHARE ? MF_HIGH : share >= MIN_SHARE ? MF_MEDIUM : MF_LOW;
}
