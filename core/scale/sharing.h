/* Deciding which process reads which source. */
#ifndef CORE_SCALE_SHARING_H
#define CORE_SCALE_SHARING_H

#include "scale/roster.h"

/* `sightings` holds what each process sees, by process. Gives each distinct source once, in the
 * order of a run on one machine, to the least loaded of the processes that see it. Fails when no
 * process finds anything at one of the pipeline's paths. */
mf_status sharing_decide(const run *self, const roster *sightings, size_t process_count,
                         roster *agreed);

#endif
