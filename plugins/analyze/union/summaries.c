#include "parts.h"
#include "statistics.h"
#include "tables.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/near_window.h>

enum { CORE_GROUPS, PHASES, CATEGORIES, PHASE_GROUPS, CATEGORY_GROUPS, NAMES, PHASE_TRACKS, ALL };
#define SUMMARY_COUNT ALL

typedef struct summary {
    const mf_table_decl *decl;
    const mf_str *key;
    split by;
    const char *order; /* after the core group's, where there is one */
    statistics_list groups;
} summary;

typedef struct summaries {
    timeline all;
    summary items[SUMMARY_COUNT];
    const int64_t *order_of_core;
} summaries;

static mf_status read_timeline(mf_context *ctx, summaries *self)
{
    timeline *all = &self->all;
    const mf_table *tracks = mf_table_get(ctx, "tracks");
    const mf_table *cores = mf_table_find(ctx, "cores");
    MF_TRY(mf_phased_read(ctx, &all->phased));
    const mf_table *spans = all->phased.spans;
    all->ctx = ctx;
    all->track = mf_ints(ctx, spans, "track");
    all->core = cores ? mf_find_ints(spans, "core") : NULL;
    all->name = mf_strs(ctx, spans, "name");
    all->normalized_name = mf_strs(ctx, spans, "normalized_name");
    all->phase = mf_strs(ctx, spans, "phase");
    all->category = mf_strs(ctx, spans, "category");
    all->core_group = mf_find_strs(spans, "core_group");
    all->pid_of_track = mf_strs(ctx, tracks, "pid");
    all->tid_of_track = mf_strs(ctx, tracks, "tid");
    all->kind_of_core = mf_find_strs(cores, "core_kind");
    all->type_of_core = mf_find_strs(cores, "core_type");
    all->unknown = mf_intern(ctx, "unknown");
    all->string_count = mf_string_count(ctx);
    self->order_of_core = mf_find_ints(cores, "group_order");
    return MF_OK;
}

static void summarize_one(void *user, size_t index)
{
    summaries *self = user;
    summary *each = &self->items[index];
    each->groups = summarize(&self->all, each->key, each->by);
}

/* The place of the span's core group in the list of core groups. */
static size_t core_group_index(const summaries *self, uint32_t row)
{
    const statistics_list *groups = &self->items[CORE_GROUPS].groups;
    size_t index = 0;
    while (core_group_of(&self->all, groups->items[index].first_row) !=
           core_group_of(&self->all, row))
        index++;
    return index;
}

static mf_str text_cell(const timeline *all, const group_statistics *group, const char *column)
{
    const uint32_t row = group->first_row;
    if (mf_equal(column, "core_kind"))
        return all->core ? all->kind_of_core[all->core[row]] : all->unknown;
    if (mf_equal(column, "core_type"))
        return group->core_type;
    if (mf_equal(column, "core_group"))
        return core_group_of(all, row);
    return mf_equal(column, "name") ? all->name[row] : all->normalized_name[row];
}

static void fill_text_column(const timeline *all, const statistics_list *groups, mf_column *column)
{
    const char *name = column->decl.name;
    const bool is_phase = mf_equal(name, "phase");
    const bool is_category = mf_equal(name, "category");
    const mf_str *of_track = mf_equal(name, "pid") ? all->pid_of_track : NULL;
    of_track = mf_equal(name, "tid") ? all->tid_of_track : of_track;
    for (size_t i = 0; i < groups->count; i++) {
        const group_statistics *group = &groups->items[i];
        if (is_phase || is_category)
            column->strs[i] = is_phase ? group->phase : group->category;
        else if (of_track)
            column->strs[i] = of_track[all->track[group->first_row]];
        else
            column->strs[i] = text_cell(all, group, name);
    }
}

/* Every summary has them in these places, after its key. */
static void fill_statistics(const timeline *all, const statistics_list *groups, mf_column *columns)
{
    enum { COUNT = 1, TOTAL, MEAN, MAX, MIN, UNION, RATIO, FIRST, LAST, PIDS, TIDS };
    const int64_t wall_ns = mf_length_ns(all->wall.start_ns, all->wall.end_ns);
    for (size_t i = 0; i < groups->count; i++) {
        const group_statistics *group = &groups->items[i];
        columns[COUNT].ints[i] = group->count;
        columns[TOTAL].ints[i] = group->total_ns;
        columns[MEAN].reals[i] = mf_ratio(group->total_ns, group->count * 1000);
        columns[MAX].ints[i] = group->max_ns;
        columns[MIN].ints[i] = group->min_ns;
        columns[UNION].ints[i] = group->union_ns;
        columns[RATIO].reals[i] = mf_ratio(group->union_ns, wall_ns);
        columns[FIRST].ints[i] = group->first_ns;
        columns[LAST].ints[i] = group->last_ns;
        columns[PIDS].ints[i] = group->pid_count;
        columns[TIDS].ints[i] = group->tid_count;
    }
}

