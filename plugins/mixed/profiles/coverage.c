/* How much of a trace each pattern of its profile takes. */
#include "components.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/phase_rules.h>
#include <moeflow/sdk/timeline/profile.h>

#define STEP "pattern-coverage"

enum { PROFILE, RULE, WINNER, NAME, COUNT, TOTAL };

static const mf_table_decl matches_table = {
    .name = STEP ":matches",
    .help = "For each pattern, the intervals that it matches, by the pattern that took them.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("profile", "The profile."),
                          MF_INT_COLUMN("rule", "", "The pattern's place, strongest first."),
                          MF_INT_COLUMN("winner", "", "The place of the pattern that took them."),
                          MF_STR_COLUMN("name", "The first of their raw names."),
                          MF_INT_COLUMN("count", "", "The intervals."),
                          MF_NS_COLUMN("total_ns", "Their lengths, added up.")),
};

static const mf_table_decl coverage_table = {
    .name = "pattern_coverage",
    .help = "What each pattern of the profile matches and takes.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(
        MF_STR_COLUMN("profile", "The profile."), MF_STR_COLUMN("phase", "The pattern's phase."),
        MF_STR_COLUMN("pattern", "The pattern."),
        MF_STR_COLUMN("status", "used; shadowed, when stronger patterns take all that it matches; "
                                "or unmatched."),
        MF_INT_COLUMN("matched", "", "The intervals that it matches."),
        MF_INT_COLUMN("taken", "", "Those of them that it maps, as the strongest match."),
        MF_US_COLUMN("total_us", "The lengths of those that it maps, added up."),
        MF_STR_COLUMN("shadowed_by", "The pattern that takes most of the others."),
        MF_STR_COLUMN("example", "A raw name that it matches."),
        MF_STR_COLUMN("place", "The file and line of the pattern.")),
};

static const mf_option options[] = {
    {"shipped", MF_OPTION_BOOL, "true", "Check shipped profiles too, and not only the user's own."},
    {0},
};

typedef struct name_tally {
    uint32_t first_row;
    int64_t count, total_ns;
} name_tally;

typedef MF_VECTOR(name_tally) name_tallies;

/* Spans without a phase are ignored, or matched by no pattern. */
static name_tallies tally_mapped_names(mf_context *ctx, const mf_table *spans)
{
    const mf_str *names = mf_strs(ctx, spans, "name");
    const mf_str *phases = mf_strs(ctx, spans, "phase");
    const int64_t *start_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *end_ns = mf_ints(ctx, spans, "end_ns");
    mf_groups groups = mf_groups_create(ctx, 1);
    name_tallies tallies = {0};
    for (uint32_t row = 0; row < spans->row_count; row++) {
        if (phases[row] == MF_NULL_STR)
            continue;
        const uint32_t group = mf_groups_add(&groups, MF_KEY(names[row]));
        if (group >= tallies.count)
            MF_PUSH(ctx, &tallies)->first_row = row;
        name_tally *tally = &tallies.items[group];
        tally->count++;
        tally->total_ns = mf_add_ns(tally->total_ns, mf_length_ns(start_ns[row], end_ns[row]));
    }
    return tallies;
}

static bool is_checked(mf_context *ctx, const mf_node *profile)
{
    return mf_option_bool(ctx, "shipped") || !mf_starts_with(profile->file, ctx->data_dir);
}

static mf_status match_names(mf_context *ctx)
{
    const mf_node *profile = mf_profile(ctx);
    const mf_table *spans = mf_table_get(ctx, "spans");
    mf_phase_rules rules;
    if (!profile)
        return mf_skip(ctx, "the input has no profile");
    if (!is_checked(ctx, profile))
        return mf_skip(ctx, "the profile is a shipped one");
    MF_TRY(mf_phase_rules_compile(ctx, profile, &rules));
    if (rules.count == 0)
        return mf_skip(ctx, "profile %s has no patterns under \"phases\"",
                       mf_profile_name(profile));
    const name_tallies tallies = tally_mapped_names(ctx, spans);
    mf_table *matches = mf_table_create(ctx, &matches_table);
    mf_groups pairs = mf_groups_create(ctx, 2);
    for (size_t i = 0; i < tallies.count; i++) {
        const name_tally *tally = &tallies.items[i];
        const char *name = mf_text(ctx, mf_strs(ctx, spans, "name")[tally->first_row]);
        const char *normalized =
            mf_text(ctx, mf_strs(ctx, spans, "normalized_name")[tally->first_row]);
        int64_t winner = -1;
        for (int64_t rule = 0; rule < (int64_t)rules.count; rule++) {
            bool is_match = false;
            MF_TRY(mf_phase_rule_matches(&rules.items[rule], name, normalized, &is_match));
            if (!is_match)
                continue;
            winner = winner < 0 ? rule : winner;
            const uint32_t row = mf_groups_add(&pairs, MF_KEY(rule, winner));
            if (row == matches->row_count)
                MF_APPEND(ctx, matches, mf_cell_text(mf_profile_name(profile)), mf_cell_int(rule),
                          mf_cell_int(winner), mf_cell_text(name), mf_cell_int(0), mf_cell_int(0));
            matches->columns[COUNT].ints[row] += tally->count;
            matches->columns[TOTAL].ints[row] =
                mf_add_ns(matches->columns[TOTAL].ints[row], tally->total_ns);
        }
    }
    return MF_OK;
}

