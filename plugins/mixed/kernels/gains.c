/* Findings on the savings of all sources, and on where the kernel time goes. */
#include "savings.h"
#include "summary.h"

#include <math.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/general/next_command.h>
#include <moeflow/sdk/report/chart_data.h>
#include <moeflow/sdk/report/display.h>

#define MAX_FINDINGS 5
#define MAX_SHAPE_NOTES 6
#define MAX_LISTED 3
#define MUCH_UNRATED 0.25
#define NEARLY_ALL 0.9
/* A smaller gain, as a share of the wall time, stays in the table. */
#define LEAST_GAIN 0.005

/* One cause and detail in all sources. The times are means per device. */
typedef struct pooled_saving {
    size_t row; /* of the source that saves the most */
    int64_t run_count, time_ns, saved_ns, gain_ns, whole_ns;
    bool is_replayed;
} pooled_saving;

static int64_t sum_rows(const int64_t *cells, const uint32_t *rows, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = mf_add_ns(sum, cells[rows ? rows[i] : i]);
    return sum;
}

/* The shards of version 1.0.0 have no totals. */
static int64_t total_of(mf_context *ctx, const char *column)
{
    const mf_table *totals = mf_table_find(ctx, totals_table.name);
    return totals ? sum_rows(mf_ints(ctx, totals, column), NULL, totals->row_count) : 0;
}

double kernel_share_of_wall(mf_context *ctx)
{
    return mf_ratio(total_of(ctx, "kernel_ns"), total_of(ctx, "wall_ns"));
}

int section_order(mf_context *ctx, const settings *asked, int order)
{
    const bool is_unrated =
        !asked->is_standalone &&
        mf_ratio(total_of(ctx, "unrated_ns"), total_of(ctx, "compute_ns")) >= NEARLY_ALL;
    return is_unrated ? order - MF_ORDER_EVIDENCE + MF_ORDER_DETAIL : order;
}

static const char *text_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return ctx->host->text(ctx, mf_strs(ctx, table, column)[row]);
}

/* Those of the first source that has any; the ranks of a job say the same. */
static mf_texts shape_sentences(mf_context *ctx)
{
    const mf_table *notes = mf_table_find(ctx, shape_notes_table.name);
    const int64_t *sources = mf_find_ints(notes, "source");
    mf_texts sentences = {0};
    for (size_t row = 0;
         sources && row < MF_MIN(notes->row_count, MAX_SHAPE_NOTES) && sources[row] == sources[0];
         row++)
        *MF_PUSH(ctx, &sentences) = text_at(ctx, notes, "note", row);
    return sentences;
}

void report_shape_notes(mf_context *ctx, const settings *asked)
{
    const mf_texts sentences = shape_sentences(ctx);
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < sentences.count; i++) {
        mf_putf(&text, "%s%s", i > 0 ? "\n" : "", sentences.items[i]);
        if (asked->is_standalone)
            mf_note(ctx, "%s", sentences.items[i]);
    }
    if (sentences.count > 0)
        mf_report_section(ctx, &(mf_section){section_order(ctx, asked, ORDER_ROOFS),
                                             "Kernels: Where the Shapes Come From",
                                             mf_buffer_text(&text)});
}

static void take_replayed_gain(mf_context *ctx, mf_str cause_id, mf_str detail,
                               pooled_saving *pooled)
{
    const mf_table *gains = mf_table_find(ctx, mf_cause_gains_table.name);
    if (!gains)
        return;
    const mf_str *causes = mf_strs(ctx, gains, "cause"), *details = mf_strs(ctx, gains, "detail");
    const int64_t *before_ns = mf_ints(ctx, gains, "before_ns"),
                  *gone_ns = mf_ints(ctx, gains, "gone_ns");
    for (size_t row = 0; row < gains->row_count && !pooled->is_replayed; row++) {
        if (causes[row] == cause_id && details[row] == detail) {
            pooled->gain_ns = mf_length_ns(gone_ns[row], before_ns[row]);
            pooled->whole_ns = before_ns[row];
            pooled->is_replayed = true;
        }
    }
}

