/* The tables and the report of a comparison. */
#include "comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An effect that is so many times smaller than the whole change is not worth naming. */
#define NEGLIGIBLE_DIVISOR 500

#define VALUE_COLUMN(name, help)                                                                   \
    {                                                                                              \
        (name), MF_INT, 3, 0, "", (help)                                                           \
    }

const mf_table_decl diff_table = {
    "diff", "What changed, largest change in time first.", MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_STR_COLUMN("table", "The table of an analysis that the figure comes from."),
        MF_STR_COLUMN("key", "The step, cause, phase, stage, kernel or rank."),
        MF_STR_COLUMN("metric", "What is measured: microseconds or a count, per step or launch."),
        VALUE_COLUMN("before", "The value before; the median, with several runs."),
        VALUE_COLUMN("after", "The value after; the median, with several runs."),
        VALUE_COLUMN("delta", "After less before."),
        MF_REAL_COLUMN("delta_pct", "%", "The change over the value before."),
        MF_STR_COLUMN("change", "up, down, same, noise, new or gone."),
        VALUE_COLUMN("noise", "The change that chance exceeds one time in twenty."),
        MF_US_COLUMN("effect_us", "What the change adds to a step, or to a core in a launch."),
        MF_STR_COLUMN("part", "The kind of key."), MF_STR_COLUMN("name", "The key, shortened."),
        MF_US_COLUMN("before_us", "The time before; empty for a count."),
        MF_US_COLUMN("after_us", "The time after."), MF_US_COLUMN("delta_us", "After less before."),
        MF_US_COLUMN("noise_us", "The change that chance exceeds one time in twenty."))};

const mf_table_decl diff_runs_table = {
    "diff_runs", "The runs that were compared.", MF_TABLE_RESULT,
    MF_COLUMNS(
        MF_STR_COLUMN("side", "before or after."),
        MF_STR_COLUMN("path", "Its folder, or its first file."),
        MF_INT_COLUMN("ranks", "", "Its ranks."),
        MF_STR_COLUMN("basis", "How its steps or launches were delimited."),
        MF_INT_COLUMN("units", "", "Its steps or launches."),
        MF_US_COLUMN("mean_us", "Their mean time."),
        MF_US_COLUMN("matched_us", "The same at the mix of workloads that is compared."),
        MF_STR_COLUMN("device", "The model of its devices."),
        MF_INT_COLUMN("world_size", "", "The ranks of its job, where a profile states them."))};

static const char *const CHANGE_NAMES[] = {"same", "noise", "up", "down", "new", "gone"};
static const char *const PART_NAMES[] = {"kernel", "phase",        "wait",     "thread", "stage",
                                         "cause",  "total",        "workload", "rank",   "host",
                                         "detail", "cause_detail", "count",    "shape"};

static int compare_measures(const void *user, uint32_t a, uint32_t b)
{
    const measure *left = (const measure *)user + a, *right = (const measure *)user + b;
    if ((left->kind == PART_COUNT) != (right->kind == PART_COUNT))
        return MF_COMPARE(left->kind, right->kind);
    if (llabs(left->delta) != llabs(right->delta))
        return MF_COMPARE(llabs(right->delta), llabs(left->delta));
    if (left->kind != right->kind)
        return MF_COMPARE(left->kind, right->kind);
    return MF_COMPARE(right->sides[BEFORE], left->sides[BEFORE]);
}

/* Without a common workload the parts would show a change of work as one of speed. */
static bool is_listed(const comparison *self, const measure *line)
{
    const unsigned only_if_changed =
        PART_BIT(PART_COUNT) | PART_BIT(PART_CAUSE) | PART_BIT(PART_CAUSE_DETAIL);
    if (line->kind == PART_SHAPE || (only_if_changed & PART_BIT(line->kind) && line->delta == 0))
        return false;
    return self->has_common_workload ||
           (line->table == self->measures.items[0].table && line->kind != PART_TOTAL);
}

