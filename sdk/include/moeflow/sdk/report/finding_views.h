/* Findings as an emitter reads them. Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_FINDING_VIEWS_H
#define MOEFLOW_SDK_FINDING_VIEWS_H

#include <moeflow/sdk/general/findings.h>

MF_BEGIN_DECLS

typedef struct mf_evidence {
    const char *table; /* or NULL */
    const char *text;
} mf_evidence;

typedef struct mf_subject_part {
    const char *key, *value; /* a number is its text */
} mf_subject_part;

/* Texts are NULL where the finding has none, except `rule`, `title` and `subject_json`. */
typedef struct mf_finding_view {
    const char *rule;
    mf_level severity;
    const char *confidence;
    int64_t impact_ns;
    const char *title;
    const char *subject_json; /* always a valid object */
    MF_VECTOR(mf_subject_part) subject;
    MF_VECTOR(mf_evidence) evidence;
    const char *location;
    const char *advice;
    const char *next_command;
    const char *caused_by; /* the title of the finding that explains this one */
} mf_finding_view;

typedef MF_VECTOR(mf_finding_view) mf_finding_views;

/* The findings of the run, most severe first. A subject or evidence that is not the JSON it should
 * be is kept as text. */
mf_finding_views mf_read_findings(mf_context *ctx);
/* The titles of the first two high or medium findings, or else the first title. */
const char *mf_headline(mf_context *ctx, const mf_finding_views *findings);
/* Whether the finding says that much of the input is missing or wrong: reports put those first,
 * below `mf_input_gaps_warning`. */
bool mf_is_input_gap(const mf_finding_view *finding);
const char *mf_input_gaps_warning(mf_context *ctx, const mf_finding_views *findings);

MF_END_DECLS

#endif
