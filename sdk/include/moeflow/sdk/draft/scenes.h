/* More for the timeline excerpts of report.h: several views in one picture, arrows, and links to a
 * place on them from findings and from the rows of tables. */
#ifndef MOEFLOW_SDK_DRAFT_SCENES_H
#define MOEFLOW_SDK_DRAFT_SCENES_H

#include <moeflow/sdk/report/report.h>

MF_BEGIN_DECLS

extern const mf_table_decl mf_scenes_table, mf_anchors_table, mf_arrows_table, mf_timed_rows_table;

/* For `produces`, beside MF_REPORT_TABLES. */
#define MF_SCENE_TABLES &mf_scenes_table, &mf_anchors_table, &mf_arrows_table, &mf_timed_rows_table

/* Scenes whose excerpts have one title are one picture, in which the reader switches between them.
 * Both intervals count from the origin of the lanes, and may be empty. */
typedef struct mf_scene {
    const char *excerpt;
    const char *caption; /* shown as given */
    mf_interval view;    /* shown first */
    mf_interval focus;   /* marked */
} mf_scene;

/* The rows of `table` have a place in time, in the clock of their source. */
typedef struct mf_timed_rows {
    const char *table;
    const char *worker; /* the column whose cell an anchor must have */
    const char *start;
    const char *length, *end; /* one of them is NULL; all three hold nanoseconds */
} mf_timed_rows;

typedef struct mf_arrow {
    const char *from_lane, *to_lane; /* of one group */
    int64_t from_ns, to_ns;
    bool is_wait; /* else a launch */
} mf_arrow;

void mf_report_scene(mf_context *ctx, const mf_scene *scene);
void mf_report_timed_rows(mf_context *ctx, const mf_timed_rows *rows);
/* Says that the lane's group shows its window of one worker of the call's source. A finding whose
 * subject has that `key`, such as "rank", and that value leads there. */
void mf_report_anchor(mf_context *ctx, const mf_lane *lane, const char *key, int64_t worker);
/* Within the group of `lane`. */
void mf_report_arrow(mf_context *ctx, const mf_lane *lane, const mf_arrow *arrow);
/* As `mf_report_lane`, for a caller that has chosen the spans itself, and left `cut_count` out. */
void mf_report_chosen_spans(mf_context *ctx, const mf_lane *lane, const mf_lane_span *spans,
                            size_t count, size_t cut_count);

MF_END_DECLS

#endif
