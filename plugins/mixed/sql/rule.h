/* One entry of a profile's `rules:`; docs/sql.md describes its keys. */
#ifndef SQL_RULE_H
#define SQL_RULE_H

#include "template.h"

#include <moeflow/sdk/general/findings.h>

typedef struct rule {
    const mf_node *node, *query;
    const char *id;
    const char *evidence_table; /* NULL: the first that the query names */
    const mf_node *needs, *subject, *impact;
    int64_t max_findings;
    bool is_enabled;
    text_template severity, confidence, title, advice, location, next_command;
    MF_VECTOR(text_template) evidence;
} rule;

typedef MF_VECTOR(rule) rule_list;

/* Reads the list `rules`, which may be NULL, and checks all that needs no data. */
mf_status rules_read(mf_context *ctx, const mf_node *rules, rule_list *list);
/* Adds a finding for each row of the rule's query. */
mf_status rule_run(sql_session *session, const rule *self);

/* Names the rule, at `where`, as the cause of a failure. Returns `status`. */
mf_status rule_fail(mf_context *ctx, const rule *self, const mf_node *where, mf_status status);
mf_status read_level(mf_context *ctx, const text_template *origin, const char *text,
                     mf_level lowest, mf_level *level);

#endif
