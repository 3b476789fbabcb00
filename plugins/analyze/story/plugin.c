/* Turns the ledger and its gains into what reports say first, and keeps a device's report short. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/story.h>

#define MAX_ITEMS 12
#define MAX_CHANGES 5
/* Counts of intervals, and views by core, which say nothing of threads and streams. */
#define MINOR_TABLES "summary,sources,category_shares,phase_shares,outliers,self_time,core_heatmap"
/* A change that gains less is lost in the noise between two runs. */
#define MIN_GAIN_SHARE 0.01

/* The columns that `time_ledger` and `cause_gains` share. */
typedef struct causes {
    mf_context *ctx;
    const mf_str *ids, *details, *meanings;
    const int64_t *ranks;
    size_t count;
    bool has_many_ranks;
    mf_finding_views findings;
} causes;

static causes read_causes(mf_context *ctx, const mf_table *table)
{
    causes read = {ctx,
                   mf_strs(ctx, table, "cause"),
                   mf_strs(ctx, table, "detail"),
                   mf_strs(ctx, table, "meaning"),
                   mf_ints(ctx, table, "rank"),
                   table->row_count,
                   ctx->source_count > 1,
                   mf_read_findings(ctx)};
    for (size_t row = 0; row < table->row_count; row++)
        read.has_many_ranks |= read.ranks[row] != read.ranks[0];
    return read;
}

static const char *meaning_of(const causes *self, size_t row)
{
    return mf_text(self->ctx, self->meanings[row] ? self->meanings[row] : self->ids[row]);
}

/* In the keys of the findings that the ledger gives. */
static const char *subject_of(const causes *self, size_t row)
{
    mf_buffer json = mf_buffer_create(self->ctx);
    mf_put(&json, "{\"reason\":");
    mf_put_json_string(&json, mf_text(self->ctx, self->ids[row]));
    if (self->ranks[row] != MF_NULL_INT)
        mf_putf(&json, ",\"rank\":%lld", (long long)self->ranks[row]);
    mf_put_char(&json, '}');
    return mf_buffer_text(&json);
}

static const char *detail_of(const causes *self, size_t row)
{
    return mf_detail_word(self->ctx, mf_text(self->ctx, self->ids[row]),
                          mf_text(self->ctx, self->details[row]));
}

static const char *item_of(const causes *self, size_t row)
{
    mf_context *ctx = self->ctx;
    const char *detail = detail_of(self, row);
    const long long rank = self->ranks[row];
    if (!self->has_many_ranks || rank == MF_NULL_INT)
        return detail;
    return *detail ? mf_tr(ctx, "%s on rank %lld", detail, rank) : mf_tr(ctx, "rank %lld", rank);
}

static bool is_booked(const causes *self, const char *id)
{
    for (size_t row = 0; row < self->count; row++) {
        if (mf_equal(mf_text(self->ctx, self->ids[row]), id))
            return true;
    }
    return false;
}

/* Whether a finding of weight blames the row's rank alone for the row's cause. A reason that the
 * ledger does not book, such as a slow device, lies in compute. */
static bool is_blamed(const causes *self, size_t row)
{
    const char *rank = mf_format(self->ctx, "%lld", (long long)self->ranks[row]);
    for (size_t i = 0; i < self->findings.count; i++) {
        const mf_finding_view *finding = &self->findings.items[i];
        const char *reason = mf_subject_value(finding, "reason");
        if (finding->severity >= MF_MEDIUM && mf_equal(mf_subject_value(finding, "rank"), rank) &&
            !mf_subject_value(finding, "ranks") &&
            mf_equal(mf_text(self->ctx, self->ids[row]),
                     is_booked(self, reason) ? reason : "compute"))
            return true;
    }
    return false;
}

/* Where most of a part is. The path takes one of several equal ranks, which is no blame. */
static const char *remark_of(const causes *self, const int64_t *times_ns, const uint32_t *rows,
                             size_t count)
{
    mf_context *ctx = self->ctx;
    const uint32_t first = rows[0];
    int64_t row_lead_ns = 0, detail_lead_ns = 0, rank_lead_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t own_ns = times_ns[rows[i]];
        row_lead_ns = mf_add_ns(row_lead_ns, i == 0 ? own_ns : -own_ns);
        detail_lead_ns = mf_add_ns(
            detail_lead_ns, self->details[rows[i]] == self->details[first] ? own_ns : -own_ns);
        rank_lead_ns =
            mf_add_ns(rank_lead_ns, self->ranks[rows[i]] == self->ranks[first] ? own_ns : -own_ns);
    }
    const char *detail = detail_of(self, first);
    if (rank_lead_ns > 0 && self->has_many_ranks && is_blamed(self, first))
        return *detail && row_lead_ns > 0
                   ? mf_tr(ctx, "in %s", item_of(self, first))
                   : mf_tr(ctx, "on rank %lld", (long long)self->ranks[first]);
    return *detail && detail_lead_ns > 0 ? mf_tr(ctx, "in %s", detail) : NULL;
}

static void report_part(const causes *self, const int64_t *times_ns, const uint32_t *rows,
                        size_t count)
{
    mf_share share = {mf_time_ledger_table.name, meaning_of(self, rows[0])};
    const size_t named_count = count > MAX_ITEMS ? MAX_ITEMS - 1 : count;
    for (size_t i = 0; i < named_count; i++)
        mf_report_share(self->ctx,
                        &(mf_share){share.table, share.part, item_of(self, rows[i]),
                                    subject_of(self, rows[i]), times_ns[rows[i]],
                                    i == 0 ? remark_of(self, times_ns, rows, count) : NULL});
    for (size_t i = named_count; i < count; i++)
        share.time_ns = mf_add_ns(share.time_ns, times_ns[rows[i]]);
    share.item = mf_tr(self->ctx, "%zu others", count - named_count);
    if (named_count < count)
        mf_report_share(self->ctx, &share);
}

