/* Which limit holds, and the ledger. Of several runs, the longest is judged. */
#include "task_limits.h"

#include <moeflow/sdk/draft/ledger.h>

#define NO_ROW SIZE_MAX

typedef struct verdict {
    mf_context *ctx;
    const mf_table *limits;
    const int64_t *needs_ns, *without_ns;
    int64_t source, wall_ns;
    size_t capacity, dependencies, dispatch; /* rows; the first is of the busiest cores */
    int64_t queue_ns, dispatch_ns, run_ns;   /* of the path */
} verdict;

static const char *text_at(const verdict *self, size_t row, const char *column)
{
    return mf_text(self->ctx, mf_strs(self->ctx, self->limits, column)[row]);
}

static verdict read_limits(mf_context *ctx)
{
    const mf_table *limits = mf_table_get(ctx, limits_table.name);
    const int64_t *sources = mf_ints(ctx, limits, "source");
    const uint32_t longest = mf_table_order(ctx, limits, "-wall_us")[0];
    verdict self = {ctx,
                    limits,
                    mf_ints(ctx, limits, "needs_us"),
                    mf_ints(ctx, limits, "without_us"),
                    sources[longest],
                    mf_ints(ctx, limits, "wall_us")[longest],
                    .capacity = NO_ROW,
                    .dependencies = NO_ROW,
                    .dispatch = NO_ROW};
    for (size_t row = 0; row < limits->row_count; row++) {
        const char *kind = text_at(&self, row, "limit");
        if (sources[row] != self.source)
            continue;
        if (mf_equal(kind, "dependencies"))
            self.dependencies = row;
        else if (mf_equal(kind, "dispatch"))
            self.dispatch = row;
        else if (self.capacity == NO_ROW || self.needs_ns[row] > self.needs_ns[self.capacity])
            self.capacity = row;
    }
    return self;
}

typedef struct ledger {
    mf_table *table;
    mf_groups keys;
    int64_t wall_ns;
} ledger;

static void book(ledger *self, const char *cause, mf_str detail, const char *meaning,
                 int64_t time_ns)
{
    mf_context *ctx = self->keys.ctx;
    if (time_ns <= 0)
        return;
    const uint32_t row = mf_groups_add(&self->keys, MF_KEY(mf_intern(ctx, cause), detail));
    if (row == self->table->row_count)
        MF_APPEND(ctx, self->table, mf_cell_text(cause), mf_cell_str(detail),
                  mf_cell_int(MF_NULL_INT), mf_cell_int(0), mf_cell_real(0), mf_cell_text(meaning));
    int64_t *sum_ns = &mf_column_find(self->table, "time_ns")->ints[row];
    *sum_ns = mf_add_ns(*sum_ns, time_ns);
    mf_column_find(self->table, "share")->reals[row] = mf_ratio(*sum_ns, self->wall_ns);
}

static void write_ledger(verdict *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *path = mf_table_get(ctx, task_path_table.name);
    const mf_str *names = mf_strs(ctx, path, "name"), *groups = mf_strs(ctx, path, "core_group");
    const int64_t *sources = mf_ints(ctx, path, "source");
    const int64_t *queues_ns = mf_ints(ctx, path, "queue_us");
    const int64_t *dispatches_ns = mf_ints(ctx, path, "dispatch_us");
    const int64_t *runs_ns = mf_ints(ctx, path, "run_us");
    const char *meanings[] = {mf_tr(ctx, "A ready task queues for a busy core"),
                              mf_tr(ctx, "A ready task waits for the scheduler"),
                              mf_tr(ctx, "A task runs")};
    ledger all = {mf_table_create(ctx, &mf_time_ledger_table), mf_groups_create(ctx, 2),
                  self->wall_ns};
    for (size_t row = 0; row < path->row_count; row++) {
        if (sources[row] != self->source)
            continue;
        book(&all, CAUSE_BUSY_CORES, groups[row], meanings[0], queues_ns[row]);
        book(&all, CAUSE_DISPATCH, MF_NULL_STR, meanings[1], dispatches_ns[row]);
        book(&all, CAUSE_COMPUTE, names[row], meanings[2], runs_ns[row]);
        self->queue_ns = mf_add_ns(self->queue_ns, queues_ns[row]);
        self->dispatch_ns = mf_add_ns(self->dispatch_ns, dispatches_ns[row]);
        self->run_ns = mf_add_ns(self->run_ns, runs_ns[row]);
    }
    mf_table_sort(ctx, all.table, "-time_ns,cause,detail");
}