static pooled_saving pool(mf_context *ctx, const settings *asked, const mf_table *table,
                          const uint32_t *rows, size_t count)
{
    const int64_t counted = total_of(ctx, "devices"), devices = MF_MAX(counted, 1);
    const int64_t *saved_ns = mf_ints(ctx, table, "saving_us");
    pooled_saving pooled = {
        .row = rows[0],
        .run_count = (sum_rows(mf_ints(ctx, table, "runs"), rows, count) + devices - 1) / devices,
        .time_ns = sum_rows(mf_ints(ctx, table, "time_us"), rows, count) / devices,
        .saved_ns = sum_rows(saved_ns, rows, count) / devices,
        .whole_ns = total_of(ctx, asked->is_standalone ? "kernel_ns" : "wall_ns") / devices};
    for (size_t i = 0; i < count; i++)
        pooled.row = saved_ns[rows[i]] > saved_ns[pooled.row] ? rows[i] : pooled.row;
    pooled.gain_ns = pooled.saved_ns;
    take_replayed_gain(ctx, mf_strs(ctx, table, "cause")[rows[0]],
                       mf_strs(ctx, table, "detail")[rows[0]], &pooled);
    return pooled;
}

static const char *megabytes_text(mf_context *ctx, int64_t bytes)
{
    return mf_display_number(ctx, (double)bytes / 1e6);
}

static void describe_chain(mf_context *ctx, const mf_table *table, const pooled_saving *pooled,
                           mf_finding *finding)
{
    const size_t row = pooled->row;
    const char *name = text_at(ctx, table, "detail", row),
               *module = text_at(ctx, table, "module", row);
    const char *fused = text_at(ctx, table, "fused", row);
    const int64_t bytes = mf_ints(ctx, table, "bytes")[row];
    mf_finding_subject_text(finding, "chain", name);
    if (module) {
        mf_finding_subject_text(finding, "module", module);
        name = mf_tr(ctx, "%s in %s", name, module);
    }
    finding->title =
        mf_tr(ctx, "%s is an unfused chain of %lld kernels, and takes %s in %lld run(s)", name,
              (long long)mf_ints(ctx, table, "launch_count")[row],
              mf_duration_text(ctx, pooled->time_ns), (long long)pooled->run_count);
    mf_finding_evidence(finding, table->name,
                        mf_tr(ctx, "One run takes %s: %s.",
                              mf_duration_text(ctx, mf_ints(ctx, table, "run_ns")[row]),
                              text_at(ctx, table, "kernels", row)));
    finding->confidence = bytes == MF_NULL_INT ? MF_LOW : MF_MEDIUM;
    mf_finding_evidence(
        finding, table->name,
        bytes == MF_NULL_INT
            ? mf_tr(ctx, "No shapes are recorded, so the kernels are taken to work on one tensor, "
                         "and the fused kernel to last twice as long as the longest of them.")
            : mf_tr(ctx,
                    "Its kernels move %s MB, and one kernel would move %s MB. That kernel is taken "
                    "to run at the chain's own rate, and to be no faster than its longest member.",
                    megabytes_text(ctx, bytes),
                    megabytes_text(ctx, mf_ints(ctx, table, "fused_bytes")[row])));
    mf_finding_evidence(finding, table->name,
                        mf_tr(ctx,
                              "The host would also launch %lld kernels fewer in each run, which "
                              "the gain does not count.",
                              (long long)mf_ints(ctx, table, "launch_count")[row] - 1));
    finding->advice =
        fused ? mf_tr(ctx,
                      "Replace the chain with one fused kernel (%s), or compile its module with "
                      "torch.compile.",
                      fused)
              : mf_tr(ctx, "Fuse the chain: compile its function with torch.compile, or write one "
                           "kernel for it. Casts and copies in it may be needless.");
}