typedef struct rule_tally {
    int64_t matched, taken, total_ns, most_lost;
    const char *shadowed_by;
    mf_str example;
} rule_tally;

static rule_tally *tally_rules(mf_context *ctx, const mf_table *matches, const char *profile,
                               const mf_phase_rules *rules)
{
    rule_tally *tallies = MF_NEW(ctx, rule_tally, rules->count);
    const mf_buckets pairs = mf_group_by(ctx, matches, "profile,rule,winner");
    for (size_t pair = 0; pair < pairs.count; pair++) {
        const uint32_t *rows = mf_bucket(&pairs, pair);
        if (mf_strs(ctx, matches, "profile")[rows[0]] != mf_intern(ctx, profile))
            continue;
        const int64_t rule = mf_ints(ctx, matches, "rule")[rows[0]];
        const int64_t winner = mf_ints(ctx, matches, "winner")[rows[0]];
        int64_t count = 0;
        int64_t total_ns = 0;
        for (size_t i = 0; i < mf_bucket_size(&pairs, pair); i++) {
            count += mf_ints(ctx, matches, "count")[rows[i]];
            total_ns = mf_add_ns(total_ns, mf_ints(ctx, matches, "total_ns")[rows[i]]);
        }
        rule_tally *tally = &tallies[rule];
        tally->matched += count;
        if (rule == winner || !tally->example)
            tally->example = mf_strs(ctx, matches, "name")[rows[0]];
        if (rule == winner) {
            tally->taken = count;
            tally->total_ns = total_ns;
        } else if (count > tally->most_lost) {
            tally->most_lost = count;
            tally->shadowed_by = rules->items[winner].node->text;
        }
    }
    return tallies;
}

static mf_status add_profile(mf_context *ctx, const mf_table *matches, const mf_node *profile)
{
    mf_phase_rules rules;
    MF_TRY(mf_phase_rules_compile(ctx, profile, &rules));
    const rule_tally *tallies = tally_rules(ctx, matches, mf_profile_name(profile), &rules);
    for (size_t i = 0; i < rules.count; i++) {
        const rule_tally *tally = &tallies[i];
        const mf_node *pattern = rules.items[i].node;
        const char *status = tally->matched > 0 ? "shadowed" : "unmatched";
        MF_APPEND(
            ctx, mf_table_create(ctx, &coverage_table), mf_cell_text(mf_profile_name(profile)),
            mf_cell_text(rules.items[i].phase), mf_cell_text(pattern->text),
            mf_cell_text(tally->taken > 0 ? "used" : status), mf_cell_int(tally->matched),
            mf_cell_int(tally->taken), mf_cell_int(tally->total_ns),
            mf_cell_text(tally->shadowed_by), mf_cell_str(tally->example),
            mf_cell_text(mf_format(ctx, "%s:%u", mf_path_name(pattern->file), pattern->line)));
    }
    return MF_OK;
}

static mf_status sum_matches(mf_context *ctx)
{
    const mf_table *matches = mf_table_get(ctx, matches_table.name);
    const mf_profiles profiles = mf_profiles_in_use(ctx);
    for (size_t i = 0; i < profiles.count; i++) {
        if (is_checked(ctx, profiles.items[i]))
            MF_TRY(add_profile(ctx, matches, profiles.items[i]));
    }
    mf_table_sort(ctx, mf_table_create(ctx, &coverage_table),
                  "profile,-total_us,-taken,-matched,phase");
    mf_report_section(ctx, &(mf_section){.order = MF_ORDER_APPENDIX,
                                         .title = "Pattern Coverage",
                                         .table = coverage_table.name,
                                         .sort = "status,-total_us"});
    return MF_OK;
}

const mf_component coverage_in_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = STEP,
    .help = "Tries every pattern of the profile on every name of the trace.",
    .options = options,
    .needs = MF_NEEDS({"spans", "name,start_ns,end_ns,phase,normalized_name"}, {MF_PROFILE_TABLE}),
    .produces = MF_PRODUCES(&matches_table),
    .run = match_names,
};

const mf_component coverage_across_sources = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = STEP,
    .help = "Gives each pattern's coverage, and those that never match or are shadowed.",
    .options = options,
    .needs = MF_NEEDS({STEP ":matches"}, {MF_PROFILE_TABLE}),
    .produces = MF_PRODUCES(&coverage_table, &mf_sections_table),
    .run = sum_matches,
};
