/* The pipe counters of Ascend's unified database. */
#ifndef SDK_LAUNCHES_ASCEND_COUNTERS_H
#define SDK_LAUNCHES_ASCEND_COUNTERS_H

#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/vendor/kernel_launches.h>

typedef struct task_counters task_counters;

/* Empty when the database has none. */
task_counters *mf_task_counters_read(mf_database *database);
/* Gives a launch, which has its texts and its blocks, the counters of its task. */
void mf_task_counters_apply(task_counters *counters, int64_t task_id, int64_t end_ns,
                            mf_launch *launch);
/* Sets the clock that those launches show, and releases the counters. */
void mf_task_counters_finish(task_counters *counters, mf_capture *capture);

#endif
