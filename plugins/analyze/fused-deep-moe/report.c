/* One finding for each cause, however many launches show it. */
#include "verdict.h"

#define MAX_FINDINGS 12
/* Of the wall time of the launches that have the cause, and of all launches. */
#define MAJOR_SHARE 0.05
#define MINOR_OVERALL_SHARE 0.02

const mf_table_decl causes_table = {
    "moe_causes", "The causes found in each launch.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_INT_COLUMN("launch", "", "The launch's number in this run, from 0."),
               MF_STR_COLUMN("rule", "The cause."), MF_INT_COLUMN("rank", "", "The rank."),
               MF_INT_COLUMN("expert", "", "The expert's index on its rank."),
               MF_STR_COLUMN("core_group", "The core group."),
               MF_INT_COLUMN("core_id", "", "The core's id."),
               MF_US_COLUMN("impact_us", "A bound on what removing it would save."),
               MF_US_COLUMN("lag_us", "How long after a typical rank this one finishes."),
               MF_US_COLUMN("wall_us", "The launch's wall time."))};

/* A cause over all launches. */
typedef struct recurrence {
    const cause *shown; /* that of median impact */
    size_t launch_count;
    mf_level severity;
} recurrence;

static int64_t expert_of(const cause *self)
{
    return self->kind == HOT_EXPERT ? self->expert.index : MF_NULL_INT;
}

static const char *rule_of(mf_context *ctx, const cause *self)
{
    return mf_format(ctx, "moe.%s", CAUSE_NAMES[self->kind]);
}

static mf_level severity_of(const verdict *self, const cause *shown, size_t launch_count)
{
    const double share = mf_ratio(shown->impact_ns, shown->wall_ns);
    const bool is_usual = launch_count * 2 >= self->launch_count;
    if (shown->kind > HOT_EXPERT)
        return is_usual ? MF_MEDIUM : MF_LOW;
    if (!is_usual &&
        share * (double)launch_count < MINOR_OVERALL_SHARE * (double)self->launch_count)
        return MF_LOW;
    const bool is_major = share >= MAJOR_SHARE;
    const bool has_peers = shown->rank_count > 1 || shown->kind == SLOW_CORE;
    return is_usual && is_major && has_peers ? MF_HIGH : MF_MEDIUM;
}

static int compare_recurrences(const void *user, uint32_t a, uint32_t b)
{
    const recurrence *all = user;
    if (all[a].severity != all[b].severity)
        return MF_COMPARE(all[b].severity, all[a].severity);
    return MF_COMPARE(all[b].shown->impact_ns, all[a].shown->impact_ns);
}

static recurrence *find_recurrences(const verdict *self, size_t *count)
{
    mf_context *ctx = self->ctx;
    const cause_list *causes = &self->causes;
    mf_groups keys = mf_groups_create(ctx, 5);
    uint32_t *key_of_cause = MF_NEW(ctx, uint32_t, causes->count);
    int64_t *impacts_ns = MF_NEW(ctx, int64_t, causes->count);
    for (size_t i = 0; i < causes->count; i++) {
        const cause *each = &causes->items[i];
        const mf_str place = each->kind == UNTRACED_RANK ? each->phase : each->core.group;
        key_of_cause[i] = mf_groups_add(
            &keys, MF_KEY(each->kind, each->rank, expert_of(each), place, each->core.id));
        impacts_ns[i] = each->impact_ns;
    }
    const mf_buckets same = mf_bucket_rows(ctx, key_of_cause, causes->count, keys.count);
    recurrence *found = MF_NEW(ctx, recurrence, same.count);
    for (size_t i = 0; i < same.count; i++) {
        const size_t launch_count = mf_bucket_size(&same, i);
        mf_sort_rows_by_key(ctx, same.rows + same.starts[i], launch_count, impacts_ns);
        const cause *shown = &causes->items[mf_bucket(&same, i)[launch_count / 2]];
        found[i] = (recurrence){shown, launch_count, severity_of(self, shown, launch_count)};
    }
    *count = same.count;
    return found;
}

