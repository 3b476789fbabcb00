#include "scale/cluster.h"

#include "run/discover.h"
#include "run/workers.h"
#include <moeflow/sdk.h>

mf_status cluster_find_own_sources(run *self, const relay *link, roster *seen)
{
    MF_TRY(discover_sources(self, link->process_count > 1 ? ABSENCE_IS_ALLOWED : ABSENCE_FAILS));
    *seen = roster_of_run(self);
    for (size_t i = 0; i < seen->count; i++) {
        seen->items[i].owner = link->own_process;
        stamp_take(self->ctx, seen->items[i].path, &seen->items[i].stamp);
    }
    return MF_OK;
}

mf_status cluster_adopt(run *self, const relay *link, const roster *agreed)
{
    MF_TRY(roster_adopt(self, agreed));
    for (size_t i = 0; i < agreed->count; i++)
        self->sources.items[i].is_elsewhere = agreed->items[i].owner != link->own_process;
    return MF_OK;
}

mf_status cluster_read_share(run *self, run_phase phase, const source_numbers *wanted)
{
    source_numbers share = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        if (!self->sources.items[wanted->items[i]].is_elsewhere)
            *MF_PUSH(self->ctx, &share) = wanted->items[i];
    }
    return workers_run(self, phase, &share, NULL);
}

mf_status cluster_run(run *self, void *unused)
{
    (void)unused;
    relay link;
    MF_TRY(relay_start(self->ctx, &link));
    const mf_status status =
        link.own_process == LEADER ? cluster_lead(self, &link) : cluster_follow(self, &link);
    /* After a failure of the link itself the others may never end, so this process does not wait
     * for them. Its exit code makes the launcher stop the job. */
    if (link.has_ended)
        relay_stop(&link);
    return status;
}
