#include "job.h"

#include <inttypes.h>
#include <moeflow/sdk/selection.h>

#define MAX_LISTED_RUNS 12
#define MAX_LISTED_DUPLICATES 4

enum content { HAS_STEPS = 1, HAS_SERIES = 2, HAS_LINKS = 4, HAS_EXCHANGE_STEPS = 8 };

typedef struct loaded_unit {
    unit unit;
    size_t source;
    int contents;
    int used_contents; /* those that its rank takes from it */
    uint32_t rank;
} loaded_unit;

typedef struct loader {
    job *job;
    mf_groups by_key; /* by source and unit */
    loaded_unit *units;
    size_t count;
    int *rank_contents;
} loader;

static void put_run(mf_buffer *text, size_t run, int64_t first, int64_t last)
{
    if (run >= MAX_LISTED_RUNS) {
        mf_put(text, run == MAX_LISTED_RUNS ? ", ..." : "");
        return;
    }
    mf_putf(text, "%s%" PRId64, run > 0 ? ", " : "", first);
    if (last > first)
        mf_putf(text, "%s%" PRId64, last - first == 1 ? ", " : "-", last);
}

const char *number_list_text(mf_context *ctx, const numbers *list)
{
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t first = 0, last = 0, run = 0; first < list->count; first = ++last) {
        while (last + 1 < list->count && list->items[last + 1] - 1 == list->items[last])
            last++;
        put_run(&text, run++, list->items[first], list->items[last]);
    }
    return mf_buffer_text(&text);
}

const char *rank_list_text(const job *self, const indexes *ranks)
{
    numbers list = {0};
    for (size_t i = 0; i < ranks->count; i++)
        *MF_PUSH(self->ctx, &list) = self->ranks.items[ranks->items[i]].unit.rank;
    mf_sort_ints(self->ctx, list.items, list.count);
    return number_list_text(self->ctx, &list);
}

uint32_t job_find_rank(const job *self, int64_t number)
{
    size_t low = 0;
    for (size_t high = self->ranks.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (self->ranks.items[middle].unit.rank < number)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_found = low < self->ranks.count && self->ranks.items[low].unit.rank == number;
    return is_found ? (uint32_t)low : NO_INDEX;
}

static int64_t int_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    return mf_ints(ctx, table, column)[row];
}

static void load_units(loader *self)
{
    mf_context *ctx = self->job->ctx;
    const mf_table *table = mf_table_get(ctx, units_table.name);
    self->units = MF_NEW(ctx, loaded_unit, table->row_count);
    for (size_t row = 0; row < table->row_count; row++) {
        const int64_t source = int_at(ctx, table, "source", row);
        const uint32_t index =
            mf_groups_add(&self->by_key, MF_KEY(source, int_at(ctx, table, "unit", row)));
        self->units[index] =
            (loaded_unit){.source = (size_t)source,
                          .rank = NO_INDEX,
                          .unit = {.rank = int_at(ctx, table, "rank", row),
                                   .device = int_at(ctx, table, "device", row),
                                   .flags = int_at(ctx, table, "flags", row),
                                   .world_size = int_at(ctx, table, "world_size", row),
                                   .stage = int_at(ctx, table, "stage", row),
                                   .dp_index = int_at(ctx, table, "dp_index", row),
                                   .tp_index = int_at(ctx, table, "tp_index", row),
                                   .host = mf_strs(ctx, table, "host")[row],
                                   .root = mf_strs(ctx, table, "root")[row]}};
    }
    self->count = self->by_key.count;
}

static loaded_unit *unit_of_row(const loader *self, const mf_table *table, size_t row)
{
    mf_context *ctx = self->job->ctx;
    const uint32_t index = mf_groups_find(
        &self->by_key, MF_KEY(int_at(ctx, table, "source", row), int_at(ctx, table, "unit", row)));
    if (index == MF_NO_GROUP)
        mf_panic(ctx, "row %zu of %s belongs to no unit", row, table->name);
    return &self->units[index];
}

static void note_contents(loader *self, const mf_table_decl *decl, int content)
{
    const mf_table *table = mf_table_find(self->job->ctx, decl->name);
    for (size_t row = 0; table && row < table->row_count; row++) {
        loaded_unit *owner = unit_of_row(self, table, row);
        const bool is_weak = content == HAS_STEPS && owner->unit.flags & UNIT_ONLY_EXCHANGES;
        owner->contents |= is_weak ? HAS_EXCHANGE_STEPS : content;
    }
}

