#include "scale/cluster.h"

#include "run/crossing.h"
#include "run/workers.h"
#include "scale/notes.h"
#include "scale/sharing.h"
#include <moeflow/sdk.h>
#include <unistd.h>

typedef struct leader {
    relay *link;
    roster agreed;
    mf_groups messages; /* so that what every process sees is said once */
} leader;

/* Sends the request to the processes from `first` up to `end`, and releases it. */
static mf_status send_request(const relay *link, request_kind kind, store *request, size_t first,
                              size_t end)
{
    const char *path = NULL;
    notes_add_number(link->ctx, request, "request", kind);
    mf_status status = relay_pack(link, request, &path);
    for (size_t process = first; process < end && status == MF_OK; process++)
        status = relay_send(link, process, path);
    unlink(path);
    store_release(request);
    return status;
}

static mf_status tell_all(const relay *link, request_kind kind, store *request)
{
    return send_request(link, kind, request, LEADER + 1, link->process_count);
}

/* The caller releases `reply`, whatever the status. */
static mf_status ask(const relay *link, size_t process, request_kind kind, store *request,
                     store *reply)
{
    MF_TRY(send_request(link, kind, request, process, process + 1));
    MF_TRY(relay_receive(link, process, reply));
    const mf_table *journal = store_find(reply, JOURNAL_TABLE);
    if (journal_count(journal, ENTRY_PROCESS_FAILED) == 0)
        return MF_OK;
    const journal_entry failure = journal_at(journal, 0);
    const mf_status status = call_fail_as(link->ctx, &failure);
    mf_fail(link->ctx, "process %zu of %zu failed", process, link->process_count);
    return status;
}

static bool is_news(leader *state, const journal_entry *entry)
{
    const size_t known_count = state->messages.count;
    return mf_groups_add(&state->messages, MF_KEY(mf_intern(state->link->ctx, entry->text))) ==
           known_count;
}

static void take_messages(run *self, leader *state, const store *reply)
{
    const mf_table *journal = store_find(reply, JOURNAL_TABLE);
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (is_news(state, &entry))
            journal_add(self->journal, &entry);
    }
}

static mf_status add_sightings(run *self, leader *state, size_t process, uint64_t pipeline_digest,
                               roster *sightings)
{
    mf_context *ctx = self->ctx;
    store reply = {0};
    mf_status status = ask(state->link, process, REQUEST_LIST, &(store){0}, &reply);
    if (status == MF_OK && notes_number(ctx, &reply, "pipeline") != pipeline_digest) {
        mf_hint(ctx, "give every process the same moeflow, plugins, profiles and flags");
        status = mf_bad_config(ctx, NULL, "process %zu runs another pipeline than process %d",
                               process, LEADER);
    }
    if (status == MF_OK) {
        take_messages(self, state, &reply);
        const roster seen = roster_take(ctx, &reply);
        for (size_t i = 0; i < seen.count; i++)
            *MF_PUSH(ctx, sightings) = seen.items[i];
        mf_free(ctx, seen.items);
    }
    store_release(&reply);
    return status;
}

static mf_status find_sources(run *self, void *user)
{
    leader *state = user;
    const uint64_t pipeline_digest = roster_pipeline_digest(self);
    roster sightings = {0};
    MF_TRY(cluster_find_own_sources(self, state->link, &sightings));
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        is_news(state, &entry);
    }
    for (size_t process = LEADER + 1; process < state->link->process_count; process++)
        MF_TRY(add_sightings(self, state, process, pipeline_digest, &sightings));
    MF_TRY(sharing_decide(self, &sightings, state->link->process_count, &state->agreed));
    mf_free(self->ctx, sightings.items);
    return cluster_adopt(self, state->link, &state->agreed);
}

static mf_status start_phase(run *self, leader *state, run_phase phase,
                             const source_numbers *wanted)
{
    store request = {0};
    if (phase == PHASE_SOURCE) {
        roster_store(self->ctx, &state->agreed, &request);
        return tell_all(state->link, REQUEST_READ, &request);
    }
    mf_status status = MF_OK;
    for (size_t i = 0; i < self->cross.count && status == MF_OK; i++)
        status = store_add_copy(self->ctx, &request, self->cross.tables[i]);
    for (size_t i = 0; i < wanted->count; i++)
        notes_add_number(self->ctx, &request, "source", wanted->items[i]);
    if (status == MF_OK)
        status = tell_all(state->link, REQUEST_REVISIT, &request);
    store_release(&request);
    return status;
}

static mf_status fetch_partial(run *self, const leader *state, source *from)
{
    store request = {0};
    store partial = {0};
    notes_add_number(self->ctx, &request, "source", from->info.index);
    mf_status status = ask(state->link, state->agreed.items[from->info.index].owner,
                           REQUEST_PARTIAL, &request, &partial);
    if (status == MF_OK)
        status = crossing_absorb(self, from, &partial);
    store_release(&partial);
    return status;
}

static mf_status supply(run *self, void *user, run_phase phase, const source_numbers *wanted)
{
    MF_TRY(start_phase(self, user, phase, wanted));
    MF_TRY(cluster_read_share(self, phase, wanted));
    for (size_t i = 0; i < wanted->count; i++) {
        source *from = &self->sources.items[wanted->items[i]];
        MF_TRY(from->is_elsewhere ? fetch_partial(self, user, from)
                                  : workers_absorb_partial(self, from));
    }
    return MF_OK;
}

static mf_status committed(run *self, void *user)
{
    leader *state = user;
    mf_status status = MF_OK;
    for (size_t process = LEADER + 1; process < state->link->process_count && status == MF_OK;
         process++) {
        store reply = {0};
        status = ask(state->link, process, REQUEST_COMMIT, &(store){0}, &reply);
        if (status == MF_OK)
            take_messages(self, state, &reply);
        store_release(&reply);
    }
    return status;
}

mf_status cluster_lead(run *self, relay *link)
{
    leader state = {.link = link, .messages = mf_groups_create(self->ctx, 1)};
    const mf_status status = run_whole(self, &(supplier){find_sources, supply, committed, &state});
    link->has_ended = tell_all(link, REQUEST_END, &(store){0}) == MF_OK;
    return status == MF_OK && !link->has_ended ? MF_FAILED : status;
}
