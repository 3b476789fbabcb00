/* Reducing the partials of an earlier version. Their tables are written as they are. An analyzer
 * runs on them only where they hold what it reads today; the others are named. */
#ifndef CORE_SCALE_SALVAGE_H
#define CORE_SCALE_SALVAGE_H

#include "scale/shard_folder.h"

/* Makes the plan's sources the run's. Which input read each shows later, in its partial. */
void salvage_adopt_sources(run *self, const shard_plan *plan);
/* Replaces what the partial says of the steps, whose numbers were those of another pipeline. */
void salvage_renumber(run *self, source *from, store *partial, const char *version);
/* When all partials have crossed: withholds the analyzers that they do not fit, and reports it. */
mf_status salvage_withhold(run *self, const shard_plan *plan);

#endif
