#include "run/workers.h"

#include "run/child.h"
#include "run/console.h"
#include "run/crossing.h"
#include "run/partial.h"
#include "run/sources.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct job {
    source *source;
    bool is_done;
    store partial; /* filled here only when the worker left none */
} job;

typedef struct worker {
    pid_t pid; /* 0 while the slot is free */
    job *job;
} worker;

typedef struct pool {
    run *run;
    run_phase phase;
    size_t slot_count;
    worker *slots;
    last_words *words; /* one per slot */
} pool;

static const char *partial_path(const pool *self, const job *of_job)
{
    mf_context *ctx = self->run->ctx;
    return mf_format(ctx, "%s/partial-%zu", call_of(ctx)->staging->scratch_dir,
                     of_job->source->info.index);
}

__attribute__((noreturn)) static void work(const pool *self, const job *own_job)
{
    mf_context *ctx = self->run->ctx;
    store partial = {0};
    ctx->thread_count = MF_MAX(self->run->job_count / self->slot_count, 1);
    source_to_partial(self->run, own_job->source, self->phase, &partial);
    if (partial_save(ctx, &partial, partial_path(self, own_job)) != MF_OK)
        panic(call_causes(ctx, ": "));
    _exit(EXIT_SUCCESS);
}

static mf_status start_worker(pool *self, job *next)
{
    size_t slot = 0;
    while (self->slots[slot].pid != 0)
        slot++;
    pid_t pid = 0;
    MF_TRY(child_start(self->run->ctx, &self->words[slot], &pid));
    if (pid == 0)
        work(self, next);
    self->slots[slot] = (worker){pid, next};
    return MF_OK;
}

static mf_status await_worker(pool *self)
{
    mf_context *ctx = self->run->ctx;
    for (;;) {
        int wait_status = 0;
        const pid_t pid = wait(&wait_status);
        if (pid < 0 && errno != EINTR)
            return mf_fail(ctx, "cannot wait for a worker: %s", mf_errno_text(ctx, errno));
        for (size_t slot = 0; slot < self->slot_count; slot++) {
            if (self->slots[slot].pid != pid)
                continue;
            job *ended = self->slots[slot].job;
            self->slots[slot].pid = 0;
            ended->is_done = true;
            if (wait_status != 0) {
                child_explain_death(ctx, self->run->pipeline, &self->words[slot], wait_status);
                source_failure_to_partial(ctx, ended->source, self->phase, MF_FAILED,
                                          &ended->partial);
            }
            return MF_OK;
        }
    }
}

static mf_status absorb(const pool *self, job *done)
{
    const char *path = partial_path(self, done);
    if (done->partial.count == 0)
        MF_TRY(partial_load(self->run->ctx, path, &done->partial));
    unlink(path);
    return crossing_absorb(self->run, done->source, &done->partial);
}

static mf_status run_jobs(pool *self, job *jobs, size_t count)
{
    size_t started_count = 0;
    size_t absorbed_count = 0;
    for (size_t ended_count = 0; absorbed_count < count; ended_count++) {
        while (started_count < MF_MIN(count, ended_count + self->slot_count))
            MF_TRY(start_worker(self, &jobs[started_count++]));
        console_show_progress(self->run->pipeline, "reading", ended_count, count);
        /* Absorbing while the workers run keeps them busy. */
        while (absorbed_count < count && jobs[absorbed_count].is_done)
            MF_TRY(absorb(self, &jobs[absorbed_count++]));
        if (ended_count < count)
            MF_TRY(await_worker(self));
    }
    return MF_OK;
}

mf_status workers_run(run *self, run_phase phase, const uint32_t *source_indices, size_t count)
{
    if (count == 0)
        return MF_OK;
    const size_t slot_count = MF_MIN(self->job_count, count);
    pool workers = {self, phase, slot_count, MF_NEW(self->ctx, worker, slot_count),
                    last_words_create(slot_count)};
    job *jobs = MF_NEW(self->ctx, job, count);
    for (size_t i = 0; i < count; i++)
        jobs[i].source = &self->sources.items[source_indices[i]];
    const mf_status status = run_jobs(&workers, jobs, count);
    for (size_t i = 0; i < count; i++)
        store_release(&jobs[i].partial);
    last_words_destroy(workers.words, slot_count);
    return status;
}