static int compare_places(const void *user, uint32_t a, uint32_t b)
{
    const loader *self = user;
    mf_context *ctx = self->job->ctx;
    return mf_compare_natural(mf_text(ctx, self->units[a].unit.host),
                              mf_text(ctx, self->units[b].unit.host));
}

/* Units that name no rank keep their proposals unless two devices would share a number. */
static void number_unnamed_units(loader *self)
{
    mf_context *ctx = self->job->ctx;
    mf_groups devices = mf_groups_create(ctx, 2);
    mf_groups taken = mf_groups_create(ctx, 1);
    indexes unnamed = {0};
    int64_t first_free = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        const unit *next = &self->units[i].unit;
        if (!(next->flags & UNIT_NAMES_RANK)) {
            *MF_PUSH(ctx, &unnamed) = i;
        } else if (!(next->flags & UNIT_IS_SUMMARY)) {
            mf_groups_add(&taken, MF_KEY(next->rank));
            first_free = MF_MAX(first_free, mf_add_ns(next->rank, 1));
        }
    }
    mf_sort_rows(ctx, unnamed.items, unnamed.count, compare_places, self);
    uint32_t *device_of = MF_NEW(ctx, uint32_t, unnamed.count);
    numbers chosen = {0};
    bool collides = false;
    for (size_t i = 0; i < unnamed.count; i++) {
        const loaded_unit *next = &self->units[unnamed.items[i]];
        const int64_t profile = next->unit.root ? next->unit.root : -1 - (int64_t)next->source;
        device_of[i] = mf_groups_add(&devices, MF_KEY(profile, next->unit.device));
        if (device_of[i] < chosen.count)
            continue;
        const size_t taken_count = taken.count;
        collides |= mf_groups_add(&taken, MF_KEY(next->unit.rank)) < taken_count;
        collides |= next->unit.rank == MF_NULL_INT;
        *MF_PUSH(ctx, &chosen) = next->unit.rank;
    }
    for (size_t i = 0; i < unnamed.count; i++)
        self->units[unnamed.items[i]].unit.rank =
            collides ? mf_add_ns(first_free, device_of[i]) : chosen.items[device_of[i]];
    self->job->numbered_count = devices.count;
}

void report_numbered_ranks(const job *self)
{
    mf_context *ctx = self->ctx;
    if (self->numbered_count == 0)
        return;
    mf_finding finding = mf_finding_create(ctx, "data.ranks_numbered", MF_INFO);
    finding.title =
        mf_tr(ctx, "%zu device(s) name no rank, and were numbered", self->numbered_count);
    mf_finding_evidence(&finding, slow_ranks_table.name,
                        mf_tr(ctx, "The numbers follow the path, the host and the device id. They "
                                   "may differ from the ranks of the job."));
    finding.advice = mf_tr(ctx, "Keep profiler_info_<rank>.json with each profile.");
    mf_finding_add(ctx, &finding);
}

/* A rank's own profile comes before a cluster's table, and a timeline before its results. */
static int compare_claims(const void *user, uint32_t a, uint32_t b)
{
    const unit *x = &((const loader *)user)->units[a].unit;
    const unit *y = &((const loader *)user)->units[b].unit;
    if (x->rank != y->rank)
        return MF_COMPARE(x->rank, y->rank);
    if ((x->flags ^ y->flags) & UNIT_IS_SUMMARY)
        return x->flags & UNIT_IS_SUMMARY ? 1 : -1;
    return MF_COMPARE(y->flags & UNIT_HAS_KERNELS, x->flags & UNIT_HAS_KERNELS);
}

typedef struct duplicate {
    int64_t rank;
    const char *used_path, *path;
} duplicate;

/* One finding for all, since a second capture of a job doubles every rank. The ranks ascend. */
static void report_duplicates(job *self, const duplicate *all, size_t count)
{
    mf_context *ctx = self->ctx;
    self->has_duplicates = true;
    mf_finding finding = mf_finding_create(ctx, "data.duplicate_rank", MF_HIGH);
    mf_finding_subject_int(&finding, "rank", all->rank);
    mf_finding_subject_text(&finding, "path", all->path);
    numbers ranks = {0};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || all[i].rank != all[i - 1].rank)
            *MF_PUSH(ctx, &ranks) = all[i].rank;
        mf_warn(ctx,
                "rank %" PRId64 " is in both %s and %s; the second is left out of the comparison",
                all[i].rank, all[i].used_path, all[i].path);
        if (i < MAX_LISTED_DUPLICATES)
            mf_finding_evidence(&finding, "sources",
                                mf_tr(ctx, "Rank %lld is taken from %s, and not from %s.",
                                      (long long)all[i].rank, all[i].used_path, all[i].path));
    }
    finding.title =
        count == 1
            ? mf_tr(ctx, "Duplicate rank %lld: %s is left out of the comparison of ranks",
                    (long long)all->rank, all->path)
            : mf_tr(ctx,
                    "Duplicate rank(s) %s: %zu sources are left out of the comparison of ranks",
                    number_list_text(ctx, &ranks), count);
    finding.advice = mf_tr(ctx, "Give one capture of one job at a time.");
    mf_finding_add(ctx, &finding);
}