/* Returns each row's place among the core groups. */
static int64_t *fill_core_group_columns(const summaries *self, const statistics_list *groups,
                                        mf_table *table)
{
    const mf_column *core_count = mf_column_find(table, "observed_core_count");
    const mf_column *group_union = mf_column_find(table, "core_group_union_us");
    const mf_column *group_ratio = mf_column_find(table, "ratio_to_core_group_wall");
    const statistics_list *core_groups = &self->items[CORE_GROUPS].groups;
    int64_t *places = MF_NEW(self->all.ctx, int64_t, groups->count);
    for (size_t i = 0; i < groups->count; i++) {
        const size_t index = core_group_index(self, groups->items[i].first_row);
        const group_statistics *whole = &core_groups->items[index];
        const int64_t order =
            self->all.core ? self->order_of_core[self->all.core[whole->first_row]] : 0;
        places[i] = order * (int64_t)core_groups->count + (int64_t)index;
        core_count->ints[i] = groups->items[i].tid_count;
        if (group_union) {
            group_union->ints[i] = whole->union_ns;
            group_ratio->reals[i] = mf_ratio(groups->items[i].union_ns, whole->union_ns);
        }
    }
    return places;
}

static const mf_table *write_summary(const summaries *self, const summary *each)
{
    mf_context *ctx = self->all.ctx;
    mf_table *table = mf_table_create(ctx, each->decl);
    mf_table_resize(ctx, table, each->groups.count);
    fill_statistics(&self->all, &each->groups, table->columns);
    for (size_t i = 0; i < table->column_count; i++) {
        if (table->columns[i].decl.type == MF_STR)
            fill_text_column(&self->all, &each->groups, &table->columns[i]);
    }
    const int64_t *places =
        each->by == BY_CORE_GROUP ? fill_core_group_columns(self, &each->groups, table) : NULL;
    uint32_t *rows = mf_table_order(ctx, table, each->order);
    if (places)
        mf_sort_rows_by_key(ctx, rows, table->row_count, places);
    mf_table_select(ctx, table, rows, table->row_count);
    return table;
}

static int64_t count_distinct(const summaries *self, const mf_str *of_track)
{
    const statistics_list *groups = &self->items[PHASE_TRACKS].groups;
    bool *is_seen = MF_NEW(self->all.ctx, bool, self->all.string_count);
    int64_t count = 0;
    for (size_t i = 0; i < groups->count; i++) {
        const mf_str text = of_track[self->all.track[groups->items[i].first_row]];
        count += !is_seen[text];
        is_seen[text] = true;
    }
    return count;
}

static void write_scope(const summaries *self, const mf_table *core_groups)
{
    const timeline *all = &self->all;
    mf_context *ctx = all->ctx;
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t row = 0; row < core_groups->row_count; row++)
        mf_put_list_item(&names, mf_text(ctx, core_groups->columns[0].strs[row]));
    MF_APPEND(ctx, mf_table_create(ctx, &source_summary_table),
              mf_cell_count(all->phased.row_count), mf_cell_count(all->phased.phases.count),
              mf_cell_count(self->items[NAMES].groups.count),
              mf_cell_int(count_distinct(self, all->pid_of_track)),
              mf_cell_int(count_distinct(self, all->tid_of_track)),
              mf_cell_count(core_groups->row_count), mf_cell_text(mf_buffer_text(&names)),
              mf_cell_int(all->wall.start_ns), mf_cell_int(all->wall.end_ns),
              mf_cell_int(mf_length_ns(all->wall.start_ns, all->wall.end_ns)),
              mf_cell_count(mf_count_read_spans(ctx, all->phased.spans)));
}

mf_status write_summaries(mf_context *ctx)
{
    summaries self = {0};
    MF_TRY(read_timeline(ctx, &self));
    timeline *all = &self.all;
    summary *items = self.items;
    items[CORE_GROUPS] = (summary){&core_group_summary_table, NULL, BY_CORE_GROUP, "core_group"};
    items[PHASES] = (summary){&phase_summary_table, all->phase, WHOLE, "-union_us,-total_us"};
    items[CATEGORIES] =
        (summary){&category_summary_table, all->category, WHOLE, "-union_us,-total_us"};
    items[PHASE_GROUPS] =
        (summary){&phase_core_group_summary_table, all->phase, BY_CORE_GROUP, "-union_us,phase"};
    items[CATEGORY_GROUPS] = (summary){&category_core_group_summary_table, all->category,
                                       BY_CORE_GROUP, "-union_us,category"};
    items[NAMES] = (summary){&name_summary_table, all->name, WHOLE, "-total_us,-union_us,-count"};
    items[PHASE_TRACKS] =
        (summary){&phase_tid_summary_table, all->phase, BY_TRACK, "phase,-union_us,tid"};
    mf_parallel_for(ctx, SUMMARY_COUNT, summarize_one, &self);

    all->wall = (mf_interval){INT64_MAX, -INT64_MAX};
    for (size_t i = 0; i < items[CORE_GROUPS].groups.count; i++) {
        all->wall.start_ns =
            MF_MIN(all->wall.start_ns, items[CORE_GROUPS].groups.items[i].first_ns);
        all->wall.end_ns = MF_MAX(all->wall.end_ns, items[CORE_GROUPS].groups.items[i].last_ns);
    }
    write_scope(&self, write_summary(&self, &items[CORE_GROUPS]));
    for (size_t i = CORE_GROUPS + 1; i < SUMMARY_COUNT; i++)
        write_summary(&self, &items[i]);
    return MF_OK;
}
