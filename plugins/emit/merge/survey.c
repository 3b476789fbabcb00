#include "survey.h"

#include "events.h"

#include <inttypes.h>
#include <strings.h>

/* Enough for a median. Every rank keeps those with the lowest keys, so the samples match. */
#define MAX_COLLECTIVES 2048
/* Kineto gives time 0 to a kernel whose clock it lost. Before this long a gap, 0 is not a start. */
#define LONGEST_LEAD_NS (INT64_C(3600) * 1000000000)
#define MAX_LISTED_NAMES 40

typedef struct step_mark {
    int64_t number, start_ns;
} step_mark;

typedef struct sighting {
    int64_t key, end_ns;
    bool is_named;
} sighting;

typedef struct survey {
    mf_context *ctx;
    const settings *options;
    mf_groups names; /* of all processes, interned */
    bool *is_item_found;
    mf_intervals step_numbers;

    /* Of the current rank. */
    rank_input *rank;
    bool has_time_zero;
    MF_VECTOR(step_mark) marks;
    MF_VECTOR(sighting) sightings;
} survey;

/* Exporters have called one layer by both names. */
static bool is_communication(const char *name)
{
    return strcasecmp(name, "HCCL") == 0 || strcasecmp(name, "Communication") == 0;
}

static void note_process(survey *self, const merge_event *metadata)
{
    const char *name = event_value(self->ctx, metadata, PLACE_ARG);
    const mf_texts *items = &self->options->items;
    mf_groups_add(&self->names, MF_KEY(mf_intern(self->ctx, name)));
    self->rank->keeps_all_processes = items->count == 0;
    for (size_t i = 0; i < items->count; i++) {
        if (strcasecmp(items->items[i], name) == 0 ||
            (is_communication(name) && is_communication(items->items[i]))) {
            self->is_item_found[i] = true;
            mf_groups_add(&self->rank->kept_pids, &metadata->pid);
        }
    }
}

static void note_step(survey *self, const merge_event *mark)
{
    *MF_PUSH(self->ctx, &self->marks) = (step_mark){mark->subject, mark->start_ns};
    mf_intervals_add(self->ctx, &self->step_numbers, mark->subject, mf_add_ns(mark->subject, 1));
    if (!holds(&self->options->steps, mark->subject))
        return;
    mf_intervals_add(self->ctx, &self->rank->steps, mark->start_ns, mark->end_ns);
    mf_groups_add(&self->rank->step_pids, &mark->pid);
}

/* A name's count may start anew with each capture, so its position is noted too. */
static void note_collective(survey *self, const merge_event *task)
{
    *MF_PUSH(self->ctx, &self->sightings) = (sighting){task->subject, task->end_ns, false};
    if (task->numbered_name != 0)
        *MF_PUSH(self->ctx, &self->sightings) = (sighting){task->numbered_name, task->end_ns, true};
}

static void visit(void *user, const merge_event *next)
{
    survey *self = user;
    if (next->role == ROLE_PROCESS_NAME || next->role == ROLE_PROCESS_LABELS)
        note_process(self, next);
    else if (next->role == ROLE_STEP)
        note_step(self, next);
    else if (next->role == ROLE_COLLECTIVE)
        note_collective(self, next);
    if (next->phase == 'M' || next->start_ns == MF_NULL_INT)
        return;
    if (next->start_ns == 0)
        self->has_time_zero = true;
    else
        self->rank->first_ns = MF_MIN(self->rank->first_ns, next->start_ns);
}

static int compare_marks(const void *user, uint32_t a, uint32_t b)
{
    const step_mark *marks = user;
    return MF_COMPARE(marks[a].start_ns, marks[b].start_ns);
}

static int compare_sightings(const void *user, uint32_t a, uint32_t b)
{
    const sighting *sightings = user;
    return MF_COMPARE(sightings[a].end_ns, sightings[b].end_ns);
}

/* A collective is known by its name and group, its step, and which of how many such it is. So ranks
 * that saw different numbers of them share none, rather than pairing the wrong ones. */
static collective *identify_collectives(survey *self)
{
    mf_context *ctx = self->ctx;
    const size_t count = self->sightings.count;
    uint32_t *by_start = mf_row_numbers(ctx, self->marks.count);
    uint32_t *by_end = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, by_start, self->marks.count, compare_marks, self->marks.items);
    mf_sort_rows(ctx, by_end, count, compare_sightings, self->sightings.items);

    mf_groups series = mf_groups_create(ctx, 2);
    int64_t *series_sizes = MF_NEW(ctx, int64_t, count);
    int64_t *positions = MF_NEW(ctx, int64_t, count);
    collective *all = MF_NEW(ctx, collective, count);
    int64_t step = MF_NULL_INT;
    for (size_t i = 0, mark = 0; i < count; i++) {
        const sighting *seen = &self->sightings.items[by_end[i]];
        while (mark < self->marks.count &&
               self->marks.items[by_start[mark]].start_ns < seen->end_ns)
            step = self->marks.items[by_start[mark++]].number;
        const uint32_t group = mf_groups_add(&series, MF_KEY(seen->key, step));
        all[i] = (collective){group, seen->end_ns, seen->is_named};
        positions[i] = series_sizes[group]++;
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t *kind_and_step = mf_groups_key(&series, (size_t)all[i].key);
        const int64_t identity[] = {kind_and_step[0], kind_and_step[1], positions[i],
                                    series_sizes[all[i].key]};
        all[i].key = (int64_t)mf_hash_bytes(identity, sizeof identity, 0);
    }
    mf_groups_release(&series);
    mf_free(ctx, series_sizes);
    mf_free(ctx, positions);
    mf_free(ctx, by_end);
    mf_free(ctx, by_start);
    return all;
}