static void publish_runs(const comparison *self)
{
    mf_context *ctx = self->ctx;
    for (size_t i = 0; i < self->runs.count; i++) {
        const run *at = &self->runs.items[i];
        MF_APPEND(ctx, mf_table_create(ctx, &diff_runs_table),
                  mf_cell_text(at->side == BEFORE ? "before" : "after"),
                  mf_cell_str(mf_strs(ctx, self->run_rows, "path")[at->row]),
                  mf_cell_int(mf_ints(ctx, self->run_rows, "ranks")[at->row]),
                  mf_cell_str(mf_strs(ctx, self->run_rows, "basis")[at->row]),
                  mf_cell_int(at->sample_count),
                  mf_cell_int(llround((double)at->plain_ns / at->scale)),
                  mf_cell_int(self->has_common_workload ? self->measures.items[0].values[i]
                                                        : MF_NULL_INT),
                  mf_cell_str(mf_strs(ctx, self->run_rows, "device")[at->row]),
                  mf_cell_int(mf_ints(ctx, self->run_rows, "world_size")[at->row]));
    }
}

static mf_cell time_cell(const measure *line, int64_t value)
{
    return mf_cell_int(line->kind == PART_COUNT ? MF_NULL_INT : value);
}

void publish_measures(const comparison *self)
{
    mf_context *ctx = self->ctx;
    uint32_t *order = mf_row_numbers(ctx, self->measures.count);
    mf_sort_rows(ctx, order, self->measures.count, compare_measures, self->measures.items);
    mf_table *table = mf_table_create(ctx, &diff_table);
    for (size_t i = 0; i < self->measures.count; i++) {
        const measure *line = &self->measures.items[order[i]];
        if (!is_listed(self, line))
            continue;
        const double delta_pct =
            round(1e4 * mf_ratio(line->delta, line->sides[BEFORE])) / 100 + 0.0;
        MF_APPEND(ctx, table, mf_cell_str(line->table), mf_cell_str(line->key),
                  mf_cell_str(line->metric), mf_cell_int(line->sides[BEFORE]),
                  mf_cell_int(line->sides[AFTER]), mf_cell_int(line->delta),
                  mf_cell_real(line->sides[BEFORE] > 0 ? delta_pct : NAN),
                  mf_cell_text(CHANGE_NAMES[line->verdict]), mf_cell_int(line->noise),
                  mf_cell_int(line->effect_ns), mf_cell_text(PART_NAMES[line->kind]),
                  mf_cell_str(line->name), time_cell(line, line->sides[BEFORE]),
                  time_cell(line, line->sides[AFTER]), time_cell(line, line->delta),
                  time_cell(line, line->noise));
    }
    publish_runs(self);
}

#define CHANGE_COLUMNS "before_us,after_us,delta_us,delta_pct,change,noise_us"

