#include "mapping.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>
#include <string.h>

/* As `default_phase`: the normalized name itself. */
#define OWN_NAME "$name"
/* Category rules read the start of a name; what follows in longer ones is argument types. */
#define MAX_WORDS_BYTES 256

static mf_status check_scalar_values(mf_context *ctx, const mf_node *map)
{
    MF_TRY(mf_node_expect(ctx, map, MF_NODE_MAP));
    for (size_t i = 0; i < mf_node_count(map); i++) {
        if (map->items[i].kind != MF_NODE_NULL)
            MF_TRY(mf_node_expect(ctx, &map->items[i], MF_NODE_SCALAR));
    }
    return MF_OK;
}

static mf_status compile_category_rules(mapping *self)
{
    mf_context *ctx = self->ctx;
    const mf_node *rules = mf_node_get(self->profile, "category_rules");
    MF_TRY(mf_node_expect(ctx, rules, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(rules); i++) {
        const mf_node *entry = &rules->items[i];
        if (entry->kind != MF_NODE_MAP || entry->count != 1)
            return mf_bad_config(ctx, entry, "expected one `category: pattern`");
        category_rule *rule = MF_PUSH(ctx, &self->category_rules);
        rule->category = entry->items[0].key;
        MF_TRY(mf_pattern_compile(ctx, &entry->items[0], &rule->pattern));
    }
    return MF_OK;
}

mf_status mapping_compile(mf_context *ctx, const mf_node *profile, mapping *self)
{
    const mf_node *ignore = mf_node_get(profile, "ignore");
    *self = (mapping){.ctx = ctx, .profile = profile};
    MF_TRY(mf_phase_rules_compile(ctx, profile, &self->rules));
    MF_TRY(check_scalar_values(ctx, mf_node_get(profile, "phase_categories")));
    MF_TRY(check_scalar_values(ctx, mf_node_get(profile, "colors")));
    MF_TRY(mf_node_expect(ctx, mf_node_get(profile, "default_phase"), MF_NODE_SCALAR));
    MF_TRY(compile_category_rules(self));
    MF_TRY(mf_pattern_compile(ctx, mf_node_get(profile, "sequence"), &self->sequence));
    MF_TRY(mf_node_check_keys(ctx, ignore, "name,cat"));
    MF_TRY(mf_pattern_compile(ctx, mf_node_get(ignore, "name"), &self->ignored_names));
    return mf_pattern_compile(ctx, mf_node_get(ignore, "cat"), &self->ignored_cats);
}

static bool is_upper(char byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_lower_or_digit(char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9');
}

/* "ncclKernel_AllReduce" gives "nccl kernel all reduce". */
static void split_words(const char *name, char words[MAX_WORDS_BYTES])
{
    size_t size_bytes = 0;
    for (const char *at = name; *at && size_bytes + 3 < MAX_WORDS_BYTES; at++) {
        const bool is_in_word = is_upper(*at) || is_lower_or_digit(*at) || (*at & 0x80) != 0;
        const bool starts_word = at > name && is_upper(*at) && is_lower_or_digit(at[-1]);
        if ((!is_in_word || starts_word) && size_bytes > 0 && words[size_bytes - 1] != ' ')
            words[size_bytes++] = ' ';
        if (is_in_word)
            words[size_bytes++] = (char)(is_upper(*at) ? *at - 'A' + 'a' : *at);
    }
    size_bytes -= size_bytes > 0 && words[size_bytes - 1] == ' ';
    words[size_bytes] = '\0';
}

static mf_status guess_category(const mapping *self, const char *text, const char **category)
{
    char words[MAX_WORDS_BYTES];
    split_words(text, words);
    for (size_t i = 0; i < self->category_rules.count && !*category; i++) {
        bool is_found = false;
        MF_TRY(mf_pattern_search(self->category_rules.items[i].pattern, words, &is_found));
        *category = is_found ? self->category_rules.items[i].category : NULL;
    }
    return MF_OK;
}

static mf_status read_sequence(const mapping *self, const char *name, int64_t *seq)
{
    bool is_found = false;
    MF_TRY(mf_pattern_search(self->sequence, name, &is_found));
    const char *digits = is_found ? mf_pattern_group(self->sequence, "seq") : NULL;
    if (!digits || !mf_parse_int(digits, strlen(digits), seq))
        *seq = MF_NULL_INT;
    return MF_OK;
}

/* Swimlanes number their tasks: GEMM#122. */
static const char *own_phase(mf_context *ctx, const char *normalized)
{
    const char *mark = strrchr(normalized, '#');
    if (mark && mark > normalized && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")])
        return mf_copy_text(ctx, normalized, (size_t)(mark - normalized));
    return *normalized ? normalized : "(unnamed)";
}

mf_status mapping_look_up(const mapping *self, const char *name, meaning *result)
{
    mf_context *ctx = self->ctx;
    const char *normalized = mf_normalize_name(ctx, name);
    result->normalized_name = mf_intern(ctx, normalized);
    MF_TRY(read_sequence(self, name, &result->seq));
    MF_TRY(mf_pattern_search(self->ignored_names, name, &result->is_ignored));
    if (result->is_ignored || mf_node_get(self->profile, "phases_from"))
        return MF_OK;
    MF_TRY(mf_phase_rules_find(&self->rules, name, normalized, &result->rule));
    const char *phase = mf_node_text(self->profile, "default_phase", NULL);
    if (result->rule)
        phase = result->rule->phase;
    else if (mf_equal(phase, OWN_NAME))
        phase = own_phase(ctx, normalized);
    if (!phase)
        return MF_OK;
    const char *category =
        mf_node_text(mf_node_get(self->profile, "phase_categories"), phase, NULL);
    if (!category)
        MF_TRY(guess_category(self, normalized, &category));
    if (!category && result->rule)
        MF_TRY(guess_category(self, phase, &category));
    result->phase = mf_intern(ctx, phase);
    result->category = mf_intern(ctx, category ? category : "other");
    return MF_OK;
}
