/* The timelines are streamed and not loaded, so that a merge needs little memory with --align too.
 */
#include "calls.h"

#include "events.h"

#include <moeflow/sdk/draft/catalogue.h>
#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/search.h>
#include <stdlib.h>
#include <string.h>

typedef struct step_mark {
    int64_t start_ns, number;
} step_mark;

typedef struct sighting {
    uint32_t channel;
    int64_t start_ns, end_ns;
    mf_operator_name name;
} sighting;

/* What a name stands for; `channel` is none unless its tasks end together on all their ranks. */
typedef struct meaning {
    uint32_t channel;
    mf_operator_name name;
} meaning;

typedef struct gatherer {
    mf_context *ctx;
    const settings *options;
    mf_catalogue *catalogues[MF_NAMING_CPU + 1];
    mf_status status;
    mf_groups names, channels; /* by the event's subject; by name and flags */
    MF_VECTOR(meaning) meanings;
    MF_VECTOR(step_mark) marks; /* these two of the current capture */
    MF_VECTOR(sighting) sightings;
} gatherer;

static bool contains_any(const char *name, const mf_texts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        if (strstr(name, parts->items[i]))
            return true;
    }
    return false;
}

static mf_status find_meaning(gatherer *self, const merge_event *task, meaning *found)
{
    mf_context *ctx = self->ctx;
    const char *name = event_value(ctx, task, PLACE_NAME);
    mf_catalogue **catalogue = &self->catalogues[task->naming];
    if (!*catalogue)
        MF_TRY(mf_catalogue_load(ctx, (mf_naming)task->naming, NULL, catalogue));
    const mf_kernel_names names = {name, .collective = event_value(ctx, task, PLACE_COLLECTIVE)};
    const bool is_listed = contains_any(name, &self->options->collectives);
    mf_kernel_class class;
    MF_TRY(mf_catalogue_classify(*catalogue, &names, is_listed ? MF_TASK_COMM : MF_TASK_COMPUTE,
                                 &class));
    if (!(is_listed || class.traits & MF_KERNEL_MEETS_PEERS) || class.kind == MF_TASK_P2P ||
        contains_any(name, &self->options->point_to_point))
        return MF_OK;
    const bool is_fused = class.kind != MF_TASK_COMM;
    const bool is_operator = task->naming == MF_NAMING_ASCEND && !is_fused;
    found->name = is_operator ? mf_operator_name_of(ctx, name) : (mf_operator_name){0};
    if (found->name.serial == MF_NULL_STR)
        found->name.kind = mf_intern(ctx, class.op);
    const char *joint = is_operator ? strstr(name, "__") : NULL;
    const char *group = joint ? mf_format(ctx, "%.3s", joint + 2)
                              : mf_format(ctx, "%s%s", event_value(ctx, task, PLACE_GROUP),
                                          event_value(ctx, task, PLACE_GROUP_RANKS));
    found->channel = mf_groups_add(
        &self->channels, is_fused ? MF_KEY(mf_intern(ctx, MF_FUSED_CHANNEL), MF_EXCHANGE_FUSED)
                         : *group ? MF_KEY(mf_intern(ctx, group), MF_EXCHANGE_GROUPED)
                                  : MF_KEY(found->name.kind, 0));
    return MF_OK;
}

static void visit(void *user, const merge_event *next)
{
    gatherer *self = user;
    if (next->role == ROLE_STEP)
        *MF_PUSH(self->ctx, &self->marks) = (step_mark){next->start_ns, next->subject};
    if (next->role != ROLE_TASK || self->status != MF_OK)
        return;
    const uint32_t number = mf_groups_add(&self->names, &next->subject);
    if (number == self->meanings.count) {
        meaning *added = MF_PUSH(self->ctx, &self->meanings);
        added->channel = MF_NO_GROUP;
        self->status = find_meaning(self, next, added);
    }
    const meaning *known = &self->meanings.items[number];
    if (known->channel != MF_NO_GROUP)
        *MF_PUSH(self->ctx, &self->sightings) =
            (sighting){known->channel, next->start_ns, next->end_ns, known->name};
}

static int compare_marks(const void *a, const void *b)
{
    return MF_COMPARE(((const step_mark *)a)->start_ns, ((const step_mark *)b)->start_ns);
}