static void report_ledger(mf_context *ctx, const mf_table *ledger)
{
    const causes rows = read_causes(ctx, ledger);
    const int64_t *times_ns = mf_ints(ctx, ledger, "time_ns");
    const mf_buckets parts = mf_group_by(ctx, ledger, "cause");
    int64_t *keys = MF_NEW(ctx, int64_t, parts.count);
    for (size_t part = 0; part < parts.count; part++) {
        for (size_t i = 0; i < mf_bucket_size(&parts, part); i++)
            keys[part] = mf_length_ns(times_ns[mf_bucket(&parts, part)[i]], keys[part]);
    }
    uint32_t *order = mf_row_numbers(ctx, parts.count);
    mf_sort_rows_by_key(ctx, order, parts.count, keys);
    for (size_t i = 0; i < parts.count; i++)
        report_part(&rows, times_ns, mf_bucket(&parts, order[i]), mf_bucket_size(&parts, order[i]));
}

static int64_t per_step_ns(int64_t time_ns, int64_t step_count)
{
    return time_ns == MF_NULL_INT || step_count < 1 ? time_ns : time_ns / step_count;
}

/* A finding's impact is the gain of its replay. */
static bool is_remedy(const mf_finding_views *findings, int64_t gain_ns)
{
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].impact_ns == gain_ns && findings->items[i].severity >= MF_MEDIUM)
            return true;
    }
    return false;
}

static mf_change change_of(const causes *rows, const mf_table *gains, size_t row)
{
    mf_context *ctx = rows->ctx;
    const long long steps = mf_ints(ctx, gains, "steps")[row];
    const int64_t before_ns = mf_ints(ctx, gains, "before_ns")[row];
    const int64_t gone_ns = mf_ints(ctx, gains, "gone_ns")[row];
    mf_change change = {.table = mf_cause_gains_table.name,
                        .name = meaning_of(rows, row),
                        .subject = subject_of(rows, row),
                        .measure = steps == 1
                                       ? mf_tr(ctx, "The step time in a replay.")
                                       : mf_tr(ctx, "The time of the whole capture in a replay."),
                        .before_ns = per_step_ns(before_ns, steps),
                        .halved_ns = per_step_ns(mf_ints(ctx, gains, "halved_ns")[row], steps),
                        .gone_ns = per_step_ns(gone_ns, steps),
                        .command = mf_text(ctx, mf_strs(ctx, gains, "command")[row]),
                        .is_remedy = is_remedy(&rows->findings, mf_length_ns(gone_ns, before_ns))};
    if (steps > 1) {
        change.measure = mf_tr(ctx, "The step time in a replay, as the mean of %lld steps.", steps);
        change.note = mf_tr(ctx, "All steps together, with it gone: %s in place of %s.",
                            mf_duration_text(ctx, gone_ns), mf_duration_text(ctx, before_ns));
    }
    return change;
}

/* What findings ask for comes first, although work that must be done may take longer. */
static void report_gains(mf_context *ctx, const mf_table *gains)
{
    const causes rows = read_causes(ctx, gains);
    size_t count = 0;
    for (int wants_remedy = 1; wants_remedy >= 0; wants_remedy--) {
        for (size_t row = 0; row < gains->row_count && count < MAX_CHANGES; row++) {
            const mf_change change = change_of(&rows, gains, row);
            const int64_t gain_ns = mf_length_ns(change.gone_ns, change.before_ns);
            if (change.is_remedy != wants_remedy ||
                mf_ratio(gain_ns, change.before_ns) < MIN_GAIN_SHARE)
                continue;
            mf_report_change(ctx, &change);
            count++;
        }
    }
}

static mf_status run(mf_context *ctx)
{
    const mf_table *ledger = mf_table_find(ctx, mf_time_ledger_table.name);
    const mf_table *gains = mf_table_find(ctx, mf_cause_gains_table.name);
    if (ledger)
        report_ledger(ctx, ledger);
    if (gains)
        report_gains(ctx, gains);
    /* A trace from inside a kernel keeps all the sections of the Python analyzer. */
    const bool is_of_devices = (mf_table_find(ctx, "triage") || mf_table_find(ctx, "slow_ranks")) &&
                               !mf_table_find(ctx, "critical_path");
    const int64_t max_sections = mf_option_int(ctx, "max_sections");
    if (is_of_devices && max_sections > 0)
        mf_report_brief(ctx, (size_t)max_sections, MINOR_TABLES);
    return MF_OK;
}

static const mf_component story = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "story",
    .help = "Puts the ledger and the gains of changes beside the first finding, and keeps the "
            "report on a device trace short.",
    .options = MF_OPTIONS({"max_sections", MF_OPTION_COUNT, "15",
                           "The most sections of a report on a device trace; 0 shows all."}),
    .needs =
        MF_NEEDS({"time_ledger", NULL, MF_NEED_OPTIONAL}, {"cause_gains", NULL, MF_NEED_OPTIONAL},
                 {MF_FINDINGS_TABLE, NULL, MF_NEED_OPTIONAL}, {"triage", NULL, MF_NEED_OPTIONAL},
                 {"slow_ranks", NULL, MF_NEED_OPTIONAL}, {"critical_path", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(MF_STORY_TABLES),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &story)
