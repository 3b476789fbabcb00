#include "authoring/trial.h"

#include "authoring/empty_run.h"
#include "host/identity.h"
#include "host/string_pool.h"
#include "run/child.h"
#include "run/outcome.h"
#include "run/sources.h"
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EMPTY_TIME_LIMIT_S 10
#define SHUFFLED_JOB_COUNT 4
#define SHUFFLED_STRING_COUNT 1009
#define FRESH_MEMORY_BYTE 0x5a
#define QUOTED_BYTES 200

/* Shared by all the processes of a trial. */
typedef struct ledger {
    atomic_uint_least64_t digest; /* a sum, since sources end in any order */
    bool took_stdout;
    char causes[2048], hint[512];
    trial_result result;
} ledger;

/* The callback that stands in for the plugin's has no other way to these. */
static struct {
    ledger *ledger;
    const pipeline *original;
} trial;

static bool is_on_trial(size_t step_index)
{
    const registry *plugins = &trial.original->plugins;
    for (size_t i = 0; i < plugins->named_count; i++) {
        if (trial.original->steps.items[step_index].component ==
            &plugins->components.items[i].component)
            return true;
    }
    return false;
}

static uint64_t digest_file(const char *path, uint64_t digest)
{
    FILE *file = fopen(path, "rbe");
    char block[BUFSIZ];
    for (size_t size_bytes = 0; file && (size_bytes = fread(block, 1, sizeof block, file)) > 0;)
        digest = mf_hash_bytes(block, size_bytes, digest);
    if (file)
        (void)fclose(file);
    return digest;
}

static mf_status run_and_digest(mf_context *ctx)
{
    call *self = call_of(ctx);
    const mf_component *component = trial.original->steps.items[self->step_index].component;
    const mf_status status = call_close_files(self, component->run(ctx));
    mf_buffer encoded = mf_buffer_create(ctx);
    mf_put_tables(&encoded, (const mf_table *const *)self->drafts.tables, self->drafts.count);
    uint64_t digest = mf_hash_bytes(encoded.data, encoded.size_bytes, self->step_index);
    mf_buffer_close(&encoded);
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        digest = digest_text(entry.text, digest_number((uint64_t)entry.value, digest));
        if (entry.kind == ENTRY_FILE && entry.detail)
            digest = digest_file(entry.detail, digest);
    }
    trial.ledger->digest += digest;
    return status;
}

static const char *why_unrun(const run *self, size_t step_index)
{
    const step *tried = &self->pipeline->steps.items[step_index];
    const char *reason = tried->component->kind == MF_INPUT ? "it does not claim the sample"
                                                            : "nothing asked for a revisit";
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.step == (int64_t)step_index && entry.kind == ENTRY_RAN)
            return NULL;
        if (entry.step == (int64_t)step_index && entry.kind == ENTRY_SKIPPED)
            reason = entry.text;
    }
    return reason;
}

static mf_status try_sample(run *self)
{
    MF_TRY(run_stages(self, &local_supplier));
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_SOURCE_FAILED)
            return call_fail_as(self->ctx, &entry);
    }
    mf_buffer unrun = mf_buffer_create(self->ctx);
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const char *reason = is_on_trial(i) ? why_unrun(self, i) : NULL;
        if (reason)
            mf_putf(&unrun, "%s%s did not run: %s", unrun.size_bytes > 0 ? "; " : "",
                    step_title(self->ctx, &self->pipeline->steps.items[i]), reason);
    }
    (void)snprintf(trial.ledger->result.unrun, sizeof trial.ledger->result.unrun, "%s",
                   mf_buffer_text(&unrun));
    trial.ledger->took_stdout = outcome_has_file(self, MF_FILE_STDOUT);
    return MF_OK;
}

static mf_status try_empty(run *self)
{
    alarm(EMPTY_TIME_LIMIT_S);
    /* The sample shows whether it prints. */
    trial.ledger->took_stdout = true;
    return empty_run(self, is_on_trial);
}

static void shuffle(pipeline *tried)
{
    tried->resources.job_count = SHUFFLED_JOB_COUNT;
    mallopt(M_PERTURB, FRESH_MEMORY_BYTE);
    for (int i = 0; i < SHUFFLED_STRING_COUNT; i++) {
        char text[32];
        (void)snprintf(text, sizeof text, "shuffled %d", i);
        string_intern(text);
    }
}

