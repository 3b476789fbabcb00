#include "session.h"

#include "host/installation.h"
#include "run/crossing.h"
#include "run/sources.h"
#include "run/unpack.h"
#include <moeflow/sdk.h>
#include <string.h>

bool session_open(session *self, const char *folder, const char *pipeline_text,
                  const mf_texts *arguments)
{
    *self = (session){.own_call = call_create(NULL)};
    mf_context *ctx = &self->own_call->ctx;
    ctx->data_dir = installed_data_dir(ctx);
    self->pipeline = (pipeline){.command = "run",
                                .path = mf_path_join(ctx, folder, "pipeline.yaml"),
                                .text = {pipeline_text, strlen(pipeline_text)},
                                .arguments = *arguments};
    /* Made-up text must not choose libraries to load. */
    if (pipeline_open(ctx, &self->pipeline) != MF_OK ||
        mf_node_get(self->pipeline.document, "plugin_path") ||
        pipeline_resolve(ctx, &self->pipeline) != MF_OK)
        return false;
    self->has_begun = true;
    return run_begin(ctx, &self->pipeline, &self->prepared) == MF_OK;
}

/* Even several sources are read in this process: a worker's fault or coverage would go unseen. */
static mf_status supply_here(run *self, void *state, run_phase phase, const source_numbers *wanted)
{
    if (self->sources.count == 1)
        return local_supplier.supply(self, state, phase, wanted);
    for (size_t i = 0; i < wanted->count; i++) {
        source *next = &self->sources.items[wanted->items[i]];
        store partial = {0};
        unpack_source(self, next);
        source_to_partial(self, next, phase, &partial);
        MF_TRY(crossing_absorb(self, next, &partial));
    }
    return MF_OK;
}

bool session_run(session *self)
{
    call *own_call = call_create(&self->own_call->ctx);
    run one = self->prepared;
    one.ctx = &own_call->ctx;
    one.journal = own_call->journal;
    staging area;
    if (staging_create(one.ctx, self->pipeline.output_dir, &area) != MF_OK)
        mf_panic(one.ctx, "%s", call_causes(one.ctx, ": "));
    own_call->staging = &area;
    const supplier here = {.find_sources = local_supplier.find_sources, .supply = supply_here};
    const bool is_done = run_stages(&one, &here) == MF_OK;
    store_release(&one.lone_source);
    store_release(&one.cross);
    staging_destroy(&area);
    call_destroy(own_call);
    return is_done;
}

void session_close(session *self)
{
    if (self->has_begun)
        run_end(&self->prepared);
    call_destroy(self->own_call);
    *self = (session){0};
}
