#include <moeflow/sdk/general/node.h>
#include <moeflow/sdk/general/number.h>
#include <moeflow/sdk/general/sort.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/core_runs.h>
#include <moeflow/sdk/timeline/timeline.h>

#define MAX_NESTING_DEPTH 16

static const char *arg_column(mf_context *ctx, const mf_node *profile, const char *key)
{
    return mf_format(ctx, "arg.%s", mf_node_text(mf_node_get(profile, "launches"), key, ""));
}

static mf_status want_launch_arg(mf_context *ctx, const mf_node *profile, const char *key,
                                 mf_type type)
{
    const mf_node *name = mf_node_get(mf_node_get(profile, "launches"), key);
    MF_TRY(mf_node_expect(ctx, name, MF_NODE_SCALAR));
    if (name)
        mf_want_arg(ctx, arg_column(ctx, profile, key), name->text, type, 0);
    return MF_OK;
}

mf_status mf_core_runs_prepare(mf_context *ctx)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++) {
        const mf_node *profile = candidates.items[i];
        MF_TRY(mf_node_check_keys(ctx, mf_node_get(profile, "launches"), "id_arg,warmup_arg"));
        MF_TRY(want_launch_arg(ctx, profile, "id_arg", MF_INT));
        MF_TRY(want_launch_arg(ctx, profile, "warmup_arg", MF_STR));
    }
    return MF_OK;
}

/* How many ancestors the profile's `nesting` gives `phase`. The limit ends a cycle. */
static int64_t nesting_depth(const mf_node *nesting, const char *phase)
{
    int64_t depth = 0;
    for (size_t i = 0; i < mf_node_count(nesting) && depth < MAX_NESTING_DEPTH;) {
        const mf_node *parent = &nesting->items[i++];
        if (!mf_equal(parent->key, phase) && mf_phases_include(parent, phase)) {
            phase = parent->key;
            depth++;
            i = 0;
        }
    }
    return depth;
}

/* Of two spans with equal times, the one with the lower key encloses the other. */
static int64_t *tie_keys(mf_context *ctx, const mf_phased *phased)
{
    static const int64_t role_order[MF_ROLE_COUNT] = {
        [MF_ROLE_CONTAINER] = 0, [MF_ROLE_MIXED] = 1, [MF_ROLE_WORK] = 1, [MF_ROLE_WAIT] = 2};
    const mf_node *nesting = mf_node_get(phased->profile, "nesting");
    int64_t *keys = MF_NEW(ctx, int64_t, phased->phases.count);
    for (size_t i = 0; i < phased->phases.count; i++) {
        const mf_phase *phase = &phased->phases.items[i];
        keys[i] = nesting_depth(nesting, mf_text(ctx, phase->name)) * MF_ROLE_COUNT +
                  role_order[phase->role];
    }
    return keys;
}

typedef struct span_order {
    const mf_phased *phased;
    const int64_t *tie_keys;
} span_order;

static int compare_spans(const void *user, uint32_t a, uint32_t b)
{
    const span_order *order = user;
    const mf_phased *phased = order->phased;
    if (phased->start_ns[a] != phased->start_ns[b])
        return MF_COMPARE(phased->start_ns[a], phased->start_ns[b]);
    if (phased->end_ns[a] != phased->end_ns[b])
        return MF_COMPARE(phased->end_ns[b], phased->end_ns[a]);
    return MF_COMPARE(order->tie_keys[phased->phase_of_span[a]],
                      order->tie_keys[phased->phase_of_span[b]]);
}

/* The keys of `found` are the launch and the core. */
static mf_buckets bucket_spans(mf_context *ctx, const mf_phased *phased, mf_groups *found)
{
    const mf_table *spans = phased->spans;
    const int64_t *cores = mf_ints(ctx, spans, "core");
    const int64_t *launch_ids = mf_find_ints(spans, arg_column(ctx, phased->profile, "id_arg"));
    uint32_t *run_of_span = mf_realloc(ctx, NULL, spans->row_count, sizeof(uint32_t));
    int64_t last_key[2] = {0, -1};
    uint32_t run = MF_NO_GROUP;
    for (size_t row = 0; row < spans->row_count; row++) {
        run_of_span[row] = MF_NO_GROUP;
        if (phased->phase_of_span[row] == MF_NO_GROUP)
            continue;
        const int64_t launch_id =
            launch_ids && launch_ids[row] != MF_NULL_INT ? launch_ids[row] : 0;
        if (launch_id != last_key[0] || cores[row] != last_key[1]) {
            last_key[0] = launch_id;
            last_key[1] = cores[row];
            run = mf_groups_add(found, last_key);
        }
        run_of_span[row] = run;
    }
    const mf_buckets buckets = mf_bucket_rows(ctx, run_of_span, spans->row_count, found->count);
    mf_free(ctx, run_of_span);
    return buckets;
}

static uint32_t *order_runs(mf_context *ctx, const mf_groups *found, const mf_table *cores)
{
    static const char *const least_significant_first[] = {"core_id", "group_order", "rank", NULL};
    uint32_t *order = mf_row_numbers(ctx, found->count);
    int64_t *keys = MF_NEW(ctx, int64_t, found->count);
    for (size_t i = 0; i < MF_COUNT_OF(least_significant_first); i++) {
        const char *column = least_significant_first[i];
        const int64_t *values = column ? mf_ints(ctx, cores, column) : NULL;
        for (size_t run = 0; run < found->count; run++) {
            const int64_t *key = mf_groups_key(found, run);
            keys[run] = values ? values[key[1]] : key[0];
        }
        mf_sort_rows_by_key(ctx, order, found->count, keys);
    }
    mf_free(ctx, keys);
    return order;
}