static void describe_slow_kernel(mf_context *ctx, const mf_table *table,
                                 const pooled_saving *pooled, mf_finding *finding)
{
    const size_t row = pooled->row;
    const char *detail = text_at(ctx, table, "detail", row),
               *function = text_at(ctx, table, "kernels", row),
               *like = text_at(ctx, table, "like", row);
    const int64_t run_ns = mf_ints(ctx, table, "run_ns")[row],
                  like_ns = mf_ints(ctx, table, "like_ns")[row];
    const int64_t bytes = mf_ints(ctx, table, "bytes")[row];
    const double share = mf_reals(ctx, table, "like_share")[row];
    const double pct = 100 * share * mf_ratio(like_ns, run_ns);
    const bool is_down = mf_equal(detail, DETAIL_EXPERT_DOWN),
               is_expert = is_down || mf_equal(detail, DETAIL_EXPERT_UP);
    function = function ? function : detail;
    mf_finding_subject_text(finding, "kernel", is_expert ? function : detail);
    mf_finding_subject_text(finding, "like", like);
    if (is_down)
        finding->title = mf_tr(ctx,
                               "The experts' down projection (%s) runs at %.0f %% of the rate of "
                               "their gate and up projection",
                               function, pct);
    else if (is_expert)
        finding->title = mf_tr(ctx,
                               "The experts' gate and up projection (%s) runs at %.0f %% of the "
                               "rate of their down projection",
                               function, pct);
    else
        finding->title =
            mf_tr(ctx, "%s runs at %.0f %% of the rate of its like, %s", detail, pct, like);
    mf_finding_evidence(
        finding, table->name,
        mf_tr(
            ctx,
            "It has %.2f times the work of %s, and takes %s against %s. Its %lld launches take %s.",
            share, like, mf_duration_text(ctx, run_ns), mf_duration_text(ctx, like_ns),
            (long long)pooled->run_count, mf_duration_text(ctx, pooled->time_ns)));
    finding->confidence = bytes == MF_NULL_INT ? MF_LOW : MF_MEDIUM;
    mf_finding_evidence(
        finding, table->name,
        bytes == MF_NULL_INT
            ? mf_tr(ctx, "The sizes are not all known. The two are told by their order, and their "
                         "work by the share of the weights that each reads.")
            : mf_tr(ctx, "It moves %s MB at %s GB/s; its like reaches %s GB/s.",
                    megabytes_text(ctx, bytes), mf_display_number(ctx, mf_ratio(bytes, run_ns)),
                    mf_display_number(ctx,
                                      mf_reals(ctx, table, "like_bytes")[row] / (double)like_ns)));
    const mf_texts notes = shape_sentences(ctx);
    for (size_t i = 0; i < notes.count; i++)
        mf_finding_evidence(finding, table->name, notes.items[i]);
    finding->advice =
        is_expert ? mf_tr(ctx, "Tune this projection by itself: it often inherits the other's "
                               "configuration. Try other tile sizes, split-K and pipeline depths "
                               "for its shape, or another MoE backend of the engine.")
                  : mf_tr(ctx,
                          "Tune %s for this shape: let the library search for a kernel (TunableOp, "
                          "max-autotune, AOE), align the sizes to 128 or 256, or store an operand "
                          "transposed.",
                          function);
}

static void add_saving_finding(mf_context *ctx, const settings *asked, const mf_table *table,
                               const pooled_saving *pooled)
{
    const bool is_chain = mf_equal(text_at(ctx, table, "cause", pooled->row), CAUSE_UNFUSED_CHAIN);
    mf_finding finding =
        mf_finding_create(ctx, is_chain ? "kernels.unfused_chain" : "kernels.slow_kernel",
                          mf_severity_of_gain(pooled->gain_ns, pooled->whole_ns));
    finding.impact_ns = pooled->gain_ns;
    if (is_chain)
        describe_chain(ctx, table, pooled, &finding);
    else
        describe_slow_kernel(ctx, table, pooled, &finding);
    const char *saved = mf_duration_text(ctx, pooled->saved_ns);
    mf_finding_evidence(
        &finding, pooled->is_replayed ? mf_cause_gains_table.name : table->name,
        pooled->is_replayed
            ? mf_tr(ctx,
                    "The kernels would be %s shorter, and a replay of the job then gains %s of %s.",
                    saved, mf_duration_text(ctx, pooled->gain_ns),
                    mf_duration_text(ctx, pooled->whole_ns))
            : mf_tr(ctx,
                    "The kernels would be %s shorter, of %s; the job gains that only where it "
                    "waits for them.",
                    saved, mf_duration_text(ctx, pooled->whole_ns)));
    if (!asked->is_standalone)
        finding.next_command = mf_command_on_sources(ctx, "kernels", NULL);
    mf_finding_add(ctx, &finding);
}

void report_savings(mf_context *ctx, const settings *asked)
{
    const mf_table *table = mf_table_find(ctx, savings_table.name);
    if (!table || table->row_count == 0)
        return;
    const mf_buckets groups = mf_group_by(ctx, table, "cause,detail");
    pooled_saving *pooled = MF_NEW(ctx, pooled_saving, groups.count);
    int64_t *keys = MF_NEW(ctx, int64_t, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        pooled[i] = pool(ctx, asked, table, mf_bucket(&groups, i), mf_bucket_size(&groups, i));
        keys[i] = -pooled[i].gain_ns;
    }
    uint32_t *order = mf_row_numbers(ctx, groups.count);
    mf_sort_rows_by_key(ctx, order, groups.count, keys);
    for (size_t i = 0; i < MF_MIN(groups.count, MAX_FINDINGS); i++) {
        if (mf_ratio(pooled[order[i]].gain_ns, pooled[order[i]].whole_ns) >= LEAST_GAIN)
            add_saving_finding(ctx, asked, table, &pooled[order[i]]);
    }
    report_filled_section(
        ctx, table,
        (mf_section){
            ORDER_SAVINGS, "Kernels: Gains to Expect",
            "Chains that one kernel could do, and kernels that another on the same device outruns "
            "by far. The bytes are those of the run that saves the most.",
            .columns = "cause,detail,module,runs,time_us,saving_us,bytes,fused_bytes,like,kernels",
            .sort = "-saving_us", .in_prompt = true});
}