static mf_finding create_finding(const verdict *self, const char *rule, size_t row)
{
    mf_context *ctx = self->ctx;
    const int64_t gain_ns = MF_MAX(self->wall_ns - self->without_ns[row], 0);
    mf_finding finding = mf_finding_create(ctx, rule, mf_severity_of_gain(gain_ns, self->wall_ns));
    finding.impact_ns = gain_ns;
    mf_finding_evidence(
        &finding, limits_table.name,
        mf_tr(ctx,
              "Of the wall time of %s, the dependencies alone need %s, and each %s core has %s of "
              "work. Without this limit it would be %s.",
              mf_duration_text(ctx, self->wall_ns),
              mf_duration_text(ctx, self->needs_ns[self->dependencies]),
              text_at(self, self->capacity, "core_group"),
              mf_duration_text(ctx, self->needs_ns[self->capacity]),
              mf_duration_text(ctx, self->without_ns[row])));
    mf_finding_evidence(
        &finding, task_path_table.name,
        mf_tr(ctx, "The path runs for %s, queues for busy cores for %s, and waits %s for dispatch.",
              mf_duration_text(ctx, self->run_ns), mf_duration_text(ctx, self->queue_ns),
              mf_duration_text(ctx, self->dispatch_ns)));
    if (ctx->source_count > 1)
        mf_finding_evidence(&finding, "sources",
                            mf_tr(ctx, "The figures are of the longest run, %s.",
                                  ctx->sources[self->source]->path));
    return finding;
}

static const char *named_time(const verdict *self, size_t row)
{
    return mf_duration_text(self->ctx, mf_ints(self->ctx, self->limits, "largest_us")[row]);
}

static void report_capacity(const verdict *self)
{
    mf_context *ctx = self->ctx;
    const size_t row = self->capacity;
    const char *group = text_at(self, row, "core_group");
    mf_finding finding = create_finding(self, "tasks.capacity", row);
    mf_finding_subject_text(&finding, "core_group", group);
    finding.title = mf_tr(ctx, "The %s cores set the limit: each has %s of work, %s of it in %s",
                          group, mf_duration_text(ctx, self->needs_ns[row]), named_time(self, row),
                          text_at(self, row, "largest"));
    finding.advice = mf_tr(ctx,
                           "Shorten those tasks, or move work to another kind of core. A better "
                           "order alone cannot go below %s.",
                           mf_duration_text(ctx, self->needs_ns[row]));
    mf_finding_add(ctx, &finding);
}

static void report_dependencies(const verdict *self)
{
    mf_context *ctx = self->ctx;
    const size_t row = self->dependencies;
    mf_finding finding = create_finding(self, "tasks.dependencies", row);
    finding.confidence = MF_MEDIUM;
    finding.title =
        mf_tr(ctx, "The dependencies set the limit: their longest chain needs %s, chiefly for %s",
              mf_duration_text(ctx, self->needs_ns[row]), text_at(self, row, "largest"));
    finding.advice = mf_tr(ctx, "Split those tasks over more cores, or let their successors start "
                                "on a part of the result. More cores alone gain nothing.");
    mf_finding_add(ctx, &finding);
}

static void report_dispatch(const verdict *self)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = create_finding(self, "tasks.dispatch", self->dispatch);
    finding.title =
        mf_tr(ctx, "Dispatch costs %s: tasks that are ready wait although their core is free",
              mf_duration_text(ctx, finding.impact_ns));
    finding.advice = mf_tr(ctx, "Make fewer and longer tasks, by fusing short ones or with larger "
                                "tiles, and submit those of the path first.");
    mf_finding_add(ctx, &finding);
}

static void report_no_dependencies(const verdict *self)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "data.not_recorded", MF_MEDIUM);
    mf_finding_subject_text(&finding, "kind", "dependencies");
    finding.title = mf_tr(ctx,
                          "Each %s core works for %s of %s; without the tasks' dependencies, the "
                          "rest was not checked",
                          text_at(self, self->capacity, "core_group"),
                          mf_duration_text(ctx, self->needs_ns[self->capacity]),
                          mf_duration_text(ctx, self->wall_ns));
    finding.advice = mf_tr(ctx, "Put the deps.json of the same program beside the records.");
    mf_finding_evidence(&finding, limits_table.name,
                        mf_tr(ctx, "%s has no dependency between two tasks that ran.",
                              ctx->sources[self->source]->path));
    mf_finding_add(ctx, &finding);
}

mf_status judge_limits(mf_context *ctx)
{
    verdict self = read_limits(ctx);
    if (mf_table_find(ctx, replays_table.name))
        report_replays(ctx, self.source, self.wall_ns);
    if (asks_for_changes(ctx))
        return MF_OK;
    mf_report_section(ctx, &(mf_section){MF_ORDER_EVIDENCE, "Limits Of The Task Graph",
                                         "No run can be shorter than what its dependencies or its "
                                         "busiest kind of core need.",
                                         limits_table.name, .in_prompt = true});
    if (self.dependencies == NO_ROW) {
        report_no_dependencies(&self);
        return MF_OK;
    }
    write_ledger(&self);
    if (self.needs_ns[self.capacity] >= self.needs_ns[self.dependencies])
        report_capacity(&self);
    else
        report_dependencies(&self);
    if (self.without_ns[self.dispatch] < self.wall_ns)
        report_dispatch(&self);
    mf_report_section(ctx, &(mf_section){MF_ORDER_EVIDENCE + 1, "The Path Of Tasks", NULL,
                                         task_path_table.name, .in_prompt = true});
    return MF_OK;
}
