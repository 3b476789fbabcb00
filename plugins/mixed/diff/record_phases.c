/* A trace with phases: its launches, split over the self time of phases and over ranks. */
#include "records.h"

typedef struct launch_counts {
    int64_t all, judged; /* the second without the warm-up */
} launch_counts;

static launch_counts record_launches(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    launch_counts counts = {0};
    const mf_table *launches = results_table(run->from, "launches", "wall_us,is_warmup", NULL);
    if (!launches)
        return counts;
    const int64_t *warmups = mf_ints(ctx, launches, "is_warmup");
    bool has_steady = false;
    for (size_t row = 0; row < launches->row_count; row++)
        has_steady |= warmups[row] != 1;
    for (size_t row = 0; row < launches->row_count; row++) {
        if (has_steady && warmups[row] == 1)
            continue;
        record_unit(run, MF_NULL_STR, mf_ints(ctx, launches, "wall_us")[row], 1);
        counts.judged++;
    }
    counts.all = (int64_t)launches->row_count;
    run->basis = "launches";
    run->per = UNIT_LAUNCH;
    run->table = launches->name;
    return counts;
}

/* The files of a run's ranks may each have a clock of their own. */
static void record_whole_trace(run_record *run, const mf_table *summaries)
{
    int64_t wall_ns = 0;
    for (size_t row = 0; row < summaries->row_count; row++)
        wall_ns = MF_MAX(wall_ns, mf_ints(run->from->ctx, summaries, "total_wall_us")[row]);
    record_unit(run, MF_NULL_STR, wall_ns, 1);
    run->basis = "trace";
    run->per = UNIT_TRACE;
    run->table = "summary";
}

static int64_t self_per_launch_ns(mf_context *ctx, const mf_table *spread, const mf_buckets *groups,
                                  size_t group, const launch_counts *launches)
{
    const int64_t self_ns = group_sum(ctx, spread, "self_us", groups, group);
    if (launches->judged == launches->all || !mf_find_ints(spread, "warmup_self_us"))
        return rounded_mean(self_ns, launches->all);
    return rounded_mean(self_ns - group_sum(ctx, spread, "warmup_self_us", groups, group),
                        launches->judged);
}

static bool has_role(mf_context *ctx, const mf_table *spread, size_t row, const char *role)
{
    return mf_equal(mf_text(ctx, mf_strs(ctx, spread, "role")[row]), role);
}

static void record_self_times(const run_record *run, const mf_table *spread,
                              const launch_counts *launches)
{
    mf_context *ctx = run->from->ctx;
    const bool has_groups = mf_group_by(ctx, spread, "core_group").count > 1;
    const mf_buckets phases = mf_group_by(ctx, spread, "core_group,phase");
    const int64_t rank_count = (int64_t)run->rank_count;
    for (size_t i = 0; i < phases.count; i++) {
        const uint32_t first = mf_bucket(&phases, i)[0];
        mf_str key = mf_strs(ctx, spread, "phase")[first];
        if (has_groups)
            key =
                mf_intern(ctx, mf_format(ctx, "%s (%s)", mf_text(ctx, key),
                                         mf_text(ctx, mf_strs(ctx, spread, "core_group")[first])));
        const int64_t self_ns = self_per_launch_ns(ctx, spread, &phases, i, launches);
        const int64_t core_count = group_sum(ctx, spread, "cores", &phases, i);
        const int64_t per_core_ns = rounded_mean(self_ns, core_count);
        /* Work adds up over cores. A wait is one delay that many cores see. */
        if (has_role(ctx, spread, first, "wait"))
            record_part(run, &(part_record){MF_NULL_STR, PART_WAIT, "self_time", "wait_per_core_us",
                                            key, MF_NULL_STR, per_core_ns, per_core_ns});
        else
            record_part(run, &(part_record){MF_NULL_STR, PART_PHASE, "self_time", "self_us", key,
                                            MF_NULL_STR, self_ns, per_core_ns});
        record_part(run,
                    &(part_record){MF_NULL_STR, PART_COUNT, "self_time", "count", key, MF_NULL_STR,
                                   count_per_unit(group_sum(ctx, spread, "count", &phases, i),
                                                  launches->all * rank_count),
                                   MF_NULL_INT});
    }
}