static void learn(int64_t *fact, int64_t value)
{
    if (*fact == MF_NULL_INT)
        *fact = value;
}

static void take_unit(job *self, loaded_unit *next, int *contents)
{
    unit *known = &self->ranks.items[self->ranks.count - 1].unit;
    next->rank = (uint32_t)self->ranks.count - 1;
    next->used_contents = next->contents & ~*contents;
    *contents |= next->contents;
    learn(&known->device, next->unit.device);
    learn(&known->stage, next->unit.stage);
    learn(&known->dp_index, next->unit.dp_index);
    learn(&known->tp_index, next->unit.tp_index);
    self->world_size = MF_MAX(self->world_size, next->unit.world_size);
}

/* Files of one profile, given one by one, make one rank. */
static void join_units(loader *self)
{
    job *owner = self->job;
    mf_context *ctx = owner->ctx;
    const mf_selection selection = mf_selection_get(ctx);
    uint32_t *order = mf_row_numbers(ctx, self->count);
    mf_sort_rows(ctx, order, self->count, compare_claims, self);
    rank *current = NULL;
    MF_VECTOR(duplicate) duplicates = {0};
    self->rank_contents = MF_NEW(ctx, int, self->count);
    for (size_t i = 0; i < self->count; i++) {
        loaded_unit *next = &self->units[order[i]];
        if (next->contents == 0 || !mf_selects_rank(&selection, next->unit.rank))
            continue;
        if (!current || current->unit.rank != next->unit.rank) {
            current = MF_PUSH(ctx, &owner->ranks);
            *current = (rank){.unit = next->unit, .source = next->source, .main_series = NO_INDEX};
        }
        int *contents = &self->rank_contents[owner->ranks.count - 1];
        const bool belongs = (next->unit.root && next->unit.root == current->unit.root) ||
                             ((next->unit.flags ^ current->unit.flags) & UNIT_IS_SUMMARY) ||
                             !(*contents & next->contents);
        if (belongs)
            take_unit(owner, next, contents);
        else
            *MF_PUSH(ctx, &duplicates) =
                (duplicate){next->unit.rank, ctx->sources[current->source]->path,
                            ctx->sources[next->source]->path};
    }
    if (duplicates.count > 0)
        report_duplicates(owner, duplicates.items, duplicates.count);
}

static void load_steps(loader *self)
{
    mf_context *ctx = self->job->ctx;
    const mf_table *table = mf_table_find(ctx, step_records_table.name);
    const int64_t *times[TIME_COUNT] = {0};
    for (size_t time = 0; table && time < TIME_COUNT; time++)
        times[time] = mf_ints(ctx, table, TIME_COLUMNS[time].name);
    const uint32_t *order = table ? mf_table_order(ctx, table, "step") : NULL;
    for (size_t i = 0; table && i < table->row_count; i++) {
        const loaded_unit *from = unit_of_row(self, table, order[i]);
        const bool stands_in = from->used_contents & HAS_EXCHANGE_STEPS &&
                               !(self->rank_contents[from->rank] & HAS_STEPS);
        if (!(from->used_contents & HAS_STEPS) && !stands_in)
            continue;
        step_record *record = MF_PUSH(ctx, &self->job->ranks.items[from->rank].unit.steps);
        record->step = int_at(ctx, table, "step", order[i]);
        record->exchange_count = int_at(ctx, table, "exchanges", order[i]);
        for (size_t time = 0; time < TIME_COUNT; time++)
            record->times_ns[time] = times[time][order[i]];
    }
}

