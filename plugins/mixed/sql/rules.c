/* The analyzer that turns a profile's SQL rules into findings. */
#include "components.h"
#include "events.h"
#include "rule.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <moeflow/sdk/timeline/profile.h>
#include <string.h>

#define STEP "rules"

static const mf_table_decl profiles_with_rules = {
    .name = STEP ":profiles",
    .help = "The profiles whose rules are to run.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("name", "The profile's name.")),
};

static const mf_table_decl renewed_rules = {
    .name = MF_RENEWED_RULES_TABLE,
    .help = "The rules of the named profile, which replace their findings in a result folder.",
    .columns = MF_COLUMNS(MF_STR_COLUMN("rule", "The rule's id.")),
};

static sql_words words_of(mf_context *ctx, const mf_node *rules)
{
    sql_words words = {0};
    for (size_t i = 0; i < mf_node_count(rules); i++)
        words_add(ctx, &words, mf_node_text(mf_node_item(rules, i), "query", ""));
    return words;
}

static mf_status prepare(mf_context *ctx)
{
    mf_profiles candidates = mf_profile_candidates(ctx);
    if (candidates.count == 0 && mf_option_node(ctx, "profile")) {
        MF_TRY(mf_profile_load(ctx, mf_option_node(ctx, "profile"), MF_PUSH(ctx, &candidates)));
        mf_profile_publish(ctx, candidates.items[0]);
    }
    size_t rule_count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        const mf_node *rules = mf_node_get(candidates.items[i], "rules");
        const sql_words words = words_of(ctx, rules);
        events_want_args(ctx, &words);
        rule_count += mf_node_count(rules);
    }
    /* Among several, a wrong one stops only the runs that choose it. */
    if (candidates.count == 1) {
        /* The one profile that the user chose also serves inputs that have no phases. */
        ctx->state = (void *)candidates.items[0];
        rule_list rules;
        MF_TRY(rules_read(ctx, mf_node_get(candidates.items[0], "rules"), &rules));
        for (size_t i = 0; i < rules.count; i++)
            MF_APPEND(ctx, mf_table_create(ctx, &renewed_rules), mf_cell_text(rules.items[i].id));
    }
    /* The step needs every table, and would keep them all in memory. */
    return rule_count > 0 ? MF_OK : mf_skip(ctx, "the profile has no rules");
}

static mf_status send_events(mf_context *ctx)
{
    const mf_node *profile = ctx->state ? ctx->state : mf_profile(ctx);
    const mf_node *rules = mf_node_get(profile, "rules");
    if (mf_node_count(rules) == 0)
        return mf_skip(ctx, "the profile has no rules");
    MF_APPEND(ctx, mf_table_create(ctx, &profiles_with_rules),
              mf_cell_text(mf_profile_name(profile)));
    const sql_words words = words_of(ctx, rules);
    return events_send(ctx, STEP, &words);
}

/* The first of the rule's needs, each TABLE or TABLE.COLUMN, that the schema lacks. */
static const char *missing_need(mf_context *ctx, const sql_schema *schema, const rule *self)
{
    for (size_t i = 0; i < mf_node_count(self->needs); i++) {
        const char *need = mf_node_item(self->needs, i)->text;
        const size_t table_bytes = strcspn(need, ".");
        const sql_table *table = schema_find(schema, mf_copy_text(ctx, need, table_bytes));
        if (!table || (need[table_bytes] && !mf_column_find(table->whole, need + table_bytes + 1)))
            return need;
    }
    return NULL;
}

static mf_status run_profile(sql_session *session, const mf_node *profile, mf_groups *seen,
                             size_t *run_count)
{
    mf_context *ctx = session->ctx;
    rule_list rules;
    MF_TRY(rules_read(ctx, mf_node_get(profile, "rules"), &rules));
    for (size_t i = 0; i < rules.count; i++) {
        const rule *each = &rules.items[i];
        /* Two profiles may inherit the same rule. */
        const size_t seen_count = seen->count;
        mf_groups_add(seen, MF_KEY(mf_intern(ctx, each->id), mf_intern(ctx, each->query->text)));
        if (!each->is_enabled || seen->count == seen_count)
            continue;
        const char *missing = missing_need(ctx, session->schema, each);
        if (missing) {
            mf_warn(ctx, "rule \"%s\" is not checked: this input gives no %s", each->id, missing);
            continue;
        }
        MF_TRY(rule_run(session, each));
        ++*run_count;
    }
    return MF_OK;
}

static mf_status run_rules(mf_context *ctx)
{
    const mf_table *profiles = mf_table_find(ctx, profiles_with_rules.name);
    if (!profiles)
        return mf_skip(ctx, "the profile has no rules");
    sql_schema schema = {0};
    schema_add_stage(ctx, &schema);
    events_receive(ctx, STEP, &schema);
    schema_add(ctx, &schema, mf_table_create(ctx, &mf_findings_table), KIND_WORKING);
    schema.items[schema.count - 1]->name = "rule_findings";
    schema_add_catalog(ctx, &schema);

    sql_session session;
    mf_groups seen = mf_groups_create(ctx, 2);
    size_t run_count = 0;
    mf_status status = session_open(ctx, &schema, &session);
    session_set_limits(&session, STEP);
    for (size_t row = 0; row < profiles->row_count && status == MF_OK; row++) {
        const char *name = mf_text(ctx, mf_strs(ctx, profiles, "name")[row]);
        status = run_profile(&session, mf_profile_candidate(ctx, name), &seen, &run_count);
    }
    session_close(&session);
    return status == MF_OK && run_count == 0 ? mf_skip(ctx, "no rule applies to this input")
                                             : status;
}

const mf_component rules_in_source = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_SOURCE,
    .name = STEP,
    .help = "Keeps the event tables and columns that the profile's rules name.",
    .options = MF_OPTIONS({"profile", MF_OPTION_TEXT, NULL,
                           "The profile, by name or as a file, in a pipeline without phase-map."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&profiles_with_rules, &renewed_rules, &sent_tables),
    .prepare = prepare,
    .run = send_events,
};

const mf_component rules_across_sources = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = STEP,
    .help = "Runs the SQL rules of the profile; each row of a query becomes a finding.",
    .options = MF_OPTIONS({"temp_limit", MF_OPTION_COUNT, "64",
                           "MiB of temporary files that a rule may use; 0 is no limit."},
                          {"time_limit", MF_OPTION_DURATION, "5s",
                           "Fail a rule after this much processor time; 0 is no limit."}),
    .needs = MF_NEEDS({"*"}),
    .produces = MF_PRODUCES(&mf_findings_table),
    .run = run_rules,
};
