/* Opens a source, and takes each of its workers through the passes. */
#include "source.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/timeline/profile.h>

/* For a whole job. Below them the graph has every launch, and each stretch its own mix. */
#define MAX_KEPT_LAUNCHES 30000
#define MAX_TASKS_WITH_OWN_MIXES 250000

static bool is_on_a_thread(mf_span_role role)
{
    return role >= MF_SPAN_CALL;
}

static mf_status learn_name(source *self, const mf_catalogue *catalogue, size_t span)
{
    const char *name = mf_text(self->ctx, self->names[span]);
    name_facts *facts = &self->facts[self->names[span]];
    *facts = (name_facts){.cause = NO_CAUSE, .is_known = true};
    for (size_t i = 0; i < self->causes.causes.count && facts->cause == NO_CAUSE; i++) {
        const cause *next = &self->causes.causes.items[i];
        bool is_found = false;
        if (next->names && !(next->needs_device && self->is_on_host))
            MF_TRY(mf_pattern_search(next->names, name, &is_found));
        facts->cause = is_found ? (uint16_t)i : NO_CAUSE;
    }
    if (role_of(self, span) == MF_SPAN_CALL) {
        MF_TRY(mf_catalogue_is_call(catalogue, MF_CALL_SYNC, name, &facts->is_sync));
        self->records_syncs |= facts->is_sync;
        MF_TRY(mf_catalogue_is_call(catalogue, MF_CALL_STREAM_WAIT, name, &facts->is_stream_wait));
        MF_TRY(
            mf_catalogue_is_call(catalogue, MF_CALL_GRAPH_LAUNCH, name, &facts->is_graph_launch));
    } else if (role_of(self, span) == MF_SPAN_FRAME) {
        MF_TRY(mf_pattern_search(self->causes.library_frames, name, &facts->is_library));
    } else {
        mf_step_load load = {0};
        if (role_of(self, span) == MF_SPAN_ANNOTATION)
            MF_TRY(mf_catalogue_read_step(catalogue, name, &load));
        facts->is_step_mark = load.mode || mf_parse_step_mark(name, &(int64_t){0});
    }
    return mf_selectors_match(&self->selectors, name, &facts->selectors);
}

static mf_status read_spans(source *self)
{
    mf_context *ctx = self->ctx;
    mf_catalogue *catalogue = NULL;
    const mf_naming naming = self->is_on_host                     ? MF_NAMING_CPU
                             : mf_has_operator_types(self->spans) ? MF_NAMING_ASCEND
                                                                  : MF_NAMING_GPU;
    self->first_span = MF_NEW(ctx, uint32_t, self->tracks->row_count + 1);
    for (uint32_t span = 0; span < self->spans->row_count; span++) {
        const mf_span_role role = role_of(self, span);
        self->first_span[self->track_of_span[span] + 1] = span + 1;
        if (!is_on_a_thread(role))
            continue;
        if (!catalogue)
            MF_TRY(mf_catalogue_load(ctx, naming, mf_profile(ctx), &catalogue));
        if (!facts_of(self, span)->is_known)
            MF_TRY(learn_name(self, catalogue, span));
        const uint16_t known = facts_of(self, span)->cause;
        if (role == MF_SPAN_PAUSE || role == MF_SPAN_OVERHEAD ||
            (known != NO_CAUSE && self->causes.causes.items[known].stops_process))
            *MF_PUSH(ctx, &self->pauses) = span;
    }
    return MF_OK;
}

static void index_links(source *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *links = mf_table_find(ctx, "links");
    const size_t count = links ? links->row_count : 0;
    const mf_str *cats = mf_find_strs(links, "cat");
    const int64_t *ends = mf_find_ints(links, "to_span");
    uint32_t *groups = MF_NEW(ctx, uint32_t, count);
    self->link_ends = mf_groups_create(ctx, 1);
    for (size_t link = 0; link < count; link++) {
        const mf_link_type type = mf_type_of_link(&self->roles, cats[link]);
        const bool is_followed = type == MF_LINK_STREAM_WAIT || type == MF_LINK_SYNC ||
                                 type == MF_LINK_HANDOVER || type == MF_LINK_DEPENDENCY;
        self->records_stream_waits |= type == MF_LINK_STREAM_WAIT;
        groups[link] = is_followed ? mf_groups_add(&self->link_ends,
                                                   MF_KEY(ends[link] * MF_LINK_TYPE_COUNT + type))
                                   : MF_NO_GROUP;
    }
    self->links_to = mf_bucket_rows(ctx, groups, count, self->link_ends.count);
    mf_free(ctx, groups);
    const int64_t *origins = mf_find_ints(links, "from_span");
    for (size_t i = 0; i < self->links_to.starts[self->links_to.count]; i++)
        self->links_to.rows[i] = (uint32_t)origins[self->links_to.rows[i]];
}