typedef struct ranked_times {
    mf_buckets groups;
    uint32_t *order;
    int64_t *less_ns; /* negative, so that the most comes first */
} ranked_times;

static ranked_times rank_times(mf_context *ctx, const mf_table *times, const char *columns)
{
    ranked_times ranked = {mf_group_by(ctx, times, columns)};
    ranked.order = mf_row_numbers(ctx, ranked.groups.count);
    ranked.less_ns = MF_NEW(ctx, int64_t, ranked.groups.count);
    for (size_t i = 0; i < ranked.groups.count; i++)
        ranked.less_ns[i] = -sum_rows(mf_ints(ctx, times, "time_ns"), mf_bucket(&ranked.groups, i),
                                      mf_bucket_size(&ranked.groups, i));
    mf_sort_rows_by_key(ctx, ranked.order, ranked.groups.count, ranked.less_ns);
    return ranked;
}

static const char *ranked_name(mf_context *ctx, const mf_table *times, const ranked_times *ranked,
                               const char *column, size_t place)
{
    return kernel_op_text(
        ctx, &(kernel){.op = mf_strs(ctx, times,
                                     column)[mf_bucket(&ranked->groups, ranked->order[place])[0]]});
}

static const char *largest_shares(mf_context *ctx, const mf_table *times,
                                  const ranked_times *ranked, const char *column, int64_t whole_ns)
{
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(ranked->groups.count, MAX_LISTED); i++)
        mf_put_list_item(&text,
                         mf_format(ctx, "%s %.0f %%",
                                   mf_chart_word(ctx, ranked_name(ctx, times, ranked, column, i)),
                                   100 * mf_ratio(-ranked->less_ns[ranked->order[i]], whole_ns)));
    return mf_buffer_text(&text);
}

void report_largest_stage(mf_context *ctx, const settings *asked)
{
    const mf_table *times = mf_table_find(ctx, stage_times_table.name);
    const int64_t compute_ns = total_of(ctx, "compute_ns");
    if (!times || mf_ratio(total_of(ctx, "unrated_ns"), compute_ns) < MUCH_UNRATED)
        return;
    const ranked_times stages = rank_times(ctx, times, "stage"),
                       kernels = rank_times(ctx, times, "stage,op");
    const char *stage = ranked_name(ctx, times, &stages, "stage", 0);
    const bool is_named = !mf_equal(stage, MF_STAGE_NAME_OTHER);
    size_t place = 0;
    while (is_named && !mf_equal(ranked_name(ctx, times, &kernels, "stage", place), stage))
        place++;
    const char *name = ranked_name(ctx, times, &kernels, "op", place);
    const double kernel_pct = 100 * mf_ratio(-kernels.less_ns[kernels.order[place]], compute_ns);
    mf_finding finding = mf_finding_create(ctx, "kernels.largest_stage", MF_INFO);
    if (is_named)
        mf_finding_subject_text(&finding, "stage", stage);
    mf_finding_subject_text(&finding, "kernel", name);
    finding.title =
        is_named
            ? mf_tr(ctx,
                    "The stage %s fills %.0f %% of the compute time, and its kernel %s %.0f %%",
                    mf_chart_word(ctx, stage),
                    100 * mf_ratio(-stages.less_ns[stages.order[0]], compute_ns), name, kernel_pct)
            : mf_tr(ctx, "%s fills %.0f %% of the compute time", name, kernel_pct);
    const char *table = mf_table_find(ctx, groups_table.name) ? groups_table.name : "kernel_stats";
    mf_finding_evidence(&finding, table,
                        mf_tr(ctx, "The largest stages: %s.",
                              largest_shares(ctx, times, &stages, "stage", compute_ns)));
    mf_finding_evidence(&finding, table,
                        mf_tr(ctx, "The largest kernels: %s.",
                              largest_shares(ctx, times, &kernels, "op", compute_ns)));
    finding.advice =
        mf_table_find(ctx, groups_table.name)
            ? mf_tr(ctx, "Look at these kernels first.")
            : mf_tr(ctx, "Look at these kernels first. To rate them, record shapes or pipe "
                         "counters; for kernels inside graphs, keep the trace of graph capture "
                         "beside the run, or pass --model.");
    if (!asked->is_standalone)
        finding.next_command = mf_command_on_sources(ctx, "kernels", NULL);
    mf_finding_add(ctx, &finding);
}