static int compare_keys(const void *user, uint32_t a, uint32_t b)
{
    const collective *all = user;
    return MF_COMPARE(all[a].key, all[b].key);
}

static void sample_collectives(survey *self)
{
    const size_t count = self->sightings.count;
    collective *all = identify_collectives(self);
    uint32_t *by_key = mf_row_numbers(self->ctx, count);
    mf_sort_rows(self->ctx, by_key, count, compare_keys, all);
    for (size_t i = 0; i < MF_MIN(count, MAX_COLLECTIVES); i++)
        *MF_PUSH(self->ctx, &self->rank->collectives) = all[by_key[i]];
    mf_free(self->ctx, by_key);
    mf_free(self->ctx, all);
}

static mf_status survey_rank(survey *self, rank_input *rank)
{
    mf_context *ctx = self->ctx;
    self->rank = rank;
    self->has_time_zero = false;
    self->marks.count = self->sightings.count = 0;
    rank->kept_pids = mf_groups_create(ctx, 1);
    rank->step_pids = mf_groups_create(ctx, 1);
    rank->first_ns = INT64_MAX;
    MF_TRY(events_read(ctx, self->options, rank, &(event_visitor){.user = self, .visit = visit}));
    if (self->has_time_zero && (rank->first_ns < LONGEST_LEAD_NS || rank->first_ns == INT64_MAX))
        rank->first_ns = MF_MIN(rank->first_ns, 0);
    mf_intervals_normalize(ctx, &rank->steps);
    mf_intervals_normalize(ctx, &self->step_numbers);
    rank->has_step_marks = self->marks.count > 0;
    sample_collectives(self);
    return MF_OK;
}

static mf_status check_items(const survey *self, const rank_inputs *ranks)
{
    mf_context *ctx = self->ctx;
    const mf_texts *items = &self->options->items;
    for (size_t i = 0; i < items->count; i++) {
        if (self->is_item_found[i])
            continue;
        mf_buffer names = mf_buffer_create(ctx);
        for (size_t name = 0; name < MF_MIN(self->names.count, MAX_LISTED_NAMES); name++)
            mf_put_list_item(&names, mf_text(ctx, (mf_str)*mf_groups_key(&self->names, name)));
        if (self->names.count > MAX_LISTED_NAMES)
            mf_put_list_item(&names, "...");
        if (self->names.count == 0)
            mf_hint(ctx, "these traces name no process, so leave --items out");
        mf_hint(ctx, "the names found are %s", mf_buffer_text(&names));
        return mf_bad_config(ctx, NULL, "--items: no input has a process \"%s\"", items->items[i]);
    }
    for (size_t i = 0; i < ranks->count && items->count > 0; i++) {
        const rank_input *rank = &ranks->items[i];
        if (rank->keeps_all_processes)
            mf_warn(ctx, "%s names no process, so --items leaves it whole", rank->capture);
        else if (rank->kept_pids.count == 0)
            mf_warn(ctx, "%s has none of the items, and adds nothing", rank->capture);
    }
    return MF_OK;
}

static mf_status check_steps(const survey *self, const rank_inputs *ranks)
{
    mf_context *ctx = self->ctx;
    const mf_intervals *wanted = &self->options->steps;
    if (wanted->count == 0)
        return MF_OK;
    if (mf_intervals_overlap_ns(wanted, &self->step_numbers) == 0) {
        if (self->step_numbers.count == 0)
            mf_hint(ctx, "these traces have no ProfilerStep#N marks; cut them with --window");
        mf_hint(ctx, "the steps found are %s", numbers_text(ctx, &self->step_numbers));
        return mf_bad_config(ctx, NULL, "--steps: there is no step %s", numbers_text(ctx, wanted));
    }
    for (size_t i = 0; i < ranks->count; i++) {
        if (ranks->items[i].steps.count == 0)
            mf_warn(ctx, "rank %" PRId64 " has no step %s, and adds no events",
                    ranks->items[i].rank, numbers_text(ctx, wanted));
    }
    return MF_OK;
}

mf_status survey_ranks(mf_context *ctx, const settings *options, rank_inputs *ranks)
{
    if (options->items.count == 0 && !cuts_time(options) && !shifts_time(options))
        return MF_OK;
    survey self = {.ctx = ctx,
                   .options = options,
                   .names = mf_groups_create(ctx, 1),
                   .is_item_found = MF_NEW(ctx, bool, options->items.count)};
    for (size_t i = 0; i < ranks->count; i++)
        MF_TRY(survey_rank(&self, &ranks->items[i]));
    mf_free(ctx, self.sightings.items);
    MF_TRY(check_items(&self, ranks));
    return check_steps(&self, ranks);
}
