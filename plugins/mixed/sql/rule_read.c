#include "rule.h"

#include <moeflow/sdk.h>

#define RULE_KEYS                                                                                  \
    "id,query,severity,title,evidence,advice,subject,impact_us,confidence,location,next_command,"  \
    "table,needs,max_findings,enabled"
#define DEFAULT_MAX_FINDINGS 20
#define MAX_FINDINGS_LIMIT 10000

mf_status rule_fail(mf_context *ctx, const rule *self, const mf_node *where, mf_status status)
{
    if (status != MF_OK)
        mf_bad_config(ctx, where, "rule \"%s\" is wrong", self->id);
    return status;
}

mf_status read_level(mf_context *ctx, const text_template *origin, const char *text,
                     mf_level lowest, mf_level *level)
{
    if (mf_parse_level(text, level) && *level >= lowest)
        return MF_OK;
    return mf_unknown_name(ctx, origin->node, lowest == MF_INFO ? "severity" : "confidence", text,
                           lowest == MF_INFO ? "high,medium,low,info" : "high,medium,low");
}

static mf_status read_level_template(mf_context *ctx, const mf_node *node, mf_level lowest,
                                     text_template *template)
{
    mf_level level = MF_INFO;
    MF_TRY(template_read(ctx, node, template));
    if (template->pieces.count != 1)
        return MF_OK;
    return read_level(ctx, template, template->pieces.items[0].text, lowest, &level);
}

static mf_status read_names(mf_context *ctx, const mf_node *names)
{
    if (names && names->kind != MF_NODE_SCALAR)
        MF_TRY(mf_node_expect(ctx, names, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(names); i++)
        MF_TRY(mf_node_expect(ctx, mf_node_item(names, i), MF_NODE_SCALAR));
    return MF_OK;
}

static mf_status read_texts(mf_context *ctx, const mf_node *node, rule *self)
{
    MF_TRY(read_level_template(ctx, mf_node_get(node, "severity"), MF_INFO, &self->severity));
    MF_TRY(read_level_template(ctx, mf_node_get(node, "confidence"), MF_LOW, &self->confidence));
    MF_TRY(template_read(ctx, mf_node_get(node, "title"), &self->title));
    MF_TRY(template_read(ctx, mf_node_get(node, "advice"), &self->advice));
    MF_TRY(template_read(ctx, mf_node_get(node, "location"), &self->location));
    MF_TRY(template_read(ctx, mf_node_get(node, "next_command"), &self->next_command));
    const mf_node *evidence = mf_node_get(node, "evidence");
    if (evidence && evidence->kind != MF_NODE_LIST)
        return template_read(ctx, evidence, MF_PUSH(ctx, &self->evidence));
    for (size_t i = 0; i < mf_node_count(evidence); i++)
        MF_TRY(template_read(ctx, mf_node_item(evidence, i), MF_PUSH(ctx, &self->evidence)));
    return MF_OK;
}

static mf_status read_keys(mf_context *ctx, const mf_node *node, rule *self)
{
    static const char *const required[] = {"query", "severity", "title"};
    MF_TRY(mf_node_check_keys(ctx, node, RULE_KEYS));
    for (size_t i = 0; i < MF_COUNT_OF(required); i++) {
        if (mf_node_get(node, required[i]))
            continue;
        mf_hint(ctx, "a rule needs an id, a query, a severity and a title");
        return mf_bad_config(ctx, NULL, "it has no %s", required[i]);
    }
    self->query = mf_node_get(node, "query");
    self->needs = mf_node_get(node, "needs");
    self->subject = mf_node_get(node, "subject");
    self->impact = mf_node_get(node, "impact_us");
    self->evidence_table = mf_node_text(node, "table", NULL);
    MF_TRY(mf_node_expect(ctx, self->query, MF_NODE_SCALAR));
    MF_TRY(mf_node_expect(ctx, self->impact, MF_NODE_SCALAR));
    MF_TRY(mf_node_expect(ctx, mf_node_get(node, "table"), MF_NODE_SCALAR));
    MF_TRY(read_names(ctx, self->needs));
    MF_TRY(read_names(ctx, self->subject));
    MF_TRY(mf_node_bool(ctx, mf_node_get(node, "enabled"), &self->is_enabled));
    MF_TRY(mf_node_int(ctx, mf_node_get(node, "max_findings"), &self->max_findings));
    if (self->max_findings < 1 || self->max_findings > MAX_FINDINGS_LIMIT)
        return mf_bad_config(ctx, mf_node_get(node, "max_findings"),
                             "max_findings must be from 1 to %d", MAX_FINDINGS_LIMIT);
    return read_texts(ctx, node, self);
}

static mf_status read_rule(mf_context *ctx, const mf_node *node, rule *self)
{
    MF_TRY(mf_node_expect(ctx, node, MF_NODE_MAP));
    *self = (rule){.is_enabled = true,
                   .node = node,
                   .id = mf_node_text(node, "id", ""),
                   .max_findings = DEFAULT_MAX_FINDINGS};
    if (!self->id[0]) {
        mf_hint(ctx, "name it as in `id: my_op.long_wait`");
        return mf_bad_config(ctx, node, "the rule has no id");
    }
    MF_TRY(rule_fail(ctx, self, node, read_keys(ctx, node, self)));
    return rule_fail(ctx, self, self->query, check_sql(ctx, mf_node_text(node, "query", "")));
}

mf_status rules_read(mf_context *ctx, const mf_node *rules, rule_list *list)
{
    mf_groups ids = mf_groups_create(ctx, 1);
    *list = (rule_list){0};
    MF_TRY(mf_node_expect(ctx, rules, MF_NODE_LIST));
    for (size_t i = 0; i < mf_node_count(rules); i++) {
        rule *added = MF_PUSH(ctx, list);
        MF_TRY(read_rule(ctx, &rules->items[i], added));
        const uint32_t first = mf_groups_add(&ids, MF_KEY(mf_intern(ctx, added->id)));
        if (first == i)
            continue;
        mf_hint(ctx, "give each rule its own id");
        return mf_bad_config(ctx, added->node, "rule \"%s\" is already defined at %s:%u", added->id,
                             list->items[first].node->file, list->items[first].node->line);
    }
    return MF_OK;
}
