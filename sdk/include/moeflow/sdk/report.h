/* What a report shows, as data. Analyzers describe sections and charts; each emitter renders them
 * in its own format and knows no analyzer. A result table in no section gets a plain one. */
#ifndef MOEFLOW_SDK_REPORT_H
#define MOEFLOW_SDK_REPORT_H

#include <moeflow/sdk/findings.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_sections_table;
extern const mf_table_decl mf_charts_table;
extern const mf_table_decl mf_colors_table;
extern const mf_table_decl mf_titles_table;
extern const mf_table_decl mf_quotes_table;

/* For the `produces` of a component that reports. */
#define MF_REPORT_TABLES                                                                           \
    &mf_findings_table, &mf_sections_table, &mf_charts_table, &mf_colors_table, &mf_titles_table,  \
        &mf_quotes_table

/* Sections and charts follow the findings, by ascending order. Add small offsets to these. */
enum mf_report_order {
    MF_ORDER_OVERVIEW = 100,
    MF_ORDER_EVIDENCE = 200, /* what the findings rest on */
    MF_ORDER_DETAIL = 500,
    MF_ORDER_APPENDIX = 900
};

/* Titles and texts are plain English; they are translated when added. Text with figures in it
 * comes from `mf_tr`. A section or chart that several sources describe alike is shown once. */
typedef struct mf_section {
    int order;
    const char *title;
    const char *text;    /* how to read it; optional */
    const char *table;   /* a result or crossing table; optional */
    const char *columns; /* comma-separated; NULL for all */
    const char *sort;    /* keys as for `mf_table_order`; NULL keeps the table's order */
    int row_factor;      /* shows this many times `top_n` rows; 0 reads as 1 */
    bool in_prompt;      /* also goes into the LLM prompt */
} mf_section;

typedef struct mf_chart {
    int order;
    const char *file; /* without extension; charts that share it are panels of one image */
    /* "bar":     one horizontal bar per row, coloured by `series`
     * "stacked": one bar per `label`, split by `series`
     * "pie":     one slice per `label`
     * "heatmap": a row per `label`, a column per `series`
     * Rows with equal `label` and `series` are added up, except in "bar". */
    const char *kind;
    const char *title;
    const char *table;
    const char *label;  /* columns, comma-separated; their cells are joined */
    const char *series; /* the same; optional in "bar" and unused in "pie" */
    const char *value;  /* a numeric column */
    const char *note;   /* a column shown beside each bar; optional */
    int max_labels;     /* the first so many; 0 leaves it to the emitter */
} mf_chart;

/* Lines of the user's source code, shown verbatim at the end of a section. */
typedef struct mf_quote {
    const char *section; /* its title, as given to `mf_report_section` */
    const char *caption; /* such as "op_kernel/gmm1.h:410"; optional */
    const char *text;    /* bytes that are not UTF-8 are replaced */
} mf_quote;

/* The heading of the whole report. The first in pipeline order wins. */
void mf_report_title(mf_context *ctx, const char *title);
void mf_report_quote(mf_context *ctx, const mf_quote *quote);
void mf_report_section(mf_context *ctx, const mf_section *section);
void mf_report_chart(mf_context *ctx, const mf_chart *chart);
/* The colour, as "#rrggbb", of a series or slice in every chart. Others come from a palette. */
void mf_report_color(mf_context *ctx, const char *series, const char *color);

MF_END_DECLS

#endif
