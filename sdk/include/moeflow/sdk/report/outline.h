/* The sections of a report, resolved against the tables of the run. Link moeflow_sdk_render. */
#ifndef MOEFLOW_SDK_OUTLINE_H
#define MOEFLOW_SDK_OUTLINE_H

#include <moeflow/sdk/report/report.h>

MF_BEGIN_DECLS

/* Made by emitters for the reports that point to their files. Need them as optional. */
extern const mf_table_decl mf_csv_files_table;
extern const mf_table_decl mf_chart_files_table;
extern const mf_table_decl mf_llm_analysis_table;

typedef MF_VECTOR(const mf_column *) mf_column_list;

typedef struct mf_section_view {
    int order;
    const char *title;
    mf_texts paragraphs;
    const mf_table *table; /* NULL in a section of text alone */
    mf_column_list columns;
    const uint32_t *rows; /* in the order to show; NULL for all, in the table's own order */
    size_t row_count;
    const char *csv_file; /* that holds every row, or NULL */
    size_t row_factor;
    bool is_overview; /* comes before the charts */
    bool in_prompt;
    MF_VECTOR(mf_quote) quotes;
    const char *where;    /* as in mf_section; may be NULL */
    bool is_listed;       /* a brief report gives it only a line */
    bool has_plain_words; /* in its headings and cells, and not only ids */
} mf_section_view;

typedef struct mf_outline {
    const char *title;
    /* The overview, the declared sections by order, then one for each result table that is in no
     * section. Sections whose table is absent, and columns that are absent, are left out. */
    MF_VECTOR(mf_section_view) sections;
    bool is_brief;  /* see draft/story.h */
    mf_texts cited; /* in a brief report: the tables and pictures that findings rest on */
} mf_outline;

/* For a component that needs "*". */
mf_outline mf_read_outline(mf_context *ctx);
/* All rows and columns of a table, under its name and its help. */
mf_section_view mf_plain_section(mf_context *ctx, const mf_table *table);
/* How many rows to show; `top_n` 0 means all. */
size_t mf_section_row_count(const mf_section_view *section, size_t top_n);

/* The comma-separated columns that `table` has; for NULL, all that are not hidden. With
 * `tells_sources_apart`, the columns that the host added to tell sources apart come first. */
mf_column_list mf_pick_columns(mf_context *ctx, const mf_table *table, const char *names,
                               bool tells_sources_apart);

MF_END_DECLS

#endif
