/* The host's side of an `mf_context`. The host's own code runs in a call too, one with no
 * component, and so shares the SDK with plugins. */
#ifndef CORE_HOST_CALL_H
#define CORE_HOST_CALL_H

#include "host/journal.h"
#include "host/memory.h"
#include "host/staging.h"
#include "host/store.h"

/* Where a call looks for tables, in this order. */
typedef struct table_view {
    const store *setup; /* made by `prepare`; open to all */
    const store *stage;
    const store *earlier[2]; /* what a revisit sees of its source and of the cross stage */
} table_view;

typedef struct call {
    mf_context ctx;
    const mf_component *component;
    size_t step_index;
    const mf_node *options; /* a map */
    table_view view;
    staging *staging;
    bool may_create_any_table;
    /* Its interned text is for users. A component's always is; the host's own holds true paths. */
    bool writes_results;

    memory_scope memory;
    pthread_mutex_t message_lock;
    mf_texts causes; /* innermost first */
    const char *hint;
    const char *lasting_skip; /* why `prepare` found that the step applies to no input, or NULL */
    mf_table *journal;
    store drafts;
    MF_VECTOR(mf_file *) files;
} call;

/* Inherits the run-wide fields of `parent`, which may be NULL. */
MF_NONNULL_RESULT call *call_create(mf_context *parent);
void call_destroy(call *ended);
/* Early, so that the scratch memory of calls that run side by side does not add up. */
void call_release_memory(call *succeeded);

static inline call *call_of(mf_context *ctx)
{
    return (call *)ctx;
}

/* Adds an entry for the call's step and source. */
void call_record(call *self, journal_entry entry);
/* The table that the view holds under `name`, needed or not. */
const mf_table *call_see_table(const call *self, const char *name);
/* Closes the call's files, and turns a failure to write one into the call's status. */
mf_status call_close_files(call *self, mf_status status);
/* Copies the causes and the hint to the context that will report them. */
void call_pass_failure(const call *self, mf_context *to);
/* A failure as a journal entry, to cross to another process, and back. The first forgets it. */
journal_entry call_take_failure(mf_context *ctx, entry_kind kind, mf_status status);
mf_status call_fail_as(mf_context *ctx, const journal_entry *failure);
/* The causes, outermost first, joined by `separator`. */
const char *call_causes(mf_context *ctx, const char *separator);

#endif
