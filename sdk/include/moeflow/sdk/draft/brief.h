/* For emitters: the story, and what a brief report shows. Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_DRAFT_BRIEF_H
#define MOEFLOW_SDK_DRAFT_BRIEF_H

#include <moeflow/sdk/draft/story.h>
#include <moeflow/sdk/report/finding_views.h>
#include <moeflow/sdk/report/outline.h>

MF_BEGIN_DECLS

/* For a component that needs "*". */
mf_story mf_read_story(mf_context *ctx);
/* Whether the story shows the figures of that table. */
bool mf_story_shows(const mf_story *story, const char *table);
/* Whether the charts or the plot with that `file` say enough to be shown, and not only listed. */
bool mf_shows_picture(mf_context *ctx, const mf_outline *outline, const char *file);
/* A sentence on which of many files to open; NULL when they are few. */
const char *mf_files_to_open(mf_context *ctx, const mf_finding_views *findings);

/* The value of that key of the finding's subject, or NULL. */
const char *mf_subject_value(const mf_finding_view *finding, const char *key);
/* A detail of the ledger: a stage in the run's language, and a name from the trace as it is. */
const char *mf_detail_word(mf_context *ctx, const char *cause, const char *detail);

/* A column's name in plain words of the run's language, without its unit: "median" for "p50_us".
 * The catalogs give it as "column: p50". */
const char *mf_column_title(mf_context *ctx, const mf_column_decl *decl);
/* Whether the cells are words that `mf_chart_word` knows, such as "idle", and not names. */
bool mf_holds_words(mf_context *ctx, const mf_table *table, const mf_column *column);

/* "Where The Time Goes" and "Try A Change", when the story has them. */
void mf_put_markdown_story(mf_buffer *out, int level, const mf_story *story);

MF_END_DECLS

#endif
