#include "host/call.h"

#include "host/host_functions.h"
#include "host/panic.h"
#include <stdlib.h>

call *call_create(mf_context *parent)
{
    call *self = allocate_zeroed(1, sizeof *self);
    self->ctx = (mf_context){.struct_size = sizeof(mf_context),
                             .host = &host_functions,
                             .thread_count = 1,
                             .language = "en",
                             .data_dir = "",
                             .output_dir = ""};
    if (parent) {
        self->ctx = *parent;
        self->ctx.state = NULL;
        self->staging = call_of(parent)->staging;
        self->view.setup = call_of(parent)->view.setup;
    }
    self->view.stage = &self->drafts;
    self->may_create_any_table = true;
    memory_init(&self->memory);
    pthread_mutex_init(&self->message_lock, NULL);
    self->journal = journal_create();
    return self;
}

void call_destroy(call *ended)
{
    if (!ended)
        return;
    call_close_files(ended, MF_FAILED);
    store_release(&ended->drafts);
    table_destroy(ended->journal);
    pthread_mutex_destroy(&ended->message_lock);
    memory_release_all(&ended->memory);
    free(ended);
}

void call_release_memory(call *succeeded)
{
    memory_release_all(&succeeded->memory);
    memory_init(&succeeded->memory);
    succeeded->causes = (mf_texts){0};
    succeeded->hint = NULL;
    succeeded->files.items = NULL;
    succeeded->files.capacity = 0;
}

void call_record(call *self, journal_entry entry)
{
    entry.step = self->component ? (int64_t)self->step_index : -1;
    entry.source = self->ctx.source ? (int64_t)self->ctx.source->index : NO_SOURCE;
    pthread_mutex_lock(&self->message_lock);
    journal_add(self->journal, &entry);
    pthread_mutex_unlock(&self->message_lock);
}

const mf_table *call_see_table(const call *self, const char *name)
{
    const store *const stores[] = {self->view.setup, self->view.stage, self->view.earlier[0],
                                   self->view.earlier[1]};
    const mf_table *table = NULL;
    for (size_t i = 0; i < MF_COUNT_OF(stores) && !table; i++)
        table = store_find(stores[i], name);
    return table;
}

mf_status call_close_files(call *self, mf_status status)
{
    for (size_t i = 0; i < self->files.count; i++) {
        const bool is_kept = status == MF_OK || status == MF_GATE_FAILED;
        if (staged_file_close(&self->ctx, self->files.items[i], is_kept) != MF_OK)
            status = MF_FAILED;
    }
    self->files.count = 0;
    return status;
}

void call_pass_failure(const call *self, mf_context *to)
{
    for (size_t i = 0; i < self->causes.count; i++)
        mf_fail(to, "%s", self->causes.items[i]);
    if (self->hint)
        mf_hint(to, "%s", self->hint);
}

journal_entry call_take_failure(mf_context *ctx, entry_kind kind, mf_status status)
{
    const journal_entry failure = {.kind = kind,
                                   .step = -1,
                                   .source = NO_SOURCE,
                                   .value = status,
                                   .text = call_causes(ctx, "\n"),
                                   .detail = call_of(ctx)->hint};
    mf_recover(ctx);
    return failure;
}

mf_status call_fail_as(mf_context *ctx, const journal_entry *failure)
{
    const mf_texts causes = mf_split(ctx, failure->text, '\n');
    for (size_t i = causes.count; i-- > 0;)
        mf_fail(ctx, "%s", causes.items[i]);
    if (failure->detail)
        mf_hint(ctx, "%s", failure->detail);
    return failure->value == MF_BAD_CONFIG ? MF_BAD_CONFIG : MF_FAILED;
}

const char *call_causes(mf_context *ctx, const char *separator)
{
    const mf_texts *causes = &call_of(ctx)->causes;
    mf_buffer joined = mf_buffer_create(ctx);
    for (size_t i = causes->count; i-- > 0;) {
        mf_put_printable(&joined, causes->items[i]);
        mf_put(&joined, i > 0 ? separator : "");
    }
    return mf_buffer_text(&joined);
}
