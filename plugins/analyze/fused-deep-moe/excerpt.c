/* The timeline of the culprit beside a typical rank, with the critical path marked. */
#include "verdict.h"

const mf_table_decl lanes_table = {
    LANES_TABLE, "The ranks of the timeline; the first chooses the cores.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("of_source", "", "The source."),
               MF_INT_COLUMN("launch", "", "The launch."), MF_INT_COLUMN("rank", "", "The rank."),
               MF_STR_COLUMN("title", "Its heading."),
               MF_NS_COLUMN("start_ns", "The rank's start in its trace."),
               MF_NS_COLUMN("end_ns", "The rank's end in its trace."),
               MF_NS_COLUMN("origin_ns", "The launch's start on that clock."),
               MF_STR_COLUMN("core_group", "The group of a core that must be shown."),
               MF_INT_COLUMN("core_id", "", "The id of that core."))};

static void plan_rank(mf_context *ctx, const launch *shown, const rank *drawn, const char *title,
                      const cause *culprit)
{
    MF_APPEND(ctx, mf_table_create(ctx, &lanes_table), mf_cell_int(drawn->source),
              mf_cell_int(shown->number), mf_cell_int(drawn->number), mf_cell_text(title),
              mf_cell_int(drawn->origin_ns),
              mf_cell_int(mf_add_ns(drawn->origin_ns, drawn->duration_ns)),
              mf_cell_int(mf_length_ns(drawn->offset_ns, drawn->origin_ns)),
              mf_cell_str(culprit ? culprit->core.group : MF_NULL_STR),
              mf_cell_int(culprit ? culprit->core.id : MF_NULL_INT));
    ctx->host->revisit(ctx, (size_t)drawn->source);
}

void plan_excerpt(const verdict *self, const launch *shown, const cause *culprit)
{
    mf_context *ctx = self->ctx;
    int64_t *arrivals_ns = MF_NEW(ctx, int64_t, shown->rank_count);
    uint32_t *order = mf_row_numbers(ctx, shown->rank_count);
    for (size_t i = 0; i < shown->rank_count; i++)
        arrivals_ns[i] = MF_MAX(shown->ranks[i].arrival_ns, shown->ranks[i].cubes_done_ns);
    mf_sort_rows_by_key(ctx, order, shown->rank_count, arrivals_ns);
    const rank *first = &shown->ranks[order[shown->rank_count - 1]];
    for (size_t i = 0; culprit && i < shown->rank_count; i++)
        first = shown->ranks[i].number == culprit->rank ? &shown->ranks[i] : first;
    size_t middle = (shown->rank_count - 1) / 2;
    middle += &shown->ranks[order[middle]] == first;

    const long long number = first->number;
    plan_rank(ctx, shown, first,
              culprit ? mf_tr(ctx, "Rank %lld (culprit)", number) : mf_tr(ctx, "Rank %lld", number),
              culprit);
    if (middle < shown->rank_count) {
        const rank *typical = &shown->ranks[order[middle]];
        plan_rank(ctx, shown, typical,
                  mf_tr(ctx, "Rank %lld (typical)", (long long)typical->number), culprit);
    }
    mf_report_excerpt(
        ctx, &(mf_excerpt){MF_ORDER_EVIDENCE, EXCERPT_ID, "Timeline",
                           mf_tr(ctx,
                                 "Launch %lld, from the first rank's start. Of each core "
                                 "group, the core with most of the critical path is shown.",
                                 (long long)shown->number)});
}

typedef struct drawing {
    mf_context *ctx;
    const mf_table *plan, *path, *cores;
} drawing;

static int64_t planned(const drawing *self, const char *column, size_t row)
{
    return mf_ints(self->ctx, self->plan, column)[row];
}

