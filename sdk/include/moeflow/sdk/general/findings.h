/* Findings: what is wrong, the evidence, and what to try. */
#ifndef MOEFLOW_SDK_FINDINGS_H
#define MOEFLOW_SDK_FINDINGS_H

#include <moeflow/sdk/general/text.h>

MF_BEGIN_DECLS

/* List it in `produces`. `subject` and `evidence` hold JSON. */
extern const mf_table_decl mf_findings_table;

/* High and medium are for something that the user should change. */
typedef enum mf_level { MF_INFO = 0, MF_LOW = 1, MF_MEDIUM = 2, MF_HIGH = 3 } mf_level;

/* Make the texts with `mf_tr`. They must last until `mf_finding_add`. */
typedef struct mf_finding {
    const char *rule;
    mf_level severity;
    mf_level confidence; /* MF_LOW to MF_HIGH */
    int64_t impact_ns;   /* bounds the wall time that removing the cause could save */
    const char *title;
    const char *location; /* "file:line" in the user's source */
    const char *advice;
    const char *next_command;
    mf_buffer subject, evidence;
    /* Words such as "waiting" or "idle". The host puts a finding with a `symptom` below its cause:
     * the first one, not of low severity, whose comma-separated `explains` holds it. */
    const char *symptom, *explains;
} mf_finding;

/* With high confidence, an unknown (null) impact, and no other text. */
mf_finding mf_finding_create(mf_context *ctx, const char *rule, mf_level severity);
void mf_finding_subject_int(mf_finding *finding, const char *key, int64_t value);
void mf_finding_subject_text(mf_finding *finding, const char *key, const char *value);
void mf_finding_subject_ints(mf_finding *finding, const char *key, const int64_t *values,
                             size_t count);
/* One sentence, and the result table that holds its figures. */
void mf_finding_evidence(mf_finding *finding, const char *table, const char *text);
/* Adds the finding to the call's findings table and releases it. */
void mf_finding_add(mf_context *ctx, mf_finding *finding);

const char *mf_level_name(mf_level level);
/* False for a name other than info, low, medium or high. */
bool mf_parse_level(const char *name, mf_level *level);
/* Row `row` of a findings table as one JSON object. */
void mf_put_finding_json(mf_buffer *buffer, const mf_table *findings, size_t row);

MF_END_DECLS

#endif