static bool is_true(mf_context *ctx, const mf_str *flags, uint32_t row)
{
    bool value = false;
    return flags && mf_parse_bool(mf_text(ctx, flags[row]), &value) && value;
}

mf_status mf_core_runs_read(mf_context *ctx, mf_core_runs *runs)
{
    *runs = (mf_core_runs){0};
    MF_TRY(mf_phased_read(ctx, &runs->phased));
    const mf_phased *phased = &runs->phased;
    const mf_table *cores = mf_table_get(ctx, "cores");
    const int64_t *ranks = mf_ints(ctx, cores, "rank");
    const int64_t *ids = mf_ints(ctx, cores, "core_id");
    const int64_t *units = mf_ints(ctx, cores, "unit");
    const mf_str *groups = mf_strs(ctx, cores, "core_group");
    const mf_str *kinds = mf_strs(ctx, cores, "core_kind");
    const mf_str *warmups =
        mf_find_strs(phased->spans, arg_column(ctx, phased->profile, "warmup_arg"));
    const span_order by_nesting = {phased, tie_keys(ctx, phased)};

    mf_groups found = mf_groups_create(ctx, 2);
    const mf_buckets buckets = bucket_spans(ctx, phased, &found);
    const uint32_t *order = order_runs(ctx, &found, cores);
    mf_core_run *core_runs = MF_NEW(ctx, mf_core_run, found.count);
    mf_rank_run *rank = NULL;
    for (size_t i = 0; i < found.count; i++) {
        const int64_t launch_id = mf_groups_key(&found, order[i])[0];
        const uint32_t core = (uint32_t)mf_groups_key(&found, order[i])[1];
        uint32_t *rows = buckets.rows + buckets.starts[order[i]];
        core_runs[i] = (mf_core_run){core,
                                     groups[core],
                                     kinds[core],
                                     ids[core],
                                     units[core],
                                     rows,
                                     mf_bucket_size(&buckets, order[i])};
        mf_sort_rows(ctx, rows, core_runs[i].row_count, compare_spans, &by_nesting);
        if (!rank || rank->launch_id != launch_id || rank->rank != ranks[core]) {
            rank = MF_PUSH(ctx, &runs->ranks);
            *rank = (mf_rank_run){launch_id, ranks[core], .cores = &core_runs[i]};
        }
        rank->is_warmup |= is_true(ctx, warmups, rows[0]);
        rank->core_count++;
    }
    mf_groups_release(&found);
    return MF_OK;
}

void mf_core_run_pieces(mf_context *ctx, const mf_phased *phased, const mf_core_run *run,
                        mf_pieces *pieces)
{
    uint32_t *open = mf_realloc(ctx, NULL, run->row_count, sizeof(uint32_t));
    size_t depth = 0;
    int64_t now_ns = 0;
    for (size_t i = 0; i <= run->row_count; i++) {
        const int64_t next_ns = i < run->row_count ? phased->start_ns[run->rows[i]] : INT64_MAX;
        while (depth > 0 && now_ns < next_ns) {
            const uint32_t span = open[depth - 1];
            const int64_t end_ns = MF_MIN(phased->end_ns[span], next_ns);
            if (end_ns > now_ns)
                *MF_PUSH(ctx, pieces) = (mf_piece){now_ns, end_ns, span};
            now_ns = MF_MAX(now_ns, end_ns);
            depth -= phased->end_ns[span] <= now_ns;
        }
        now_ns = next_ns;
        if (i < run->row_count)
            open[depth++] = run->rows[i];
    }
    mf_free(ctx, open);
}

void mf_core_run_parents(const mf_phased *phased, const mf_core_run *run, uint32_t *parent_of_span)
{
    uint32_t candidate = MF_NO_SPAN;
    for (size_t i = 0; i < run->row_count; i++) {
        const uint32_t row = run->rows[i];
        while (candidate != MF_NO_SPAN && phased->end_ns[candidate] < phased->end_ns[row])
            candidate = parent_of_span[candidate];
        parent_of_span[row] = candidate;
        candidate = row;
    }
}

void mf_copy_by_launch(mf_context *ctx, mf_table *table, const mf_table *from)
{
    const mf_table *clocks = mf_table_get(ctx, "rank_clocks");
    const int64_t *launches = mf_ints(ctx, clocks, "launch");
    uint32_t *clock_of_row = mf_join_rows(ctx, from, clocks, "source,launch_id,rank");
    const size_t base = table->row_count;
    mf_table_copy_rows(ctx, table, from, NULL, from->row_count);
    int64_t *launch_of_row = mf_column_find(table, "launch")->ints + base;
    for (size_t row = 0; row < from->row_count; row++) {
        if (clock_of_row[row] != MF_NO_GROUP)
            launch_of_row[row] = launches[clock_of_row[row]];
    }
    mf_free(ctx, clock_of_row);
    mf_table_sort(ctx, table, "launch,rank");
}