static const mf_section SECTIONS[] = {
    {MF_ORDER_OVERVIEW, "Overview", NULL, "diff", "key,metric," CHANGE_COLUMNS, .in_prompt = true,
     .where = "part=total"},
    {MF_ORDER_EVIDENCE, "Change By Cause",
     "Time on the critical path of a step. The changes add up to that of the step.", "diff",
     "name," CHANGE_COLUMNS, .in_prompt = true, .where = "part=cause"},
    {MF_ORDER_EVIDENCE + 1, "Change By Stage",
     "Own time per step. The changes add up to that of the step.", "diff", "name," CHANGE_COLUMNS,
     .in_prompt = true, .where = "part=stage"},
    {MF_ORDER_EVIDENCE + 2, "Change By Phase",
     "Self time per launch, over all cores. The effect is that on a mean core.", "diff",
     "name," CHANGE_COLUMNS ",effect_us", .in_prompt = true, .where = "part=phase"},
    {MF_ORDER_EVIDENCE + 3, "Change By Wait",
     "Per launch and core. A wait changes because the work that it waits for does.", "diff",
     "name," CHANGE_COLUMNS, .in_prompt = true, .where = "part=wait"},
    {MF_ORDER_EVIDENCE + 4, "Change By Kernel", "The effect leaves out what other kernels hide.",
     "diff", "key," CHANGE_COLUMNS ",effect_us", .in_prompt = true, .where = "part=kernel"},
    {MF_ORDER_EVIDENCE + 5, "Change By Thread", "The wait for a CPU, per second of the trace.",
     "diff", "name," CHANGE_COLUMNS, .in_prompt = true, .where = "part=thread"},
    {MF_ORDER_EVIDENCE + 6, "Change By Workload", "The mean time of steps that do equal work.",
     "diff", "name," CHANGE_COLUMNS ",effect_us", .in_prompt = true, .where = "part=workload"},
    {MF_ORDER_EVIDENCE + 7, "Change By Rank", NULL, "diff", "name,metric," CHANGE_COLUMNS,
     .where = "part=rank"},
    {MF_ORDER_EVIDENCE + 8, "New", "What only the runs after have.", "diff",
     "part,key,metric,after", .in_prompt = true, .where = "change=new"},
    {MF_ORDER_EVIDENCE + 9, "Gone", "What only the runs before have.", "diff",
     "part,key,metric,before", .in_prompt = true, .where = "change=gone"},
    {MF_ORDER_DETAIL, "Causes In Detail", "The function, call or stage behind each cause.", "diff",
     "key," CHANGE_COLUMNS, .where = "part=cause_detail"},
    {MF_ORDER_DETAIL + 1, "Change By Host Call", "Self time per step.", "diff",
     "name," CHANGE_COLUMNS, .where = "part=host"},
    {MF_ORDER_DETAIL + 2, "Changed Counts", NULL, "diff",
     "table,key,before,after,delta,delta_pct,change", .where = "part=count"},
    {MF_ORDER_DETAIL + 3, "Other Changes", NULL, "diff", "table,key,metric," CHANGE_COLUMNS,
     .where = "part=detail"},
    {MF_ORDER_DETAIL + 4, "Runs", NULL, "diff_runs"},
};

static bool has_rows_where(const comparison *self, const char *where)
{
    for (size_t i = 0; where && i < self->measures.count; i++) {
        const measure *line = &self->measures.items[i];
        const char *value =
            mf_starts_with(where, "part=") ? PART_NAMES[line->kind] : CHANGE_NAMES[line->verdict];
        if (is_listed(self, line) && mf_equal(strchr(where, '=') + 1, value))
            return true;
    }
    return where == NULL;
}

static int compare_effects(const void *user, uint32_t a, uint32_t b)
{
    const measure *measures = user;
    return MF_COMPARE(llabs(measures[b].effect_ns), llabs(measures[a].effect_ns));
}

row_list largest_effects_among(const comparison *self, unsigned part_bits)
{
    row_list found = {0};
    const int64_t least_ns = MF_MAX(llabs(self->measures.items[0].delta) / NEGLIGIBLE_DIVISOR, 1);
    for (uint32_t i = 0; i < self->measures.count && self->has_common_workload; i++) {
        const measure *line = &self->measures.items[i];
        if (part_bits & PART_BIT(line->kind) && line->has_effect &&
            llabs(line->effect_ns) >= least_ns && line->verdict != SAME && line->verdict != NOISE)
            *MF_PUSH(self->ctx, &found) = i;
    }
    mf_sort_rows(self->ctx, found.items, found.count, compare_effects, self->measures.items);
    return found;
}

void describe_comparison(const comparison *self)
{
    mf_report_title(self->ctx, "Before And After");
    for (size_t i = 0; i < MF_COUNT_OF(SECTIONS); i++) {
        if (has_rows_where(self, SECTIONS[i].where))
            mf_report_section(self->ctx, &SECTIONS[i]);
    }
}