static void add_gain(const verdict *self, const recurrence *found, mf_finding *finding)
{
    mf_context *ctx = self->ctx;
    const cause *shown = found->shown;
    const char *impact = mf_duration_text(ctx, shown->impact_ns);
    const char *wall = mf_duration_text(ctx, shown->wall_ns);
    mf_finding_evidence(
        finding, causes_table.name,
        shown->is_hidden
            ? mf_tr(ctx,
                    "A larger cause runs beside it. Once that is gone, removing this one "
                    "saves up to about %s.",
                    impact)
            : mf_tr(ctx, "Removing it saves up to about %s of the launch's %s (%.0f%%).", impact,
                    wall, 100 * mf_ratio(shown->impact_ns, shown->wall_ns)));
    mf_finding_evidence(finding, causes_table.name,
                        shown->is_replayed
                            ? mf_tr(ctx, "That is the gain of a replay of the launch without it.")
                            : mf_tr(ctx, "That is estimated from its sign, and not replayed."));
    if (self->launch_count < 2)
        return;
    finding->title = mf_tr(ctx, "%s (in %zu of %zu launches)", finding->title, found->launch_count,
                           self->launch_count);
    mf_finding_evidence(finding, causes_table.name,
                        mf_tr(ctx,
                              "It shows in %zu of %zu launches; the figures are of launch %lld.",
                              found->launch_count, self->launch_count, (long long)shown->launch));
}

static void report_recurrence(const verdict *self, const recurrence *found, bool is_first)
{
    mf_context *ctx = self->ctx;
    const cause *shown = found->shown;
    mf_finding finding = mf_finding_create(ctx, rule_of(ctx, shown), found->severity);
    const int doubt_count =
        shown->is_unsure + self->rules.is_weakened[shown->kind] + self->has_doubts;
    finding.confidence = doubt_count == 0 ? MF_HIGH : doubt_count == 1 ? MF_MEDIUM : MF_LOW;
    finding.impact_ns = shown->impact_ns;
    finding.location = phase_location(ctx, shown->phase);
    describe_cause(self, shown, &finding);
    add_gain(self, found, &finding);
    if (self->has_doubts)
        mf_finding_evidence(&finding, "sources",
                            mf_tr(ctx, "The trace is damaged, which makes this less sure."));
    if (is_first && shown->rank != MF_NULL_INT && shown->rank_count > 1)
        mf_finding_evidence(
            &finding, EXCERPT_ID,
            mf_tr(ctx, "The timeline in report.html shows it beside a typical rank."));
    mf_finding_add(ctx, &finding);
}

const cause *report_causes(const verdict *self)
{
    mf_context *ctx = self->ctx;
    mf_table *table = mf_table_create(ctx, &causes_table);
    for (size_t i = 0; i < self->causes.count; i++) {
        const cause *each = &self->causes.items[i];
        MF_APPEND(ctx, table, mf_cell_int(each->launch), mf_cell_text(rule_of(ctx, each)),
                  mf_cell_int(each->rank), mf_cell_int(expert_of(each)),
                  mf_cell_str(each->core.group), mf_cell_int(each->core.id),
                  mf_cell_int(each->impact_ns), mf_cell_int(each->lag_ns),
                  mf_cell_int(each->wall_ns));
    }
    size_t count = 0;
    const recurrence *found = find_recurrences(self, &count);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_recurrences, found);
    for (size_t i = 0; i < MF_MIN(count, MAX_FINDINGS); i++)
        report_recurrence(self, &found[order[i]], i == 0);
    if (count > MAX_FINDINGS) {
        mf_finding rest = mf_finding_create(ctx, "moe.more_causes", MF_INFO);
        rest.title = mf_tr(ctx, "%zu smaller or rarer causes are only in moe_causes.csv",
                           count - MAX_FINDINGS);
        rest.advice = mf_tr(ctx, "A culprit that changes from launch to launch points to the "
                                 "routing or the host, and not to one device.");
        mf_finding_add(ctx, &rest);
    }
    const bool is_major = count > 0 && found[order[0]].severity >= MF_MEDIUM;
    return is_major ? found[order[0]].shown : NULL;
}
