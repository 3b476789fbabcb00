/* The tables and pictures below the findings. Each is a heading, some text, and JSON that the
 * page's script draws. */
#ifndef HTML_BLOCKS_H
#define HTML_BLOCKS_H

#include "excerpts.h"
#include "subjects.h"

#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/report/plot_data.h>

typedef struct report_page report_page;
typedef struct block block;

/* Writes the members of the block's JSON object, each followed by a comma, in about `budget_bytes`.
 * What it cuts it says in `notes`. */
typedef void block_writer(mf_buffer *out, const report_page *page, const block *self,
                          size_t budget_bytes, mf_texts *notes);

struct block {
    int order;
    const char *title;
    const char *table, *id; /* what evidence may call it; each may be NULL */
    mf_texts paragraphs;
    block_writer *write; /* NULL for text alone */
    bool is_folded;
    bool is_listed;   /* among the further tables of a brief report */
    bool is_left_out; /* for want of room */
    /* One of these four is set. */
    const mf_section_view *section;
    const mf_chart_view *chart;
    const mf_plot_data *plot;
    const excerpt_views *scenes;
};

/* A stretch of one worker's time that a scene of a block shows. */
typedef struct anchor {
    size_t block, scene;
    int64_t source;
    const char *key;
    int64_t worker;
    mf_interval window;
    int64_t origin_ns;
} anchor;

struct report_page {
    const char *title;
    size_t top_n;
    mf_finding_views findings;
    mf_outline outline;
    mf_story story;
    MF_VECTOR(block) blocks; /* in the order of the page; the folded ones are last */
    MF_VECTOR(anchor) anchors;
};

#define NO_SCENE SIZE_MAX
/* The place among the block's scenes of the excerpt with that id. */
size_t scene_named(const block *self, const char *id);

/* Whether the block shows what the finding's evidence calls `name`. Not so a part of that table
 * that is about another subject. */
bool block_shows(const block *self, const mf_finding_view *finding, const char *name);

report_page read_page(mf_context *ctx, size_t top_n);
/* All of them, in at most `budget_bytes`. The element of block i has the id "b<i>". */
void put_blocks(mf_buffer *out, report_page *page, size_t budget_bytes);

block_writer write_table, write_chart, write_plot, write_timeline;

#endif