uint32_t linked_span(const source *self, uint32_t span, mf_link_type type, size_t index)
{
    if (self->link_ends.count == 0)
        return NONE;
    const uint32_t group =
        mf_groups_find(&self->link_ends, MF_KEY((int64_t)span * MF_LINK_TYPE_COUNT + type));
    return group != MF_NO_GROUP && index < mf_bucket_size(&self->links_to, group)
               ? mf_bucket(&self->links_to, group)[index]
               : NONE;
}

static cause_ids intern_ids(mf_context *ctx)
{
    return (cause_ids){mf_intern(ctx, CAUSE_AI_CPU),    mf_intern(ctx, CAUSE_BLOCKING_COPY),
                       mf_intern(ctx, CAUSE_COMPUTE),   mf_intern(ctx, CAUSE_CONTENTION),
                       mf_intern(ctx, CAUSE_COPY),      mf_intern(ctx, CAUSE_EAGER),
                       mf_intern(ctx, CAUSE_FRAMEWORK), mf_intern(ctx, CAUSE_HOST_CODE),
                       mf_intern(ctx, CAUSE_LATENCY),   mf_intern(ctx, CAUSE_OVERHEAD),
                       mf_intern(ctx, CAUSE_SYNC),      mf_intern(ctx, CAUSE_TRANSFER),
                       mf_intern(ctx, CAUSE_UNKNOWN),   mf_intern(ctx, CAUSE_UNRECORDED),
                       mf_intern(ctx, CAUSE_LEFT_OUT)};
}

mf_status source_open(mf_context *ctx, source *self)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const mf_table *tasks = mf_table_get(ctx, mf_device_tasks_table.name);
    const size_t job_task_count = tasks->row_count * MF_MAX(ctx->source_count, 1);
    *self = (source){.ctx = ctx,
                     .ids = intern_ids(ctx),
                     .launch_gap_ns = mf_option_duration_ns(ctx, "launch_gap"),
                     .is_on_host =
                         mf_equal(mf_text(ctx, mf_strs(ctx, tasks, "device")[0]), MF_HOST_DEVICE),
                     .spans = spans,
                     .tracks = mf_table_get(ctx, "tracks"),
                     .starts = mf_ints(ctx, spans, "start_ns"),
                     .ends = mf_ints(ctx, spans, "end_ns"),
                     .track_of_span = mf_ints(ctx, spans, "track"),
                     .names = mf_strs(ctx, spans, "name"),
                     .cats = mf_strs(ctx, spans, "cat"),
                     .roles = mf_roles_read(ctx),
                     .facts = MF_NEW(ctx, name_facts, mf_string_count(ctx)),
                     .elements_of_text = MF_NEW(ctx, int64_t, mf_string_count(ctx)),
                     .tasks = tasks,
                     .task_starts = mf_ints(ctx, tasks, "start_ns"),
                     .task_ends = mf_ints(ctx, tasks, "end_ns"),
                     .task_spans = mf_ints(ctx, tasks, "span"),
                     .launch_spans = mf_ints(ctx, tasks, "launch_span"),
                     .op_spans = mf_ints(ctx, tasks, "op_span"),
                     .calls = mf_find_ints(tasks, "call"),
                     .kinds = mf_task_kinds(ctx, tasks),
                     .stride = 1 + job_task_count / MAX_KEPT_LAUNCHES,
                     .shares_mixes = job_task_count > MAX_TASKS_WITH_OWN_MIXES,
                     .label_keys = mf_groups_create(ctx, 4),
                     .mix_keys = mf_groups_create(ctx, 1)};
    MF_TRY(causes_load(ctx, mf_profile(ctx), &self->causes));
    MF_TRY(mf_selectors_read(ctx, &self->selectors));
    index_links(self);
    return read_spans(self);
}

/* The tasks of a rank lie together, device after device. */
static worker next_worker(source *owner, size_t first_task)
{
    mf_context *ctx = owner->ctx;
    const int64_t *ranks = mf_ints(ctx, owner->tasks, "rank");
    const mf_str *devices = mf_strs(ctx, owner->tasks, "device");
    worker self = {
        .source = owner, .rank = ranks[first_task], .first_task = first_task, .main_thread = NONE};
    size_t most = 0, run = 0, task = first_task;
    for (; task < owner->tasks->row_count && ranks[task] == self.rank; task++) {
        run = task > first_task && devices[task] == devices[task - 1] ? run + 1 : 1;
        self.device = run > most ? devices[task] : self.device;
        most = MF_MAX(most, run);
    }
    self.end_task = task;
    return self;
}

/* Adds the rank's rows to the set, and returns their extent. */
static mf_interval add_rows(const worker *self, const mf_table_decl *decl, mf_intervals *set,
                            time_list *starts_ns)
{
    mf_context *ctx = self->source->ctx;
    const mf_table *table = mf_table_get(ctx, decl->name);
    const int64_t *ranks = mf_ints(ctx, table, "rank");
    const int64_t *starts = mf_ints(ctx, table, "start_ns"), *ends = mf_ints(ctx, table, "end_ns");
    mf_interval extent = {INT64_MAX, -INT64_MAX};
    for (size_t row = mf_count_below(ranks, table->row_count, self->rank);
         row < table->row_count && ranks[row] == self->rank; row++) {
        mf_intervals_add(ctx, set, starts[row], ends[row]);
        extent =
            (mf_interval){MF_MIN(extent.start_ns, starts[row]), MF_MAX(extent.end_ns, ends[row])};
        if (starts_ns)
            *MF_PUSH(ctx, starts_ns) = starts[row];
    }
    return extent;
}

