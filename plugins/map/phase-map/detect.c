#include "candidates.h"
#include "mapping.h"
#include <moeflow/sdk.h>

enum { SIGN_NAME, SIGN_CAT, SIGN_PROCESS, SIGN_THREAD, SIGN_COUNT };

static const struct {
    const char *key, *table, *column;
} places[SIGN_COUNT] = {{"name", "spans", "name"},
                        {"cat", "spans", "cat"},
                        {"process", "tracks", "process_name"},
                        {"thread", "tracks", "thread_name"}};

/* One sign is enough. A profile with none fits every trace. */
typedef struct detection {
    mf_pattern *signs[SIGN_COUNT];
    double mapped_share; /* of the spans; 0 when unset */
    int64_t priority;
} detection;

typedef struct tally {
    const char *text;
    int64_t count;
} tally;

typedef MF_VECTOR(tally) tallies;

static mf_status read_detection(mf_context *ctx, const mf_node *profile, detection *self)
{
    const mf_node *detect = mf_node_get(profile, "detect");
    *self = (detection){0};
    MF_TRY(mf_node_check_keys(ctx, detect, "name,cat,process,thread,mapped_share,priority"));
    for (size_t i = 0; i < SIGN_COUNT; i++)
        MF_TRY(mf_pattern_compile(ctx, mf_node_get(detect, places[i].key), &self->signs[i]));
    MF_TRY(mf_node_real(ctx, mf_node_get(detect, "mapped_share"), &self->mapped_share));
    return mf_node_int(ctx, mf_node_get(detect, "priority"), &self->priority);
}

mf_status check_detection(mf_context *ctx, const mf_node *profile)
{
    return read_detection(ctx, profile, &(detection){0});
}

static tallies count_texts(mf_context *ctx, size_t sign)
{
    const mf_table *table = mf_table_get(ctx, places[sign].table);
    const mf_str *ids = mf_strs(ctx, table, places[sign].column);
    const size_t string_count = mf_string_count(ctx);
    uint32_t *counts = MF_NEW(ctx, uint32_t, string_count);
    for (size_t row = 0; row < table->row_count; row++)
        counts[ids[row]]++;
    tallies found = {0};
    for (mf_str id = 1; id < string_count; id++) {
        if (counts[id] > 0)
            *MF_PUSH(ctx, &found) = (tally){mf_text(ctx, id), counts[id]};
    }
    mf_free(ctx, counts);
    return found;
}

static mf_status maps_share(mf_context *ctx, const mf_node *profile, const tallies *names,
                            double share, bool *does_map)
{
    mf_phase_rules rules;
    MF_TRY(mf_phase_rules_compile(ctx, profile, &rules));
    const int64_t span_count = (int64_t)mf_table_get(ctx, "spans")->row_count;
    int64_t possible_count = span_count;
    for (size_t i = 0; i < names->count && mf_ratio(possible_count, span_count) >= share; i++) {
        const char *name = names->items[i].text;
        const mf_phase_rule *rule = NULL;
        MF_TRY(mf_phase_rules_find(&rules, name, mf_normalize_name(ctx, name), &rule));
        possible_count -= rule ? 0 : names->items[i].count;
    }
    *does_map = mf_ratio(possible_count, span_count) >= share;
    return MF_OK;
}

static mf_status fits(mf_context *ctx, const mf_node *profile, const detection *rule,
                      const tallies texts[SIGN_COUNT], bool *does_fit)
{
    bool has_sign = false;
    *does_fit = false;
    for (size_t sign = 0; sign < SIGN_COUNT; sign++) {
        has_sign |= rule->signs[sign] != NULL;
        for (size_t i = 0; rule->signs[sign] && i < texts[sign].count && !*does_fit; i++)
            MF_TRY(mf_pattern_search(rule->signs[sign], texts[sign].items[i].text, does_fit));
    }
    if (!*does_fit && rule->mapped_share > 0)
        return maps_share(ctx, profile, &texts[SIGN_NAME], rule->mapped_share, does_fit);
    *does_fit |= !has_sign;
    return MF_OK;
}

mf_status detect_profile(mf_context *ctx, const mf_profiles *candidates, const mf_node **chosen)
{
    tallies texts[SIGN_COUNT];
    for (size_t sign = 0; sign < SIGN_COUNT; sign++)
        texts[sign] = count_texts(ctx, sign);
    int64_t best_priority = INT64_MIN;
    *chosen = NULL;
    for (size_t i = 0; i < candidates->count; i++) {
        detection rule;
        bool does_fit = false;
        MF_TRY(read_detection(ctx, candidates->items[i], &rule));
        if (rule.priority > best_priority)
            MF_TRY(fits(ctx, candidates->items[i], &rule, texts, &does_fit));
        if (does_fit) {
            *chosen = candidates->items[i];
            best_priority = rule.priority;
        }
    }
    return MF_OK;
}
