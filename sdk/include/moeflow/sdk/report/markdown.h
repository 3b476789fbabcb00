/* Reports as Markdown (CommonMark with pipe tables). Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_MARKDOWN_H
#define MOEFLOW_SDK_MARKDOWN_H

#include <moeflow/sdk/report/finding_views.h>
#include <moeflow/sdk/report/outline.h>

MF_BEGIN_DECLS

/* Text on one line that renders as itself anywhere: in a cell, a heading or a paragraph. */
void mf_put_markdown_text(mf_buffer *out, const char *text);
/* A code span on one line. Not for table cells. */
void mf_put_markdown_code(mf_buffer *out, const char *text);

/* The rest write whole blocks, each after a blank line unless it is the first in `out`. */
void mf_start_markdown_block(mf_buffer *out);
void mf_put_markdown_heading(mf_buffer *out, int level, const char *text);
void mf_put_markdown_paragraph(mf_buffer *out, const char *text);
/* Verbatim, in a fence that the text cannot close. */
void mf_put_markdown_fence(mf_buffer *out, const char *text);
/* Markdown from elsewhere as a block quote. It keeps its lists and emphasis, but has no HTML, no
 * image and no link with a hidden target, and cannot reach past its end. */
void mf_put_markdown_foreign(mf_buffer *out, const char *markdown);

/* A warning that lists the first `limit` gaps in the input; nothing when it has none. */
void mf_put_markdown_failures(mf_buffer *out, const mf_finding_views *findings, size_t limit);
/* The headline and the first `limit` findings. */
void mf_put_markdown_findings(mf_buffer *out, const mf_finding_views *findings, size_t limit);
/* The heading, text, table and quotes. Says what `top_n` cut; 0 shows everything. */
void mf_put_markdown_section(mf_buffer *out, int level, const mf_section_view *section,
                             size_t top_n);

MF_END_DECLS

#endif