/* Between steps whose numbers do not follow each other lie steps that were not recorded. */
static void leave_missing_steps_out(worker *self)
{
    mf_context *ctx = self->source->ctx;
    const mf_table *steps = mf_table_get(ctx, mf_device_steps_table.name);
    const int64_t *ranks = mf_ints(ctx, steps, "rank"), *numbers = mf_ints(ctx, steps, "step");
    const mf_str *origins = mf_strs(ctx, steps, "origin"), marks = mf_intern(ctx, "marks");
    for (size_t row = mf_count_below(ranks, steps->row_count, self->rank) + 1;
         row < steps->row_count && ranks[row] == self->rank; row++) {
        if (origins[row] == marks && numbers[row] > mf_add_ns(numbers[row - 1], 1))
            mf_intervals_add(ctx, &self->left_out, mf_ints(ctx, steps, "end_ns")[row - 1],
                             mf_ints(ctx, steps, "start_ns")[row]);
    }
    mf_intervals_normalize(ctx, &self->left_out);
}

/* Steps found by repetition begin at another place on each rank. Cut there, one rank would wait
 * for work that its peer's steps lack, so the partial steps at both ends count too. */
static mf_interval with_partial_steps(const worker *self, mf_interval steps, mf_interval periods)
{
    mf_context *ctx = self->source->ctx;
    const mf_table *table = mf_table_get(ctx, mf_device_steps_table.name);
    const size_t row = mf_count_below(mf_ints(ctx, table, "rank"), table->row_count, self->rank);
    if (!has_peers(self) || mf_strs(ctx, table, "origin")[row] != mf_intern(ctx, "repetition"))
        return steps;
    const int64_t margin_ns = mf_scaled_ns(mf_length_ns(steps.start_ns, steps.end_ns),
                                           2 / (double)self->step_starts_ns.count);
    return (mf_interval){
        MF_MIN(steps.start_ns, MF_MAX(periods.start_ns, mf_length_ns(margin_ns, steps.start_ns))),
        MF_MAX(steps.end_ns, MF_MIN(periods.end_ns, mf_add_ns(steps.end_ns, margin_ns)))};
}

/* The steps, or with none the whole span. */
static void find_window(worker *self)
{
    mf_context *ctx = self->source->ctx;
    mf_intervals kept = {0};
    const mf_interval steps = add_rows(self, &mf_device_steps_table, &kept, &self->step_starts_ns);
    const mf_interval periods = add_rows(self, &mf_device_periods_table, &kept, NULL);
    self->window =
        steps.start_ns < steps.end_ns ? with_partial_steps(self, steps, periods) : periods;
    mf_intervals_normalize(ctx, &kept);
    if (self->window.start_ns < self->window.end_ns)
        self->left_out =
            mf_intervals_subtract(ctx, &(mf_intervals){&self->window, 1, 1, false}, &kept);
    leave_missing_steps_out(self);
    mf_intervals_release(ctx, &kept);
}

static void release_worker(worker *self)
{
    mf_context *ctx = self->source->ctx;
    for (lane *at = self->lanes.items; at < self->lanes.items + self->lanes.count; at++) {
        mf_free(ctx, at->items.items);
        mf_free(ctx, at->feeds_ns.items);
        mf_free(ctx, at->graph_feeds_ns.items);
        mf_free(ctx, at->waits.items);
        mf_free(ctx, at->cuts_ns.items);
    }
    mf_free(ctx, self->lane_of_track);
    mf_free(ctx, self->lane_of_task);
    mf_free(ctx, self->by_end.items);
    mf_intervals_release(ctx, &self->busy);
    mf_intervals_release(ctx, &self->communication);
}

mf_status record_source(mf_context *ctx)
{
    if (mf_table_get(ctx, mf_device_tasks_table.name)->row_count == 0)
        return mf_skip(ctx, "the selection keeps no task of the source");
    source self;
    MF_TRY(source_open(ctx, &self));
    for (size_t task = 0; task < self.tasks->row_count;) {
        worker next = next_worker(&self, task);
        task = next.end_task;
        find_window(&next);
        if (next.window.start_ns >= next.window.end_ns)
            continue;
        find_lanes(&next);
        find_stream_waits(&next);
        find_thread_waits(&next);
        mf_free(ctx, next.launches.items);
        keep_needed_waits(&next);
        MF_TRY(write_lanes(&next));
        write_steps(&next);
        write_work(&next);
        write_peer_waits(&next);
        release_worker(&next);
    }
    count_empty_graphs(&self);
    return MF_OK;
}
