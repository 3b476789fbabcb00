#include "scale/cluster.h"

#include "run/commit.h"
#include "run/schedule.h"
#include "run/workers.h"
#include "scale/notes.h"
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct follower {
    run *run;
    relay *link;
    uint64_t pipeline_digest;
    roster seen;
    size_t reported_entries; /* of the journal */
    journal_entry failure;   /* once set, it is the reply to everything */
} follower;

static void report_messages(follower *self, store *reply)
{
    mf_table *news = journal_create();
    store_add(reply, news);
    for (; self->reported_entries < self->run->journal->row_count; self->reported_entries++) {
        const journal_entry entry = journal_at(self->run->journal, self->reported_entries);
        if (entry.kind == ENTRY_WARNING || entry.kind == ENTRY_NOTE)
            journal_add(news, &entry);
    }
}

static mf_status read_sources(follower *self, store *request)
{
    mf_context *ctx = self->run->ctx;
    const roster agreed = roster_take(ctx, request);
    MF_TRY(cluster_adopt(self->run, self->link, &agreed));
    return cluster_read_share(self->run, PHASE_SOURCE,
                              &(source_numbers){mf_row_numbers(ctx, agreed.count), agreed.count});
}

static mf_status revisit_sources(follower *self, store *request)
{
    mf_context *ctx = self->run->ctx;
    const mf_texts numbers = notes_all(ctx, request, "source");
    source_numbers wanted = {0};
    for (size_t i = 0; i < numbers.count; i++)
        *MF_PUSH(ctx, &wanted) = (uint32_t)strtoul(numbers.items[i], NULL, 10);
    notes_remove(request);
    table_destroy(store_take(request, JOURNAL_TABLE));
    self->run->cross = *request;
    *request = (store){0};
    return cluster_read_share(self->run, PHASE_REVISIT, &wanted);
}

static mf_status hand_over_partial(follower *self, const store *request, store *reply)
{
    const size_t index = notes_number(self->run->ctx, request, "source");
    MF_TRY(workers_take_partial(self->run, &self->run->sources.items[index], reply));
    /* These say which `committed` callbacks are this process's to make. */
    journal_add_kind(self->run->journal, store_find(reply, JOURNAL_TABLE), ENTRY_RAN);
    return MF_OK;
}

static mf_status serve(follower *self, request_kind kind, store *request, store *reply)
{
    switch (kind) {
    case REQUEST_LIST:
        notes_add_number(self->run->ctx, reply, "pipeline", self->pipeline_digest);
        roster_store(self->run->ctx, &self->seen, reply);
        report_messages(self, reply);
        return MF_OK;
    case REQUEST_READ:
        return read_sources(self, request);
    case REQUEST_REVISIT:
        return revisit_sources(self, request);
    case REQUEST_PARTIAL:
        return hand_over_partial(self, request, reply);
    default:
        MF_TRY(commit_files(self->run, false));
        MF_TRY(schedule_committed(self->run));
        report_messages(self, reply);
        return MF_OK;
    }
}

static void remember_failure(follower *self, mf_status status)
{
    if (status != MF_OK)
        self->failure = call_take_failure(self->run->ctx, ENTRY_PROCESS_FAILED, status);
}

static mf_status send_reply(follower *self, store *reply)
{
    const char *path = NULL;
    if (!self->failure.kind)
        remember_failure(self, relay_pack(self->link, reply, &path));
    if (self->failure.kind) {
        if (path)
            unlink(path);
        store_release(reply);
        store_add(reply, journal_create());
        journal_add(reply->tables[0], &self->failure);
        MF_TRY(relay_pack(self->link, reply, &path));
    }
    const mf_status status = relay_send(self->link, LEADER, path);
    unlink(path);
    return status;
}

static mf_status answer_request(follower *self, request_kind *kind)
{
    store request = {0};
    store reply = {0};
    mf_status status = relay_receive(self->link, LEADER, &request);
    *kind = (request_kind)notes_number(self->run->ctx, &request, "request");
    if (status == MF_OK && *kind != REQUEST_END) {
        if (!self->failure.kind)
            remember_failure(self, serve(self, *kind, &request, &reply));
        if (*kind != REQUEST_READ && *kind != REQUEST_REVISIT)
            status = send_reply(self, &reply);
    }
    store_release(&request);
    store_release(&reply);
    return status;
}

mf_status cluster_follow(run *self, relay *link)
{
    follower state = {.run = self,
                      .link = link,
                      .pipeline_digest = roster_pipeline_digest(self),
                      .reported_entries = self->journal->row_count};
    call_of(self->ctx)->staging->travel = TRAVEL_SHARED;
    remember_failure(&state, cluster_find_own_sources(self, link, &state.seen));
    mf_status status = MF_OK;
    for (request_kind kind = REQUEST_LIST; kind != REQUEST_END && status == MF_OK;)
        status = answer_request(&state, &kind);
    /* The leader has printed all that there is to say. */
    self->printed_entries = self->journal->row_count;
    link->has_ended = status == MF_OK;
    return status;
}
