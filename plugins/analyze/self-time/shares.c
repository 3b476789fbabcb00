/* Cross stage: self time over all sources, and its shares. */
#include "self_time.h"

/* The cores of one group, on one rank or on all. A core counts once for each source. */
typedef struct core_set {
    int64_t core_count, core_time_ns, idle_ns;
} core_set;

typedef struct totals {
    mf_context *ctx;
    const mf_table *spread;
    const int64_t *ranks, *self_ns;
    const mf_str *groups, *phases, *categories, *roles;
    mf_groups set_keys; /* rank (null for all) and group */
    MF_VECTOR(core_set) sets;
    int64_t core_time_ns;
} totals;

static int64_t sum_ns(const int64_t *values_ns, const mf_buckets *buckets, size_t bucket)
{
    int64_t sum = 0;
    for (size_t i = 0; i < mf_bucket_size(buckets, bucket); i++)
        sum = mf_add_ns(sum, values_ns[mf_bucket(buckets, bucket)[i]]);
    return sum;
}

static void write_self_time(mf_context *ctx, const mf_table *spread)
{
    mf_table *table = mf_table_create(ctx, &self_time_table);
    const mf_buckets rows = mf_group_by(ctx, spread, "rank,core_group,phase");
    uint32_t *firsts = MF_NEW(ctx, uint32_t, rows.count);
    for (size_t i = 0; i < rows.count; i++)
        firsts[i] = mf_bucket(&rows, i)[0];
    mf_table_copy_rows(ctx, table, spread, firsts, rows.count);
    for (size_t column = 0; column < table->column_count; column++) {
        const char *name = table->columns[column].decl.name;
        if (!mf_list_contains("count,total_us,self_us", name))
            continue;
        const int64_t *values = mf_ints(ctx, spread, name);
        for (size_t i = 0; i < rows.count; i++)
            table->columns[column].ints[i] = sum_ns(values, &rows, i);
    }
    mf_table_sort(ctx, table, "rank,core_group,phase");
}

static core_set *set_of(totals *self, int64_t rank, mf_str group)
{
    const uint32_t index = mf_groups_add(&self->set_keys, MF_KEY(rank, group));
    return index == self->sets.count ? MF_PUSH(self->ctx, &self->sets) : &self->sets.items[index];
}

static void count_cores(totals *self, const mf_table *cores)
{
    mf_context *ctx = self->ctx;
    const int64_t *ranks = mf_ints(ctx, cores, "rank");
    const mf_str *groups = mf_strs(ctx, cores, "core_group");
    const int64_t *core_time_ns = mf_ints(ctx, cores, "core_time_us");
    const int64_t *idle_ns = mf_ints(ctx, cores, "idle_us");
    for (size_t row = 0; row < cores->row_count; row++) {
        self->core_time_ns = mf_add_ns(self->core_time_ns, core_time_ns[row]);
        for (int is_all = 0; is_all < 2; is_all++) {
            core_set *set = set_of(self, is_all ? MF_NULL_INT : ranks[row], groups[row]);
            set->core_count++;
            set->core_time_ns = mf_add_ns(set->core_time_ns, core_time_ns[row]);
            set->idle_ns = mf_add_ns(set->idle_ns, idle_ns[row]);
        }
    }
}

/* The rows of the spread by rank (if asked), group and `names`, for the sources that have cores. */
static mf_buckets group_spread(const totals *self, const bool *has_cores, bool is_by_rank,
                               const mf_str *names)
{
    mf_context *ctx = self->ctx;
    const int64_t *sources = mf_ints(ctx, self->spread, "source");
    mf_groups keys = mf_groups_create(ctx, 3);
    uint32_t *group_of_row = MF_NEW(ctx, uint32_t, self->spread->row_count);
    for (size_t row = 0; row < self->spread->row_count; row++) {
        const int64_t *key =
            MF_KEY(is_by_rank ? self->ranks[row] : 0, self->groups[row], names[row]);
        group_of_row[row] = has_cores[sources[row]] ? mf_groups_add(&keys, key) : MF_NO_GROUP;
    }
    const mf_buckets buckets =
        mf_bucket_rows(ctx, group_of_row, self->spread->row_count, keys.count);
    mf_free(ctx, group_of_row);
    mf_groups_release(&keys);
    return buckets;
}

static void add_category(totals *self, int64_t rank, mf_str group, mf_str category, int64_t time_ns)
{
    mf_context *ctx = self->ctx;
    const core_set *set = set_of(self, rank, group);
    const int64_t per_core_ns = time_ns / MF_MAX(set->core_count, 1);
    if (rank == MF_NULL_INT)
        MF_APPEND(ctx, mf_table_create(ctx, &category_shares_table), mf_cell_str(group),
                  mf_cell_str(category), mf_cell_int(time_ns), mf_cell_int(per_core_ns),
                  mf_cell_real(mf_ratio(time_ns, set->core_time_ns)),
                  mf_cell_real(mf_ratio(time_ns, self->core_time_ns)));
    else
        MF_APPEND(ctx, mf_table_create(ctx, &rank_categories_table), mf_cell_int(rank),
                  mf_cell_str(group), mf_cell_str(category), mf_cell_int(time_ns),
                  mf_cell_int(per_core_ns));
}

