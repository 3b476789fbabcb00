/* What a report says beside its findings: where the time goes, what a change would gain, and how
 * much else is worth showing. The terminal, the page, report.md and the prompt all read it. */
#ifndef MOEFLOW_SDK_DRAFT_STORY_H
#define MOEFLOW_SDK_DRAFT_STORY_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_shares_table, mf_changes_table, mf_brief_table;

/* For the `produces` of a component that tells a story. */
#define MF_STORY_TABLES &mf_shares_table, &mf_changes_table, &mf_brief_table

/* Texts are shown as given: make them with `mf_tr`. A `subject` is a JSON object, as a finding's
 * is, or NULL. Evidence that names the `table` leads here. */
typedef struct mf_share {
    const char *table;
    const char *part; /* add the shares of a part together, and the largest of each first */
    const char *item; /* tells the shares of a part apart; may be NULL */
    const char *subject;
    int64_t time_ns;
    const char *remark; /* of a part's first share, where most is: "in x"; may be NULL */
} mf_share;

typedef struct mf_change {
    const char *table;
    const char *name;
    const char *subject;
    const char *measure; /* what the three times are: "The step time." */
    int64_t before_ns, halved_ns, gone_ns;
    const char *command; /* that repeats it; may be NULL */
    const char *note;    /* may be NULL */
    bool is_remedy;      /* a finding asks for it; the terminal names no other */
} mf_change;

void mf_report_share(mf_context *ctx, const mf_share *share);
void mf_report_change(mf_context *ctx, const mf_change *change);
/* Reports then show what the findings cite and the first other evidence, in `max_sections` sections
 * in all, and give the rest a line each. The comma-separated `minor` tables and pictures are
 * shown only when they are cited. */
void mf_report_brief(mf_context *ctx, size_t max_sections, const char *minor);

typedef struct mf_part {
    const char *name;
    int64_t time_ns;
    MF_VECTOR(mf_share) shares; /* at least one */
} mf_part;

typedef struct mf_story {
    int64_t whole_ns;
    MF_VECTOR(mf_part) parts;
    MF_VECTOR(mf_change) changes;
} mf_story;

/* From `mf_shares_table` and `mf_changes_table`; each may be NULL. */
mf_story mf_story_of(mf_context *ctx, const mf_table *shares, const mf_table *changes);
/* "compute, most in attention" */
const char *mf_part_text(mf_context *ctx, const mf_part *part);
/* "125.0 ms (-40%)" */
const char *mf_changed_time_text(mf_context *ctx, int64_t before_ns, int64_t after_ns);

MF_END_DECLS

#endif
