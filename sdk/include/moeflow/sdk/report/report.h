/* What a report shows, as data. Analyzers describe sections and charts; each emitter renders them
 * in its own format and knows no analyzer. A result table in no section gets a plain one. */
#ifndef MOEFLOW_SDK_REPORT_H
#define MOEFLOW_SDK_REPORT_H

#include <moeflow/sdk/general/findings.h>
#include <moeflow/sdk/general/intervals.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_sections_table;
extern const mf_table_decl mf_charts_table;
extern const mf_table_decl mf_colors_table;
extern const mf_table_decl mf_titles_table;
extern const mf_table_decl mf_quotes_table;
extern const mf_table_decl mf_plots_table;
extern const mf_table_decl mf_plot_items_table;
extern const mf_table_decl mf_excerpts_table;
extern const mf_table_decl mf_lanes_table;
extern const mf_table_decl mf_lane_spans_table;

/* For the `produces` of a component that reports. */
#define MF_REPORT_TABLES                                                                           \
    &mf_findings_table, &mf_sections_table, &mf_charts_table, &mf_colors_table, &mf_titles_table,  \
        &mf_quotes_table, &mf_plots_table, &mf_plot_items_table, &mf_excerpts_table,               \
        &mf_lanes_table, &mf_lane_spans_table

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
    const char *text;    /* how to read it, a paragraph per line; optional */
    const char *table;   /* a result or crossing table; optional */
    const char *columns; /* comma-separated; NULL for all */
    const char *sort;    /* keys as for `mf_table_order`; NULL keeps the table's order */
    int row_factor;      /* shows this many times `top_n` rows; 0 reads as 1 */
    bool in_prompt;      /* also goes into the LLM prompt */
    const char *where;   /* "column=value" shows only the rows whose cell reads so; optional */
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
    const char *text;   /* how to read it; optional */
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

/* An x-y chart of points, lines and marks, such as a roofline. It is an image of its own. The axes
 * are fitted to what it holds. */
typedef struct mf_plot {
    int order;
    const char *file; /* without extension; also names the plot in the calls below */
    const char *title;
    const char *text;            /* how to read it; optional */
    const char *table;           /* that holds its figures; optional */
    const char *x_name, *y_name; /* with their units: "Intensity (FLOP/B)" */
    const char *size_name;       /* what the area of a point stands for: "Time (us)"; optional */
    bool is_x_log, is_y_log;
} mf_plot;

/* The texts of points, lines and marks are shown as given: make them with `mf_tr`. */
typedef struct mf_plot_point {
    const char *series; /* gives the colour and the legend entry; optional */
    const char *label;  /* written beside the largest points, and shown on hovering; optional */
    double x, y;
    double size; /* from 0, in any unit */
} mf_plot_point;

enum mf_plot_line_flag {
    MF_LINE_DASHED = 1,
    MF_LINE_EXTENDS = 2 /* its first and last segments run on to the edges of the plot */
};

typedef struct mf_plot_line {
    const char *label; /* written along its last segment; tells the lines of a plot apart */
    const double *x, *y;
    size_t vertex_count;
    uint32_t flags;
} mf_plot_line;

void mf_report_plot(mf_context *ctx, const mf_plot *plot);
/* Emitters draw the 2,000 largest, and say what they cut. */
void mf_report_point(mf_context *ctx, const char *file, const mf_plot_point *point);
void mf_report_line(mf_context *ctx, const char *file, const mf_plot_line *line);
/* A labelled place, such as a ridge. With `y` NaN it is a vertical rule, with `x` NaN a level. */
void mf_report_mark(mf_context *ctx, const char *file, const char *label, double x, double y);

/* A stretch of the timeline, such as a culprit beside a typical peer: groups of lanes that hold
 * nested spans. Declare it in any stage. Add its lanes in the revisit stage, or in the source stage
 * of a few sources only, since they all cross. An excerpt without lanes is left out. */
typedef struct mf_excerpt {
    int order;
    const char *id; /* names it in `mf_lane`; a finding's evidence may name it as its table */
    const char *title;
    const char *text; /* how to read it, and what its time 0 is; optional */
} mf_excerpt;

/* Its texts are shown as given: make them with `mf_tr`. */
typedef struct mf_lane {
    const char *excerpt;
    const char *group;  /* "Rank 2 (culprit)" */
    int group_order;    /* lowest at the top; the lanes of a group keep their order */
    const char *name;   /* "Stream 7"; unique within the group */
    mf_interval window; /* spans are clipped to it */
    int64_t origin_ns;  /* shown as time 0, which lines up groups that have no common clock */
    /* When the critical path runs through this lane: a normal set, or NULL. */
    const mf_intervals *critical;
} mf_lane;

typedef struct mf_lane_span {
    int64_t start_ns, end_ns;
    mf_str name;
    mf_str series; /* gives the colour and the legend entry; null leaves the colour to the name */
} mf_lane_span;

/* A lane keeps its longest spans and counts the rest. The page shows up to 64 lanes an excerpt. */
#define MF_MAX_LANE_SPANS 2000

void mf_report_excerpt(mf_context *ctx, const mf_excerpt *excerpt);
/* The spans may come in any order; they nest by their times. */
void mf_report_lane(mf_context *ctx, const mf_lane *lane, const mf_lane_span *spans, size_t count);
/* A lane of one track of the `spans` table. `series_column`, such as "category", may be NULL. */
void mf_report_track(mf_context *ctx, const mf_lane *lane, const mf_table *spans, int64_t track,
                     const char *series_column);

MF_END_DECLS

#endif