static void load_series(loader *self)
{
    job *owner = self->job;
    mf_context *ctx = owner->ctx;
    const mf_table *table = mf_table_find(ctx, series_table.name);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const loaded_unit *from = unit_of_row(self, table, row);
        const series next = {.rank = from->rank,
                             .cohort = NO_INDEX,
                             .channel = mf_strs(ctx, table, "channel")[row],
                             .kinds = mf_strs(ctx, table, "kinds")[row],
                             .flags = int_at(ctx, table, "flags", row),
                             .exchanges =
                                 packed_open(mf_text(ctx, mf_strs(ctx, table, "packed")[row]),
                                             EXCHANGE_FIELD_COUNT)};
        if (!(from->used_contents & HAS_SERIES) || next.exchanges.count == 0)
            continue;
        if (next.flags & SERIES_MAIN)
            owner->ranks.items[from->rank].main_series = (uint32_t)owner->series.count;
        *MF_PUSH(ctx, &owner->series) = next;
    }
}

static void load_links(loader *self)
{
    mf_context *ctx = self->job->ctx;
    const mf_table *table = mf_table_find(ctx, link_records_table.name);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const loaded_unit *from = unit_of_row(self, table, row);
        if (from->used_contents & HAS_LINKS)
            *MF_PUSH(ctx, &self->job->links) = (link_record){
                from->rank, mf_strs(ctx, table, "group")[row],
                mf_strs(ctx, table, "transport")[row], mf_strs(ctx, table, "packed")[row]};
    }
}

/* A group with more members than there are ranks shows that some are missing, too. */
static int64_t least_rank_count(const job *self)
{
    int64_t count = self->world_size;
    for (size_t i = 0; i < self->links.count; i++) {
        const packed rows =
            packed_open(mf_text(self->ctx, self->links.items[i].packed), LINK_FIELD_COUNT);
        for (size_t row = 0; row < rows.count; row++)
            count = MF_MAX(count, mf_add_ns(packed_at(&rows, row, LINK_TARGET), 1));
    }
    const mf_table *groups = mf_table_find(self->ctx, groups_table.name);
    for (size_t row = 0; groups && row < groups->row_count; row++) {
        const numbers members =
            numbers_in(self->ctx, mf_text(self->ctx, mf_strs(self->ctx, groups, "ranks")[row]));
        for (size_t i = 0; i < members.count; i++)
            count = MF_MAX(count, mf_add_ns(members.items[i], 1));
        mf_free(self->ctx, members.items);
    }
    for (size_t i = 0; i < self->ranks.count; i++) {
        if (self->ranks.items[i].unit.flags & UNIT_NAMES_RANK)
            count = MF_MAX(count, mf_add_ns(self->ranks.items[i].unit.rank, 1));
    }
    return count;
}

void report_missing_ranks(job *self)
{
    mf_context *ctx = self->ctx;
    const int64_t rank_count = least_rank_count(self);
    self->has_missing_ranks = rank_count > (int64_t)self->ranks.count;
    if (!self->has_missing_ranks || mf_selection_get(ctx).ranks.count > 0)
        return;
    mf_buffer list = mf_buffer_create(ctx);
    int64_t next = 0;
    for (size_t i = 0, run = 0; i <= self->ranks.count && next < rank_count; i++) {
        const int64_t present =
            i < self->ranks.count ? MF_MIN(self->ranks.items[i].unit.rank, rank_count) : rank_count;
        if (present > next)
            put_run(&list, run++, next, present - 1);
        next = MF_MAX(next, mf_add_ns(present, 1));
    }
    mf_warn(ctx, "missing ranks: %s", mf_buffer_text(&list));
    mf_finding finding = mf_finding_create(ctx, "data.missing_ranks", MF_MEDIUM);
    mf_finding_subject_text(&finding, "missing", mf_buffer_text(&list));
    finding.title = mf_tr(ctx, "Missing ranks: %s", mf_buffer_text(&list));
    mf_finding_evidence(&finding, "sources",
                        mf_tr(ctx,
                              "The input has %zu ranks of a job of at least %lld. A slow rank "
                              "among the others shows only as long communication on these.",
                              self->ranks.count, (long long)rank_count));
    finding.advice = mf_tr(ctx, "Add the profiles of the other ranks.");
    mf_finding_add(ctx, &finding);
}

void job_load(job *self)
{
    loader state = {.job = self, .by_key = mf_groups_create(self->ctx, 2)};
    self->world_size = MF_NULL_INT;
    load_units(&state);
    note_contents(&state, &step_records_table, HAS_STEPS);
    note_contents(&state, &series_table, HAS_SERIES);
    note_contents(&state, &link_records_table, HAS_LINKS);
    number_unnamed_units(&state);
    join_units(&state);
    load_steps(&state);
    load_series(&state);
    load_links(&state);
    learn_listed_stages(self);
}