/* Work per core: the self time of the phases that are neither waits nor containers. */
static void record_rank_work(const run_record *run, const mf_table *spread,
                             const launch_counts *launches)
{
    mf_context *ctx = run->from->ctx;
    const int64_t *ranks = mf_ints(ctx, spread, "rank"), *cores = mf_ints(ctx, spread, "cores");
    mf_groups numbers = mf_groups_create(ctx, 1), groups = mf_groups_create(ctx, 2);
    uint32_t *rank_of_row = MF_NEW(ctx, uint32_t, spread->row_count);
    int64_t *rank_cores = MF_NEW(ctx, int64_t, run->rank_count);
    int64_t *group_cores = MF_NEW(ctx, int64_t, spread->row_count);
    for (size_t row = 0; row < spread->row_count; row++) {
        const uint32_t rank = mf_groups_add(&numbers, &ranks[row]);
        int64_t *known = &group_cores[mf_groups_add(
            &groups, MF_KEY(rank, mf_strs(ctx, spread, "core_group")[row]))];
        if (cores[row] > *known) {
            rank_cores[rank] = mf_add_ns(rank_cores[rank], cores[row] - *known);
            *known = cores[row];
        }
        const bool works =
            has_role(ctx, spread, row, "work") || has_role(ctx, spread, row, "mixed");
        rank_of_row[row] = works ? rank : MF_NO_GROUP;
    }
    const mf_buckets work = mf_bucket_rows(ctx, rank_of_row, spread->row_count, numbers.count);
    for (size_t rank = 0; rank < work.count; rank++) {
        const int64_t work_ns = self_per_launch_ns(ctx, spread, &work, rank, launches);
        record_part(run,
                    &(part_record){MF_NULL_STR, PART_RANK, "ranks", "work_us",
                                   rank_key(ctx, mf_groups_key(&numbers, rank)[0]), MF_NULL_STR,
                                   rounded_mean(work_ns, rank_cores[rank]), MF_NULL_INT});
    }
}

/* Traces that lack the tokens still show the tiles that they fill. */
static void record_expert_load(const run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *loads = results_table(run->from, LOAD_TABLE, "launch,tokens,tiles", NULL);
    if (!loads)
        return;
    const char *column = mf_ints(ctx, loads, "tokens")[0] == MF_NULL_INT ? "tiles" : "tokens";
    const mf_buckets launches = mf_group_by(ctx, loads, "launch");
    int64_t sum = 0;
    for (size_t i = 0; i < launches.count; i++)
        sum = mf_add_ns(sum, group_sum(ctx, loads, column, &launches, i));
    record_part(
        run, &(part_record){
                 MF_NULL_STR, PART_COUNT, LOAD_TABLE, "count", mf_intern(ctx, column), MF_NULL_STR,
                 count_per_unit(sum, (int64_t)(launches.count * run->rank_count)), MF_NULL_INT});
}

bool record_phases(run_record *run)
{
    mf_context *ctx = run->from->ctx;
    const mf_table *spread = results_table(run->from, "core_spread", "rank,count,self_us,cores",
                                           "core_group,phase,role");
    const mf_table *summaries = results_table(run->from, "source_summary", "total_wall_us", NULL);
    const mf_table *profiles = results_table(run->from, MF_PROFILE_TABLE, NULL, "name");
    if (!spread || !summaries || !profiles)
        return false;
    run->kind = mf_format(ctx, "a trace of the profile %s",
                          mf_text(ctx, mf_strs(ctx, profiles, "name")[0]));
    run->rank_count = mf_group_by(ctx, spread, "rank").count;
    launch_counts launches = record_launches(run);
    if (launches.all == 0) {
        record_whole_trace(run, summaries);
        launches.all = launches.judged = 1;
    }
    record_self_times(run, spread, &launches);
    record_expert_load(run);
    if (run->rank_count > 1)
        record_rank_work(run, spread, &launches);
    return true;
}
