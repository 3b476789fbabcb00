#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/phase_rules.h>
#include <string.h>

#define BLANKS " \t\n\v\f\r"

static int64_t character_count(const char *text)
{
    int64_t count = 0;
    for (; *text; text++)
        count += ((unsigned char)*text & 0xC0U) != 0x80U;
    return count;
}

mf_status mf_phase_rules_compile(mf_context *ctx, const mf_node *profile, mf_phase_rules *rules)
{
    const mf_node *phases = mf_node_get(profile, "phases");
    mf_phase_rules written = {0};
    MF_TRY(mf_node_expect(ctx, phases, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(phases); i++) {
        const mf_node *phase = &phases->items[i];
        if (phase->kind == MF_NODE_MAP)
            return mf_bad_config(ctx, phase, "phase \"%s\" needs a list of patterns", phase->key);
        for (size_t j = 0; j < mf_node_count(phase); j++) {
            mf_phase_rule *rule = MF_PUSH(ctx, &written);
            *rule = (mf_phase_rule){.phase = phase->key, .node = mf_node_item(phase, j)};
            MF_TRY(mf_node_expect(ctx, rule->node, MF_NODE_SCALAR));
            MF_TRY(mf_pattern_compile(ctx, rule->node, &rule->pattern));
        }
    }
    int64_t *shortness = MF_NEW(ctx, int64_t, written.count);
    for (size_t i = 0; i < written.count; i++)
        shortness[i] = -character_count(written.items[i].node->text);
    uint32_t *order = mf_row_numbers(ctx, written.count);
    mf_sort_rows_by_key(ctx, order, written.count, shortness);
    *rules = (mf_phase_rules){0};
    for (size_t i = 0; i < written.count; i++)
        *MF_PUSH(ctx, rules) = written.items[order[i]];
    return MF_OK;
}

mf_status mf_phase_rule_matches(const mf_phase_rule *rule, const char *name,
                                const char *normalized_name, bool *is_match)
{
    MF_TRY(mf_pattern_search(rule->pattern, name, is_match));
    if (*is_match || mf_equal(name, normalized_name))
        return MF_OK;
    return mf_pattern_search(rule->pattern, normalized_name, is_match);
}

mf_status mf_phase_rules_find(const mf_phase_rules *rules, const char *name,
                              const char *normalized_name, const mf_phase_rule **winner)
{
    bool is_match = false;
    *winner = NULL;
    for (size_t i = 0; i < rules->count && !is_match; i++) {
        MF_TRY(mf_phase_rule_matches(&rules->items[i], name, normalized_name, &is_match));
        *winner = is_match ? &rules->items[i] : NULL;
    }
    return MF_OK;
}

static bool is_blank(char byte)
{
    return byte != '\0' && strchr(BLANKS, byte) != NULL;
}

static const char *before_blanks(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    return end;
}

/* Where `name` ends without its final " #N". */
static const char *end_without_counter(const char *name)
{
    const char *end = name + strlen(name);
    const char *mark = strrchr(name, '#');
    if (!mark || mark == name || !is_blank(mark[-1]))
        return end;
    const char *digits = mark + 1 + (mark[1] == '-');
    return digits < end && digits + strspn(digits, "0123456789") == end ? mark : end;
}

/* The end of the tag that opens at `at`, or NULL when there is none. */
static const char *tag_end(const char *name, const char *at, const char *last_close)
{
    static const char *const numbered_tags[] = {"[group=", "[occ="};
    static const char extra_tag[] = "[extra:";
    if (*at != '[' || !last_close || last_close < at)
        return NULL;
    for (size_t i = 0; i < MF_COUNT_OF(numbered_tags); i++) {
        if (!mf_starts_with(at, numbered_tags[i]))
            continue;
        const char *digits = at + strlen(numbered_tags[i]);
        const char *close = digits + strspn(digits, "0123456789");
        return close > digits && *close == ']' ? close + 1 : NULL;
    }
    if (at == name || !is_blank(at[-1]) || !mf_starts_with(at, extra_tag) ||
        at[sizeof extra_tag - 1] == ']')
        return NULL;
    return strchr(at, ']') + 1;
}

const char *mf_normalize_name(mf_context *ctx, const char *name)
{
    const char *end = end_without_counter(name);
    const char *last_close = strrchr(name, ']');
    char *kept = MF_NEW(ctx, char, (size_t)(end - name) + 1);
    size_t size_bytes = 0;
    for (const char *at = name; at < end;) {
        const char *after_tag = tag_end(name, at, last_close);
        if (after_tag)
            size_bytes = (size_t)(before_blanks(kept, kept + size_bytes) - kept);
        else if (size_bytes > 0 || !is_blank(*at))
            kept[size_bytes++] = *at;
        at = after_tag ? after_tag : at + 1;
    }
    kept[before_blanks(kept, kept + size_bytes) - kept] = '\0';
    return kept;
}