/* On the clock of the trace of the plan's `row`. */
static mf_intervals critical_times(const drawing *self, size_t row, mf_str group, int64_t core_id)
{
    mf_context *ctx = self->ctx;
    const int64_t *launches = mf_ints(ctx, self->path, "launch");
    const int64_t *ranks = mf_ints(ctx, self->path, "rank");
    const int64_t *ids = mf_ints(ctx, self->path, "core_id");
    const int64_t *starts_ns = mf_ints(ctx, self->path, "start_us");
    const int64_t *lengths_ns = mf_ints(ctx, self->path, "duration_us");
    const mf_str *groups = mf_strs(ctx, self->path, "core_group");
    const int64_t launch_number = planned(self, "launch", row);
    const int64_t rank_number = planned(self, "rank", row);
    mf_intervals times = {0};
    for (size_t i = 0; i < self->path->row_count; i++) {
        if (launches[i] != launch_number || ranks[i] != rank_number || groups[i] != group ||
            ids[i] != core_id)
            continue;
        const int64_t start_ns = mf_add_ns(starts_ns[i], planned(self, "origin_ns", row));
        mf_intervals_add(ctx, &times, start_ns, mf_add_ns(start_ns, lengths_ns[i]));
    }
    mf_intervals_normalize(ctx, &times);
    return times;
}

/* Among `members`, which are rows of `cores` in one group; MF_NO_GROUP when the rank has none. */
static uint32_t choose_core(const drawing *self, size_t row, const uint32_t *members, size_t count)
{
    mf_context *ctx = self->ctx;
    const int64_t *ranks = mf_ints(ctx, self->cores, "rank");
    const int64_t *ids = mf_ints(ctx, self->cores, "core_id");
    const mf_str group = mf_strs(ctx, self->cores, "core_group")[members[0]];
    uint32_t chosen = MF_NO_GROUP;
    int64_t most_ns = -1;
    for (size_t i = 0; i < count; i++) {
        const uint32_t core = members[i];
        if (ranks[core] != planned(self, "rank", row))
            continue;
        if (group == mf_strs(ctx, self->plan, "core_group")[0] &&
            ids[core] == planned(self, "core_id", 0))
            return core;
        const mf_intervals times = critical_times(self, 0, group, ids[core]);
        if (mf_intervals_length_ns(&times) > most_ns) {
            most_ns = mf_intervals_length_ns(&times);
            chosen = core;
        }
    }
    return chosen;
}

static void draw_rank(const drawing *self, size_t row, const mf_buckets *groups)
{
    mf_context *ctx = self->ctx;
    for (size_t i = 0; i < groups->count; i++) {
        const uint32_t core =
            choose_core(self, row, mf_bucket(groups, i), mf_bucket_size(groups, i));
        if (core == MF_NO_GROUP)
            continue;
        const mf_str group = mf_strs(ctx, self->cores, "core_group")[core];
        const int64_t core_id = mf_ints(ctx, self->cores, "core_id")[core];
        const mf_intervals critical = critical_times(self, row, group, core_id);
        const mf_lane lane = {
            EXCERPT_ID,
            mf_text(ctx, mf_strs(ctx, self->plan, "title")[row]),
            (int)row,
            core_id == MF_NULL_INT
                ? mf_text(ctx, group)
                : mf_format(ctx, "%s %lld", mf_text(ctx, group), (long long)core_id),
            {planned(self, "start_ns", row), planned(self, "end_ns", row)},
            planned(self, "origin_ns", row),
            &critical};
        mf_report_track(ctx, &lane, mf_table_get(ctx, "spans"),
                        mf_ints(ctx, self->cores, "track")[core], "category");
    }
}

mf_status draw_excerpt(mf_context *ctx)
{
    const drawing self = {ctx, mf_table_get(ctx, LANES_TABLE), mf_table_get(ctx, "critical_path"),
                          mf_table_get(ctx, "cores")};
    const mf_buckets groups = mf_group_by(ctx, self.cores, "core_group");
    for (size_t row = 0; row < self.plan->row_count; row++) {
        if (planned(&self, "of_source", row) == (int64_t)ctx->source->index)
            draw_rank(&self, row, &groups);
    }
    return MF_OK;
}
