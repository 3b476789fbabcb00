/* The critical path by phase, and the waits folded into their causes. */
#include "chain.h"

static int64_t sum_of(const int64_t *values, const uint32_t *rows, size_t count)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = mf_add_ns(sum, values[rows[i]]);
    return sum;
}

/* The rank that has most of the rows' time. */
static int64_t main_rank(mf_context *ctx, const int64_t *ranks, const int64_t *times_ns,
                         const uint32_t *rows, size_t count)
{
    mf_groups keys = mf_groups_create(ctx, 1);
    int64_t *sums_ns = MF_NEW(ctx, int64_t, count);
    uint32_t best = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = mf_groups_add(&keys, &ranks[rows[i]]);
        sums_ns[key] = mf_add_ns(sums_ns[key], times_ns[rows[i]]);
        best = sums_ns[key] > sums_ns[best] ? key : best;
    }
    const int64_t rank = mf_groups_key(&keys, best)[0];
    mf_groups_release(&keys);
    mf_free(ctx, sums_ns);
    return rank;
}

/* Returns the number of launches that have a path. */
static size_t write_path_phases(mf_context *ctx)
{
    const mf_table *path = mf_table_create(ctx, &critical_path_table);
    const int64_t *times_ns = mf_ints(ctx, path, "duration_us");
    const size_t launch_count = mf_group_by(ctx, path, "launch").count;
    const mf_buckets phases = mf_group_by(ctx, path, "phase");
    const int64_t total_ns = sum_of(times_ns, phases.rows, path->row_count);
    mf_table *table = mf_table_create(ctx, &path_phases_table);
    for (size_t i = 0; i < phases.count; i++) {
        const uint32_t *rows = mf_bucket(&phases, i);
        const size_t count = mf_bucket_size(&phases, i);
        const int64_t time_ns = sum_of(times_ns, rows, count);
        MF_APPEND(ctx, table, mf_cell_str(mf_strs(ctx, path, "phase")[rows[0]]),
                  mf_cell_str(mf_strs(ctx, path, "category")[rows[0]]),
                  mf_cell_str(mf_strs(ctx, path, "role")[rows[0]]),
                  mf_cell_int(time_ns / (int64_t)MF_MAX(launch_count, 1)),
                  mf_cell_real(mf_ratio(time_ns, total_ns)),
                  mf_cell_int(main_rank(ctx, mf_ints(ctx, path, "rank"), times_ns, rows, count)));
    }
    mf_table_sort(ctx, table, "-time_us");
    return launch_count;
}

typedef struct fold {
    uint32_t first_row;
    int64_t cause_rank, count, wait_ns, core_time_ns;
} fold;

static void write_causes(mf_context *ctx, size_t launch_count)
{
    const mf_table *chains = mf_table_create(ctx, &chains_table);
    const int64_t *ranks = mf_ints(ctx, chains, "rank");
    const int64_t *cause_ranks = mf_ints(ctx, chains, "cause_rank");
    const int64_t *waits_ns = mf_ints(ctx, chains, "wait_us");
    const int64_t *cores = mf_ints(ctx, chains, "cores");
    const mf_str *phases = mf_strs(ctx, chains, "phase");
    const mf_str *cause_phases = mf_strs(ctx, chains, "cause_phase");
    const mf_str *echo_of = mf_strs(ctx, chains, "echo_of");
    struct echo {
        mf_str phase;
        int64_t wait_ns;
    } *longest_echoes = MF_NEW(ctx, struct echo, mf_string_count(ctx));
    mf_groups keys = mf_groups_create(ctx, 3);
    fold *folds = MF_NEW(ctx, fold, chains->row_count);
    for (uint32_t row = 0; row < chains->row_count; row++) {
        if (echo_of[row]) {
            if (waits_ns[row] > longest_echoes[echo_of[row]].wait_ns)
                longest_echoes[echo_of[row]] = (struct echo){phases[row], waits_ns[row]};
            continue;
        }
        const int64_t cause_rank = cause_ranks[row] == ranks[row] ? MF_NULL_INT : cause_ranks[row];
        fold *sum =
            &folds[mf_groups_add(&keys, MF_KEY(phases[row], cause_rank, cause_phases[row]))];
        if (sum->count++ == 0)
            sum->first_row = row;
        sum->cause_rank = cause_rank;
        sum->wait_ns = mf_add_ns(sum->wait_ns, waits_ns[row]);
        sum->core_time_ns = mf_add_ns(sum->core_time_ns, waits_ns[row] * cores[row]);
    }
    mf_table *table = mf_table_create(ctx, &causes_table);
    for (const fold *sum = folds; sum < folds + keys.count; sum++)
        MF_APPEND(ctx, table, mf_cell_str(phases[sum->first_row]),
                  mf_cell_int(sum->wait_ns / sum->count), mf_cell_int(sum->count),
                  mf_cell_int(sum->cause_rank), mf_cell_str(cause_phases[sum->first_row]),
                  mf_cell_str(longest_echoes[phases[sum->first_row]].phase),
                  mf_cell_int(sum->core_time_ns / (int64_t)MF_MAX(launch_count, 1)));
    mf_table_sort(ctx, table, "-core_time_us");
}

void summarize_chains(mf_context *ctx)
{
    const size_t launch_count = write_path_phases(ctx);
    write_causes(ctx, launch_count);
    const char *path_text =
        mf_tr(ctx,
              "The chain of work that sets the wall time: only time saved here shortens the "
              "launch. Launches followed: %zu (at most %d of each source, without warm-up).",
              launch_count, MAX_FOLLOWED_LAUNCHES);
    const mf_section sections[] = {
        {MF_ORDER_EVIDENCE + 1, "Critical Path", path_text, path_phases_table.name,
         .in_prompt = true},
        {MF_ORDER_EVIDENCE + 2, "Waits And Their Causes",
         "Each wait is followed back to the work that ran meanwhile and released it. An echo "
         "repeats a wait on other cores and is not added to it.",
         causes_table.name, .in_prompt = true},
        {MF_ORDER_APPENDIX + 3, "Critical Path Steps", NULL, critical_path_table.name, NULL,
         "-duration_us"},
        {MF_ORDER_APPENDIX + 4, "Wait Chains", NULL, chains_table.name, NULL, "-wait_us"},
    };
    for (size_t i = 0; i < MF_COUNT_OF(sections); i++)
        mf_report_section(ctx, &sections[i]);
}
