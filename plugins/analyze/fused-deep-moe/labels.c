/* Which conclusions the trace lacks the labels for. */
#include "verdict.h"

#include <string.h>

static bool is_any_present(mf_context *ctx, const mf_node *phases)
{
    const mf_table *work = mf_table_get(ctx, "self_time");
    const mf_str *present = mf_strs(ctx, work, "phase");
    for (size_t row = 0; row < work->row_count; row++) {
        if (mf_phases_include(phases, mf_text(ctx, present[row])))
            return true;
    }
    return false;
}

bool is_known_kernel(const verdict *self)
{
    mf_context *ctx = self->ctx;
    const settings *rules = &self->rules;
    const mf_node *nesting = mf_node_get(rules->profile, "nesting");
    bool is_known = mf_node_count(rules->labels) == 0;
    for (size_t i = 0; i < mf_node_count(rules->labels) && !is_known; i++)
        is_known = is_any_present(ctx, mf_node_get(&rules->labels->items[i], "any"));
    for (size_t i = 0; i < mf_node_count(rules->bounds) && !is_known; i++)
        is_known = is_any_present(ctx, mf_node_get(&rules->bounds->items[i], "phases"));
    for (size_t i = 0; i < mf_node_count(nesting) && !is_known; i++) {
        const mf_node parent = {.kind = MF_NODE_SCALAR, .text = nesting->items[i].key};
        is_known = is_any_present(ctx, &parent) || is_any_present(ctx, &nesting->items[i]);
    }
    return is_known;
}

/* The label as the kernel spells it, where the phase's first pattern is plain text. */
static const char *label_of(const mf_node *profile, const char *phase)
{
    const mf_node *patterns = mf_node_get(mf_node_get(profile, "phases"), phase);
    const char *pattern = mf_node_count(patterns) > 0 ? mf_node_item(patterns, 0)->text : NULL;
    return pattern && pattern[0] == '^' && !strpbrk(pattern, "\\.*+?([|$") ? pattern + 1 : phase;
}

static const char *mark_causes(mf_context *ctx, const mf_node *names, bool *marks)
{
    mf_buffer list = mf_buffer_create(ctx);
    for (int kind = 0; kind < CAUSE_KIND_COUNT; kind++) {
        if (!mf_phases_include(names, CAUSE_NAMES[kind]))
            continue;
        marks[kind] = true;
        mf_putf(&list, "%smoe.%s", list.size_bytes > 0 ? ", " : "", CAUSE_NAMES[kind]);
    }
    return mf_buffer_text(&list);
}

void report_missing_labels(verdict *self)
{
    mf_context *ctx = self->ctx;
    settings *rules = &self->rules;
    mf_finding finding =
        mf_finding_create(ctx, "data.missing_labels", self->most_ranks > 1 ? MF_LOW : MF_INFO);
    mf_buffer missing = mf_buffer_create(ctx);
    mf_buffer seen = mf_buffer_create(ctx);
    for (size_t i = 0; i < mf_node_count(rules->labels); i++) {
        const mf_node *entry = &rules->labels->items[i];
        const mf_node *phases = mf_node_get(entry, "any");
        if (is_any_present(ctx, phases))
            continue;
        const char *phase = mf_node_item(phases, 0)->text;
        const char *label = label_of(rules->profile, phase);
        const char *blocked = mark_causes(ctx, mf_node_get(entry, "needed_by"), rules->is_blocked);
        const char *weakened = mark_causes(ctx, mf_node_get(entry, "supports"), rules->is_weakened);
        if (!mf_list_contains(mf_buffer_text(&seen), phase))
            mf_putf(&missing, "%s%s", missing.size_bytes > 0 ? ", " : "", label);
        mf_put_list_item(&seen, phase);
        if (*blocked)
            mf_finding_evidence(&finding, "self_time",
                                mf_tr(ctx, "Without \"%s\" (%s), these were not checked: %s.",
                                      label, phase, blocked));
        if (*weakened)
            mf_finding_evidence(&finding, "self_time",
                                mf_tr(ctx, "Without \"%s\" (%s), these are less sure: %s.", label,
                                      phase, weakened));
    }
    if (missing.size_bytes == 0)
        return;
    finding.title =
        mf_tr(ctx, "The trace lacks labels that the diagnosis needs: %s", mf_buffer_text(&missing));
    finding.advice = mf_tr(ctx, "Add these trace points to the kernel, and collect without a depth "
                                "filter. If they have other names, map them in a profile.");
    mf_finding_add(ctx, &finding);
}
