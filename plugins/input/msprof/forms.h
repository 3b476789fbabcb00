/* The forms in which a profile describes its tasks. One of them fills the timeline. */
#ifndef MOEFLOW_MSPROF_FORMS_H
#define MOEFLOW_MSPROF_FORMS_H

#include "reading.h"

/* A row of kernel_details, op_summary or task_time. */
typedef struct kernel_row {
    mf_interval time;
    int64_t device, stream, task, step;
    mf_str name, op_type, core_type;
} kernel_row;

typedef MF_VECTOR(kernel_row) kernel_rows;

mf_status read_kernel_csvs(reading *self, const mf_texts *paths, kernel_rows *rows);
/* A communication op, and not the kernel that runs one. */
bool is_op_row(const reading *self, const kernel_row *row);
/* The rows as spans; with `has_ops`, all but the communication ops. */
void add_kernel_spans(reading *self, const kernel_rows *rows, bool has_ops);

/* Each leaves the timeline sorted, if it makes one. */
mf_status read_timeline_form(reading *self, bool wants_spans, bool wants_tasks);
mf_status read_database_form(reading *owner, bool wants_spans, bool wants_tasks);
mf_status read_csv_form(reading *self);

bool has_hccl_database(const reading *self);
/* Fills `hccl` from the devices' databases. On failure `*problem` says why, and `hccl` is empty. */
bool read_hccl_databases(reading *self, const char **problem);
/* The ops and tasks of `hccl` as spans. */
void add_hccl_spans(reading *self);

#endif
