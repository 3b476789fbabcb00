/* Giving tracks and ops their rank, device and step, once all is read. */
#ifndef MOEFLOW_MSPROF_PLACING_H
#define MOEFLOW_MSPROF_PLACING_H

#include "reading.h"

/* Fills the columns `rank` and `device` of tracks and of hccl_ops. Returns the rank for `sources`.
 */
int64_t assign_ranks(reading *self);
/* Fills hccl_ops.step. Call it after `publish_facts`. */
void assign_steps(reading *self);

#endif