static pipeline with_digests(mf_context *ctx)
{
    pipeline tried = *trial.original;
    tried.resources.job_count = 1;
    tried.steps.items = MF_NEW(ctx, step, tried.steps.count);
    for (size_t i = 0; i < tried.steps.count; i++) {
        tried.steps.items[i] = trial.original->steps.items[i];
        if (!is_on_trial(i))
            continue;
        mf_component *watched = MF_NEW(ctx, mf_component, 1);
        *watched = *tried.steps.items[i].component;
        watched->run = run_and_digest;
        tried.steps.items[i].component = watched;
    }
    return tried;
}

/* Leaves a failure to the parent, so that whatever is printed here is the plugin's. */
__attribute__((noreturn)) static void run_child(mf_context *ctx, trial_kind kind, int printed)
{
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    pipeline tried = with_digests(ctx);
    if (kind == TRIAL_SHUFFLED)
        shuffle(&tried);
    run self;
    mf_status status = run_begin(ctx, &tried, &self);
    if (status == MF_OK)
        status = kind == TRIAL_EMPTY ? try_empty(&self) : try_sample(&self);
    run_end(&self);
    const journal_entry failure = call_take_failure(ctx, ENTRY_PROCESS_FAILED, status);
    (void)snprintf(trial.ledger->causes, sizeof trial.ledger->causes, "%s", failure.text);
    (void)snprintf(trial.ledger->hint, sizeof trial.ledger->hint, "%s",
                   failure.detail ? failure.detail : "");
    (void)fflush(NULL);
    _exit(status != MF_OK);
}

static mf_status judge_child(mf_context *ctx, const last_words *words, int wait_status, int printed)
{
    char quoted[QUOTED_BYTES] = "";
    const bool has_printed = pread(printed, quoted, sizeof quoted - 1, 0) > 0;
    if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGALRM)
        return mf_fail(ctx, "it did not end within %d s", EMPTY_TIME_LIMIT_S);
    if (child_has_crashed(trial.original, words, wait_status)) {
        if (has_printed)
            mf_fail(ctx, "it printed: %s", quoted);
        if (!words->hint[0])
            mf_hint(ctx,
                    "build the plugin with -g -fsanitize=undefined, or check it under valgrind");
        child_explain_death(ctx, trial.original, words, wait_status);
        return MF_FAILED;
    }
    const ledger *told = trial.ledger;
    if (wait_status != 0)
        return call_fail_as(ctx, &(journal_entry){.text = told->causes,
                                                  .detail = told->hint[0] ? told->hint : NULL});
    if (!has_printed || told->took_stdout)
        return MF_OK;
    mf_hint(ctx, "use mf_warn or mf_note; an emitter may open standard output as its file");
    return mf_fail(ctx, "a plugin never prints, but it printed: %s", quoted);
}

static mf_status await_trial(mf_context *ctx, trial_kind kind, staging *area)
{
    const char *printed_path = staging_scratch_path(ctx, area);
    const int printed = open(printed_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (printed < 0)
        return mf_fail(ctx, "cannot write %s: %s", printed_path, mf_errno_text(ctx, errno));
    last_words *words = last_words_create(1);
    pid_t child = 0;
    int wait_status = 0;
    mf_status status = child_start(ctx, words, &child);
    if (status == MF_OK && child == 0) {
        call_of(ctx)->staging = area;
        run_child(ctx, kind, printed);
    }
    if (status == MF_OK) {
        waitpid(child, &wait_status, 0);
        status = judge_child(ctx, words, wait_status, printed);
        trial.ledger->result.digest = digest_file(printed_path, trial.ledger->digest);
    }
    last_words_destroy(words, 1);
    close(printed);
    return status;
}

mf_status trial_run(mf_context *ctx, const pipeline *resolved, trial_kind kind,
                    trial_result *result)
{
    staging area;
    MF_TRY(staging_create(ctx, "", &area));
    area.output_dir = area.scratch_dir;
    trial.original = resolved;
    trial.ledger = shared_memory_create(sizeof(ledger));
    const mf_status status = await_trial(ctx, kind, &area);
    *result = trial.ledger->result;
    munmap(trial.ledger, sizeof(ledger));
    staging_destroy(&area);
    return status;
}
