/* Reads the records of all sources, and gives each its worker. */
#include "graph.h"

#include <moeflow/sdk/draft/search.h>

static uint32_t find_capture(const graph *self, size_t source, int64_t rank, mf_str device)
{
    const uint32_t capture = mf_job_find_capture(&self->job, source, rank, device);
    const bool counts = capture != MF_NO_GROUP &&
                        self->job.captures.items[capture].worker != MF_NO_GROUP &&
                        !(self->job.captures.items[capture].flags & MF_CAPTURE_IS_CUT_SHORT);
    return counts ? capture : NONE;
}

uint32_t capture_of_row(const graph *self, const mf_table *table, size_t row)
{
    mf_context *ctx = self->ctx;
    return find_capture(self, (size_t)mf_ints(ctx, table, "source")[row],
                        mf_ints(ctx, table, "rank")[row], mf_strs(ctx, table, "device")[row]);
}

static uint32_t worker_of(const graph *self, uint32_t capture)
{
    return capture == NONE ? NONE : self->job.captures.items[capture].worker;
}

static uint32_t first_row_of(mf_context *ctx, const mf_table *table, size_t source)
{
    return (uint32_t)mf_count_below(mf_ints(ctx, table, "source"), table->row_count,
                                    (int64_t)source);
}

static uint32_t add_entry(graph *self, size_t source, entry made)
{
    made.source = (uint32_t)source;
    made.frees_host = cause_find(self->ctx, &self->causes, made.cause).frees_host;
    made.work = WORK_CLASS_COUNT;
    *MF_PUSH(self->ctx, &self->entries) = made;
    return (uint32_t)self->entries.count - 1;
}

static void load_labels(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_get(ctx, labels_table.name);
    const mf_str *causes = mf_strs(ctx, table, "cause"), *details = mf_strs(ctx, table, "detail");
    const mf_str *contexts = mf_strs(ctx, table, "context"), *stages = mf_strs(ctx, table, "stage");
    const int64_t *selectors = mf_ints(ctx, table, "selectors"),
                  *counts = mf_ints(ctx, table, "count");
    const int64_t *sources = mf_ints(ctx, table, "source");
    for (size_t row = 0; row < table->row_count; row++)
        add_entry(self, (size_t)sources[row],
                  (entry){worker_of(self, capture_of_row(self, table, row)), causes[row],
                          details[row], contexts[row], stages[row], (uint32_t)selectors[row],
                          .count = counts[row]});
}

static void load_mixes(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_get(ctx, mixes_table.name);
    const int64_t *sources = mf_ints(ctx, table, "source"), *counts = mf_ints(ctx, table, "parts");
    const int64_t *waits = mf_ints(ctx, table, "wait_label"),
                  *calls = mf_ints(ctx, table, "call_label");
    uint32_t labels = 0, part = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        if (row == 0 || sources[row] != sources[row - 1])
            labels = first_row_of(ctx, mf_table_get(ctx, labels_table.name), (size_t)sources[row]);
        mix *next = MF_PUSH(ctx, &self->mixes);
        *next = (mix){part, (uint32_t)counts[row],
                      waits[row] == MF_NULL_INT ? NONE : labels + (uint32_t)waits[row],
                      calls[row] == MF_NULL_INT ? NONE : labels + (uint32_t)calls[row]};
        for (; part < next->first_part + next->part_count; part++)
            next->total_ns = mf_add_ns(next->total_ns, self->part_times_ns[part]);
    }
}

static void add_own_labels(graph *self, lane *own)
{
    mf_context *ctx = self->ctx;
    const mf_str inferred = mf_intern(ctx, "collective");
    own->idle_label =
        add_entry(self, own->source, (entry){own->worker, mf_intern(ctx, CAUSE_UNKNOWN)});
    own->peers_label =
        add_entry(self, own->source, (entry){own->worker, mf_intern(ctx, CAUSE_PEERS)});
    own->inferred_label = add_entry(
        self, own->source,
        (entry){own->worker, mf_intern(ctx, CAUSE_TRANSFER), inferred, .stage = inferred});
    own->left_out_label =
        add_entry(self, own->source, (entry){own->worker, mf_intern(ctx, CAUSE_LEFT_OUT)});
}

static void load_lanes(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_get(ctx, lanes_table.name);
    lane next = {.source = SIZE_MAX, .capture = NONE};
    for (size_t row = 0; row < table->row_count; row++) {
        const size_t source = (size_t)mf_ints(ctx, table, "source")[row];
        const uint32_t capture = capture_of_row(self, table, row);
        if (source != next.source) {
            next.source = source;
            next.source_rows = (uint32_t)next.end_row;
            next.source_mixes = first_row_of(ctx, mf_table_get(ctx, mixes_table.name), source);
            next.source_labels = first_row_of(ctx, mf_table_get(ctx, labels_table.name), source);
        }
        next.worker = worker_of(self, capture);
        if (capture != next.capture)
            add_own_labels(self, &next);
        next.capture = capture;
        next.first_row = next.end_row;
        next.end_row += mf_ints(ctx, table, "stretches")[row];
        next.track = mf_ints(ctx, table, "track")[row];
        next.is_thread = mf_ints(ctx, table, "is_thread")[row] != 0;
        if (capture == NONE || next.end_row == next.first_row)
            continue;
        next.source_calls = self->job.captures.items[capture].source_calls;
        *MF_PUSH(ctx, &self->lanes) = next;
    }
}

