/* With no culprit: what bounds the kernel, from its critical path. */
#include "verdict.h"

/* One entry of the profile's `bounds`. */
typedef struct part {
    const mf_node *entry;
    const char *bound;
    int64_t time_ns, bound_ns;
    mf_str longest_phase;
} part;

/* What the cores with most tiles do beyond the mean in `phase`, on a typical rank. */
static int64_t uneven_ns(mf_context *ctx, mf_str phase)
{
    const mf_table *work = mf_table_find(ctx, "rank_work");
    const mf_str *phases = mf_find_strs(work, "phase");
    const int64_t *times_ns = mf_find_ints(work, "uneven_us");
    MF_VECTOR(int64_t) found_ns = {0};
    for (size_t row = 0; phases && row < work->row_count; row++) {
        if (phases[row] == phase)
            *MF_PUSH(ctx, &found_ns) = times_ns[row];
    }
    return found_ns.count > 0 ? mf_median(ctx, found_ns.items, found_ns.count) : 0;
}

static part *find_part(part *parts, size_t count, const char *key, const char *phase)
{
    for (size_t i = 0; i < count; i++) {
        if (mf_phases_include(mf_node_get(parts[i].entry, key), phase))
            return &parts[i];
    }
    return NULL;
}

/* Returns the path's length. Its phases come longest first. */
static int64_t split_path(mf_context *ctx, const mf_table *path, part *parts, size_t count)
{
    const mf_str *phases = mf_strs(ctx, path, "phase");
    const int64_t *times_ns = mf_ints(ctx, path, "time_us");
    int64_t total_ns = 0;
    for (size_t row = 0; row < path->row_count; row++) {
        const char *phase = mf_text(ctx, phases[row]);
        part *owners[] = {find_part(parts, count, "phases", phase),
                          find_part(parts, count, "uneven", phase)};
        const int64_t lost_ns = owners[1] ? MF_MIN(uneven_ns(ctx, phases[row]), times_ns[row]) : 0;
        const int64_t shares_ns[] = {times_ns[row] - lost_ns, lost_ns};
        for (size_t i = 0; i < MF_COUNT_OF(owners); i++) {
            if (!owners[i] || shares_ns[i] <= 0)
                continue;
            owners[i]->time_ns = mf_add_ns(owners[i]->time_ns, shares_ns[i]);
            if (!owners[i]->longest_phase)
                owners[i]->longest_phase = phases[row];
        }
        total_ns = mf_add_ns(total_ns, times_ns[row]);
    }
    for (size_t i = 0; i < count * count; i++) {
        if (mf_equal(parts[i / count].bound, parts[i % count].bound))
            parts[i / count].bound_ns =
                mf_add_ns(parts[i / count].bound_ns, parts[i % count].time_ns);
    }
    return total_ns;
}

static int compare_parts(const void *user, uint32_t a, uint32_t b)
{
    const part *parts = user;
    if (parts[a].bound_ns != parts[b].bound_ns)
        return MF_COMPARE(parts[b].bound_ns, parts[a].bound_ns);
    return MF_COMPARE(parts[b].time_ns, parts[a].time_ns);
}

static const char *list_bounds(mf_context *ctx, const part *parts, const uint32_t *order,
                               size_t count, int64_t total_ns)
{
    mf_buffer seen = mf_buffer_create(ctx);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < count; i++) {
        const part *each = &parts[order[i]];
        if (each->bound_ns == 0 || mf_list_contains(mf_buffer_text(&seen), each->bound))
            continue;
        mf_put_list_item(&seen, each->bound);
        mf_putf(&list, "%s%s %s (%.0f%%)", i > 0 ? ", " : "", each->bound,
                mf_duration_text(ctx, each->bound_ns), 100 * mf_ratio(each->bound_ns, total_ns));
    }
    return mf_buffer_text(&list);
}

static bool has_gaps(const settings *rules)
{
    bool is_any_missing = false;
    for (int kind = 0; kind < CAUSE_KIND_COUNT; kind++)
        is_any_missing |= rules->is_blocked[kind] || rules->is_weakened[kind];
    return is_any_missing;
}

static bool is_mostly_labelled(mf_context *ctx, const mf_table *path)
{
    const mf_str container = mf_intern(ctx, mf_role_name(MF_ROLE_CONTAINER));
    double labelled_share = 0;
    for (size_t row = 0; row < path->row_count; row++) {
        if (mf_strs(ctx, path, "role")[row] != container)
            labelled_share += mf_reals(ctx, path, "share")[row];
    }
    return labelled_share >= 0.5;
}

static void report_unknown_bound(mf_context *ctx, const mf_table *path)
{
    mf_finding finding = mf_finding_create(ctx, "moe.bound", MF_INFO);
    mf_finding_subject_text(&finding, "bound", "unknown");
    finding.title = mf_tr(ctx, "What bounds the kernel is unknown");
    finding.advice =
        mf_tr(ctx, "Add trace points inside the containers, and collect without a depth filter.");
    mf_finding_evidence(
        &finding, path->name,
        mf_tr(ctx, "Over half of the critical path is under no label of work or waiting."));
    mf_finding_add(ctx, &finding);
}

void report_bound(const verdict *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *path = mf_table_find(ctx, "critical_path_phases");
    const size_t count = mf_node_count(self->rules.bounds);
    if (!path || count == 0)
        return;
    part *parts = MF_NEW(ctx, part, count);
    for (size_t i = 0; i < count; i++) {
        parts[i].entry = &self->rules.bounds->items[i];
        parts[i].bound = mf_node_text(parts[i].entry, "bound", "");
    }
    const int64_t total_ns = split_path(ctx, path, parts, count);
    uint32_t *order = mf_row_numbers(ctx, count);
    mf_sort_rows(ctx, order, count, compare_parts, parts);
    const part *main = &parts[order[0]];
    if (main->bound_ns == 0 || !is_mostly_labelled(ctx, path)) {
        report_unknown_bound(ctx, path);
        return;
    }

    const bool is_complete = self->most_ranks > 1 && !has_gaps(&self->rules) && !self->has_doubts;
    const double percent = 100 * mf_ratio(main->bound_ns, total_ns);
    mf_finding finding = mf_finding_create(ctx, "moe.bound", is_complete ? MF_LOW : MF_INFO);
    mf_finding_subject_text(&finding, "bound", main->bound);
    finding.title =
        is_complete
            ? mf_tr(ctx, "No rank holds up the others; the kernel is %s-bound (%.0f%% of its time)",
                    main->bound, percent)
            : mf_tr(ctx, "What was traced is %s-bound (%.0f%% of its time)", main->bound, percent);
    finding.confidence = has_gaps(&self->rules) || self->has_doubts ? MF_MEDIUM : MF_HIGH;
    finding.impact_ns = main->bound_ns;
    finding.location = phase_location(ctx, main->longest_phase);
    finding.advice = translated(ctx, mf_node_text(main->entry, "advice", NULL));
    mf_finding_evidence(&finding, path->name,
                        mf_tr(ctx,
                              "The critical path of %s splits into %s; the longest phase of "
                              "the first is %s.",
                              mf_duration_text(ctx, total_ns),
                              list_bounds(ctx, parts, order, count, total_ns),
                              mf_text(ctx, main->longest_phase)));
    if (self->most_ranks == 1)
        mf_finding_evidence(&finding, "launches",
                            mf_tr(ctx, "Only one rank was traced, so it could not be compared."));
    mf_finding_add(ctx, &finding);
}
