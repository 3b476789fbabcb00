#include "survey.h"

#include "events.h"

#include <inttypes.h>
#include <strings.h>

/* Kineto gives time 0 to a kernel whose clock it lost. Before this long a gap, 0 is not a start. */
#define LONGEST_LEAD_NS (INT64_C(3600) * 1000000000)
#define MAX_LISTED_NAMES 40

typedef struct survey {
    mf_context *ctx;
    const settings *options;
    mf_groups names; /* of all processes, interned */
    bool *is_item_found;
    mf_intervals step_numbers;

    /* Of the current rank. */
    rank_input *rank;
    bool has_time_zero;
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
    mf_intervals_add(self->ctx, &self->step_numbers, mark->subject, mf_add_ns(mark->subject, 1));
    if (!holds(&self->options->steps, mark->subject))
        return;
    mf_intervals_add(self->ctx, &self->rank->steps, mark->start_ns, mark->end_ns);
    mf_groups_add(&self->rank->step_pids, &mark->pid);
}

static void visit(void *user, const merge_event *next)
{
    survey *self = user;
    if (next->role == ROLE_PROCESS_NAME || next->role == ROLE_PROCESS_LABELS)
        note_process(self, next);
    else if (next->role == ROLE_STEP)
        note_step(self, next);
    if (next->phase == 'M' || next->start_ns == MF_NULL_INT)
        return;
    if (next->start_ns == 0)
        self->has_time_zero = true;
    else
        self->rank->first_ns = MF_MIN(self->rank->first_ns, next->start_ns);
}

static mf_status survey_rank(survey *self, rank_input *rank)
{
    mf_context *ctx = self->ctx;
    self->rank = rank;
    self->has_time_zero = false;
    rank->kept_pids = mf_groups_create(ctx, 1);
    rank->step_pids = mf_groups_create(ctx, 1);
    rank->first_ns = INT64_MAX;
    MF_TRY(events_read(ctx, self->options, rank, &(event_visitor){.user = self, .visit = visit}));
    if (self->has_time_zero && (rank->first_ns < LONGEST_LEAD_NS || rank->first_ns == INT64_MAX))
        rank->first_ns = MF_MIN(rank->first_ns, 0);
    mf_intervals_normalize(ctx, &rank->steps);
    mf_intervals_normalize(ctx, &self->step_numbers);
    return MF_OK;
}

/* The manual of merge_profiling_timeline lists these, though exporters have since dropped some. */
static bool is_documented(const char *item)
{
    static const char *const ITEMS[] = {"python", "Ascend Hardware", "CANN", "PTA",
                                        "Overlap Analysis"};
    for (size_t i = 0; i < MF_COUNT_OF(ITEMS); i++) {
        if (strcasecmp(item, ITEMS[i]) == 0)
            return true;
    }
    return is_communication(item);
}

static mf_status check_items(const survey *self, const rank_inputs *ranks)
{
    mf_context *ctx = self->ctx;
    const mf_texts *items = &self->options->items;
    bool has_any = false;
    for (size_t i = 0; i < items->count; i++)
        has_any |= self->is_item_found[i];
    for (size_t i = 0; i < items->count; i++) {
        if (self->is_item_found[i])
            continue;
        if (has_any && is_documented(items->items[i])) {
            mf_warn(ctx, "--items: no input has a process \"%s\"; the other items are merged",
                    items->items[i]);
            continue;
        }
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
    MF_TRY(check_items(&self, ranks));
    return check_steps(&self, ranks);
}