static void load_steps(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_find(ctx, steps_table.name);
    for (size_t row = 0; table && row < table->row_count; row++) {
        const step next = {
            capture_of_row(self, table, row),          mf_ints(ctx, table, "step")[row],
            mf_ints(ctx, table, "start_ns")[row],      mf_ints(ctx, table, "end_ns")[row],
            mf_ints(ctx, table, "batch")[row],         mf_ints(ctx, table, "calls")[row],
            mf_ints(ctx, table, "elements")[row],      mf_strs(ctx, table, "mode")[row],
            mf_ints(ctx, table, "in_graph")[row] != 0, mf_ints(ctx, table, "mark_start_ns")[row]};
        if (next.capture != NONE)
            *MF_PUSH(ctx, &self->steps) = next;
    }
    int64_t *counts = MF_NEW(ctx, int64_t, self->job.workers.count);
    for (size_t i = 0; i < self->steps.count; i++) {
        const int64_t count = ++counts[worker_of(self, self->steps.items[i].capture)];
        self->step_count = MF_MAX(self->step_count, count);
        self->step_counts[self->steps.items[i].capture]++;
    }
}

static void load_savings(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *table = mf_table_find(ctx, call_savings_table.name);
    self->saving_rows = mf_groups_create(ctx, 2);
    self->saving_labels = mf_find_ints(table, "label");
    self->savings_ns = mf_find_ints(table, "saved_ns");
    for (size_t row = 0; table && row < table->row_count; row++)
        mf_groups_add(&self->saving_rows, MF_KEY(mf_ints(ctx, table, "source")[row],
                                                 mf_ints(ctx, table, "stretch")[row]));
}

/* Where no kernel is known as an expert's, the matmuls of a job that exchanges tokens stand in. */
static void classify_work(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_str experts = mf_intern(ctx, "expert_matmul");
    bool names_experts = false;
    for (size_t i = 0; i < self->entries.count; i++)
        names_experts |= self->entries.items[i].stage == experts;
    for (size_t i = 0; i < self->job.series.count; i++)
        self->moves_tokens |= (self->job.series.items[i].flags & MF_EXCHANGE_ALL_TO_ALL) != 0;
    self->guesses_experts = self->moves_tokens && !names_experts;
    for (entry *at = self->entries.items; at < self->entries.items + self->entries.count; at++) {
        if (at->stage == MF_NULL_STR)
            at->work = mf_list_contains(CAUSE_FRAMEWORK "," CAUSE_HOST_CODE "," CAUSE_EAGER,
                                        mf_text(ctx, at->cause))
                           ? WORK_HOST
                           : WORK_CLASS_COUNT;
        else if (!mf_equal(mf_text(ctx, at->cause), CAUSE_TRANSFER) &&
                 !mf_equal(mf_text(ctx, at->stage), "copy"))
            at->work = work_of_stage(self, at->stage);
    }
}

work_class work_of_stage(const graph *self, mf_str stage)
{
    const char *name = mf_text(self->ctx, stage);
    if (mf_list_contains("expert_matmul,fused_moe,activation_quant", name) ||
        (self->guesses_experts && mf_equal(name, "dense_matmul")))
        return WORK_EXPERTS;
    return mf_list_contains("attention,dense_matmul,norm,convolution,optimizer", name) ? WORK_STEADY
                                                                                       : WORK_OTHER;
}

bool graph_load(graph *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *parts = mf_table_get(ctx, parts_table.name);
    self->stretches = mf_packed_read(ctx, &stretches_table, STRETCH_WIDTH);
    self->row_count = self->stretches.row_count;
    self->part_labels = mf_ints(ctx, parts, "label");
    self->part_times_ns = mf_ints(ctx, parts, "time_ns");
    self->absent_share = MF_NEW(ctx, double, self->job.captures.count);
    self->step_counts = MF_NEW(ctx, int64_t, self->job.captures.count);
    load_labels(self);
    load_mixes(self);
    load_lanes(self);
    load_steps(self);
    load_savings(self);
    classify_work(self);
    return self->lanes.count > 0;
}

const lane *lane_of_row(const graph *self, size_t row)
{
    const size_t count =
        MF_COUNT_ITEMS_BELOW(self->lanes.items, self->lanes.count, first_row, (int64_t)row + 1);
    return &self->lanes.items[MF_MAX(count, 1) - 1];
}