static void write_categories(totals *self, const bool *has_cores)
{
    mf_context *ctx = self->ctx;
    for (int is_by_rank = 0; is_by_rank < 2; is_by_rank++) {
        const mf_buckets rows = group_spread(self, has_cores, is_by_rank, self->categories);
        for (size_t i = 0; i < rows.count; i++) {
            const uint32_t first = mf_bucket(&rows, i)[0];
            add_category(self, is_by_rank ? self->ranks[first] : MF_NULL_INT, self->groups[first],
                         self->categories[first], sum_ns(self->self_ns, &rows, i));
        }
    }
    for (size_t i = 0; i < self->sets.count; i++) {
        const int64_t *key = mf_groups_key(&self->set_keys, i);
        if (self->sets.items[i].idle_ns > 0)
            add_category(self, key[0], (mf_str)key[1], mf_intern(ctx, IDLE),
                         self->sets.items[i].idle_ns);
    }
    mf_table_sort(ctx, mf_table_create(ctx, &category_shares_table), "core_group,-self_us");
    mf_table_sort(ctx, mf_table_create(ctx, &rank_categories_table), "core_group,rank,category");
}

typedef struct rank_values {
    int64_t *ranks, *per_core_ns;
    size_t count;
} rank_values;

static void gather_ranks(totals *self, uint32_t *rows, size_t row_count, rank_values *values)
{
    if (row_count > 1)
        mf_sort_rows_by_key(self->ctx, rows, row_count, self->ranks);
    values->count = 0;
    for (size_t i = 0; i < row_count; i++) {
        if (i == 0 || self->ranks[rows[i]] != self->ranks[rows[i - 1]]) {
            values->ranks[values->count] = self->ranks[rows[i]];
            values->per_core_ns[values->count++] = 0;
        }
        int64_t *sum = &values->per_core_ns[values->count - 1];
        *sum = mf_add_ns(*sum, self->self_ns[rows[i]]);
    }
    for (size_t i = 0; i < values->count; i++)
        values->per_core_ns[i] /=
            MF_MAX(set_of(self, values->ranks[i], self->groups[rows[0]])->core_count, 1);
}

static void write_phases(totals *self, const bool *has_cores)
{
    mf_context *ctx = self->ctx;
    const mf_str wait = mf_intern(ctx, mf_role_name(MF_ROLE_WAIT));
    const mf_buckets rows = group_spread(self, has_cores, false, self->phases);
    rank_values values = {MF_NEW(ctx, int64_t, self->sets.count),
                          MF_NEW(ctx, int64_t, self->sets.count), 0};
    mf_table *table = mf_table_create(ctx, &phase_shares_table);
    mf_table *outliers = mf_table_create(ctx, &outliers_table);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t first = mf_bucket(&rows, i)[0];
        const core_set set = *set_of(self, MF_NULL_INT, self->groups[first]);
        const int64_t core_count = MF_MAX(set.core_count, 1);
        const int64_t time_ns = sum_ns(self->self_ns, &rows, i);
        gather_ranks(self, rows.rows + rows.starts[i], mf_bucket_size(&rows, i), &values);
        const peer_spread peers =
            measure_spread(ctx, values.per_core_ns, values.count, set.core_time_ns / core_count);
        MF_APPEND(ctx, table, mf_cell_str(self->groups[first]), mf_cell_str(self->phases[first]),
                  mf_cell_str(self->categories[first]), mf_cell_str(self->roles[first]),
                  mf_cell_int(time_ns), mf_cell_int(time_ns / core_count),
                  mf_cell_real(mf_ratio(time_ns, set.core_time_ns)),
                  mf_cell_real(mf_ratio(time_ns, self->core_time_ns)), mf_cell_int(peers.p50_ns),
                  mf_cell_int(peers.p90_ns), mf_cell_int(peers.max_ns),
                  mf_cell_int(values.ranks[peers.max_index]));
        for (size_t j = 0; j < values.count && self->roles[first] != wait; j++) {
            if (values.per_core_ns[j] > peers.outlier_above_ns)
                MF_APPEND(ctx, outliers, mf_cell_text("ranks"), mf_cell_int(values.ranks[j]),
                          mf_cell_str(self->groups[first]), mf_cell_int(MF_NULL_INT),
                          mf_cell_str(self->phases[first]), mf_cell_int(values.per_core_ns[j]),
                          mf_cell_int(peers.p50_ns),
                          mf_cell_int(values.per_core_ns[j] - peers.p50_ns));
        }
    }
    mf_table_sort(ctx, table, "-self_us");
}

mf_status share_out_time(mf_context *ctx)
{
    const mf_table *spread = mf_table_get(ctx, core_spread_table.name);
    const mf_table *cores = mf_table_find(ctx, core_time_table.name);
    write_self_time(ctx, spread);
    if (cores) {
        totals self = {.ctx = ctx,
                       .spread = spread,
                       .ranks = mf_ints(ctx, spread, "rank"),
                       .self_ns = mf_ints(ctx, spread, "self_us"),
                       .groups = mf_strs(ctx, spread, "core_group"),
                       .phases = mf_strs(ctx, spread, "phase"),
                       .categories = mf_strs(ctx, spread, "category"),
                       .roles = mf_strs(ctx, spread, "role"),
                       .set_keys = mf_groups_create(ctx, 2)};
        bool *has_cores = MF_NEW(ctx, bool, ctx->source_count);
        const int64_t *sources = mf_ints(ctx, cores, "source");
        for (size_t row = 0; row < cores->row_count; row++)
            has_cores[sources[row]] = true;
        count_cores(&self, cores);
        write_categories(&self, has_cores);
        write_phases(&self, has_cores);
    }
    describe_self_time(ctx);
    return MF_OK;
}