static int compare_sightings(const void *user, uint32_t a, uint32_t b)
{
    const sighting *x = &((const sighting *)user)[a], *y = &((const sighting *)user)[b];
    if (x->channel != y->channel)
        return MF_COMPARE(x->channel, y->channel);
    return x->start_ns != y->start_ns ? MF_COMPARE(x->start_ns, y->start_ns)
                                      : MF_COMPARE(y->end_ns, x->end_ns);
}

/* `order` holds the sightings of one channel. */
static void publish_series(gatherer *self, const uint32_t *order, size_t count)
{
    mf_context *ctx = self->ctx;
    const int64_t *key = mf_groups_key(&self->channels, self->sightings.items[*order].channel);
    mf_series_record series = {(mf_str)key[0], key[1]};
    const sighting *last = NULL;
    for (size_t i = 0; i < count; i++) {
        const sighting *at = &self->sightings.items[order[i]];
        /* An Ascend timeline may show an operator on its stream and on its group's lane. */
        if (last && at->name.serial && at->name.serial == last->name.serial &&
            at->name.kind == last->name.kind && at->start_ns < last->end_ns)
            continue;
        last = at;
        const size_t mark =
            MF_COUNT_ITEMS_BELOW(self->marks.items, self->marks.count, start_ns, at->end_ns);
        const int64_t step = mark > 0 ? self->marks.items[mark - 1].number : MF_NULL_INT;
        *MF_PUSH(ctx, &series.calls) =
            (mf_call_record){at->start_ns, at->end_ns, step, MF_NULL_INT, at->name};
    }
    mf_series_publish(ctx, &series);
    mf_free(ctx, series.calls.items);
}

static mf_status publish_capture(gatherer *self, mf_str path, rank_input *rank)
{
    mf_context *ctx = self->ctx;
    self->marks.count = self->sightings.count = 0;
    MF_TRY(events_read(ctx, self->options, rank, &(event_visitor){.user = self, .visit = visit}));
    MF_TRY(self->status);
    if (self->marks.count > 1)
        qsort(self->marks.items, self->marks.count, sizeof *self->marks.items, compare_marks);
    const sighting *all = self->sightings.items;
    uint32_t *order = mf_row_numbers(ctx, self->sightings.count);
    mf_sort_rows(ctx, order, self->sightings.count, compare_sightings, all);
    mf_capture_record record = mf_capture_record_create();
    record.source_device = record.root = path;
    for (size_t first = 0, end = 0; first < self->sightings.count; first = end) {
        while (end < self->sightings.count && all[order[end]].channel == all[order[first]].channel)
            end++;
        publish_series(self, order + first, end - first);
        record.series_count++;
        record.flags |= MF_CAPTURE_HAS_CALLS;
    }
    mf_capture_publish(ctx, record, &(mf_job_steps){0});
    mf_free(ctx, order);
    return MF_OK;
}

mf_status calls_publish(mf_context *ctx)
{
    settings options = *(const settings *)ctx->state;
    const mf_table *table = mf_table_find(ctx, "timeline_files");
    if (!options.aligns || !table)
        return MF_OK;
    options.wants_tasks = true;
    gatherer self = {ctx, &options, .names = mf_groups_create(ctx, 1),
                     .channels = mf_groups_create(ctx, 2)};
    const mf_str *captures = mf_strs(ctx, table, "capture");
    for (size_t first = 0, end = 0; first < table->row_count; first = end) {
        rank_input rank = {0};
        for (; end < table->row_count && captures[end] == captures[first]; end++)
            *MF_PUSH(ctx, &rank.files) = mf_text(ctx, mf_strs(ctx, table, "file")[end]);
        const int64_t declared = mf_ints(ctx, table, "rank")[first];
        const char *file = mf_text(ctx, mf_strs(ctx, table, "file")[first]);
        const bool is_unwanted =
            declared != MF_NULL_INT && options.ranks.count > 0 && !holds(&options.ranks, declared);
        if (is_unwanted || (!mf_equal(file, ctx->source->path) && is_merged(ctx, file)))
            continue;
        /* Whoever writes the events says what is wrong with the file. */
        if (publish_capture(&self, captures[first], &rank) != MF_OK && self.status == MF_OK)
            mf_recover(ctx);
        MF_TRY(self.status);
    }
    return MF_OK;
}
