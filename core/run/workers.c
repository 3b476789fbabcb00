#include "run/workers.h"

#include "host/blocks.h"
#include "host/progress.h"
#include "run/child.h"
#include "run/crossing.h"
#include "run/footprint.h"
#include "run/partial.h"
#include "run/sources.h"
#include "run/unpack.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct worker {
    pid_t pid; /* 0 while the slot is free */
    source *source;
    bool is_stopped; /* by the pool, to stay below --memory */
    bool had_company;
} worker;

typedef struct pool {
    run *run;
    run_phase phase;
    const worker_listener *listener;
    source_numbers waiting; /* the next one last */
    worker *slots;
    last_words *words; /* one per slot */
    size_t slot_count, running_count, done_count;
    size_t allowed_count; /* falls each time the workers together pass --memory */
    size_t largest_bytes; /* the highest peak of a worker so far */
} pool;

static const char *partial_path(const run *self, const source *from)
{
    return mf_format(self->ctx, "%s/partial-%zu", call_of(self->ctx)->staging->scratch_dir,
                     from->info.index);
}

static mf_status save_partial(const run *self, const source *from, const store *partial)
{
    if (partial_save(self->ctx, partial, partial_path(self, from)) == MF_OK)
        return MF_OK;
    mf_hint(self->ctx, "set TMPDIR to a folder with free space");
    return MF_FAILED;
}

/* What --memory leaves for the workers, beside this process and its supervisor. */
static size_t budget_bytes(const pool *self)
{
    const size_t cap_bytes = self->run->pipeline->resources.memory_bytes;
    return cap_bytes - MF_MIN(cap_bytes, footprint_bytes(getpid()) + footprint_bytes(getppid()));
}

/* Under a cap, the first source runs alone and shows how many fit. */
static size_t wanted_worker_count(const pool *self)
{
    if (self->run->pipeline->resources.memory_bytes == 0)
        return self->slot_count;
    const size_t fitting_count = self->largest_bytes ? budget_bytes(self) / self->largest_bytes : 1;
    return MF_MAX(MF_MIN(fitting_count, self->allowed_count), 1);
}

__attribute__((noreturn)) static void work(const pool *self, const source *own, size_t peer_count)
{
    mf_context *ctx = self->run->ctx;
    store partial = {0};
    ctx->thread_count = MF_MAX(ctx->thread_count / peer_count, 1);
    source_to_partial(self->run, own, self->phase, &partial);
    if (save_partial(self->run, own, &partial) != MF_OK)
        panic(call_causes(ctx, ": "));
    blocks_end_process();
    _exit(EXIT_SUCCESS);
}

static mf_status start_workers(pool *self)
{
    const size_t wanted_count = wanted_worker_count(self);
    for (size_t slot = 0; self->running_count < wanted_count && self->waiting.count > 0; slot++) {
        if (self->slots[slot].pid != 0)
            continue;
        source *next = &self->run->sources.items[self->waiting.items[--self->waiting.count]];
        pid_t pid = 0;
        MF_TRY(child_start(self->run->ctx, &self->words[slot], &pid));
        if (pid == 0)
            work(self, next, wanted_count);
        self->slots[slot] = (worker){.pid = pid, .source = next};
        self->running_count++;
    }
    return MF_OK;
}

/* Stops the smallest worker, which has the least to do again, when all together are too large. */
static void enforce_cap(pool *self)
{
    worker *smallest = NULL;
    size_t smallest_bytes = SIZE_MAX;
    size_t total_bytes = 0;
    size_t working_count = 0;
    for (size_t slot = 0; slot < self->slot_count; slot++) {
        worker *measured = &self->slots[slot];
        if (measured->pid == 0 || measured->is_stopped)
            continue;
        const size_t size_bytes = footprint_bytes(measured->pid);
        total_bytes += size_bytes;
        working_count++;
        if (size_bytes < smallest_bytes) {
            smallest = measured;
            smallest_bytes = size_bytes;
        }
    }
    if (!smallest || total_bytes <= budget_bytes(self))
        return;
    kill(smallest->pid, SIGKILL);
    smallest->is_stopped = true;
    smallest->had_company = working_count > 1;
    if (smallest->had_company)
        self->allowed_count = working_count - 1;
}

static mf_status leave_failure(pool *self, const worker *ended, int wait_status)
{
    mf_context *ctx = self->run->ctx;
    if (ended->is_stopped)
        footprint_fail(ctx, "reading it", self->run->pipeline->resources.memory_bytes);
    else
        child_explain_death(ctx, self->run->pipeline, &self->words[ended - self->slots],
                            wait_status);
    store partial = {0};
    source_failure_to_partial(ctx, ended->source, self->phase, MF_FAILED, &partial);
    const mf_status status = save_partial(self->run, ended->source, &partial);
    store_release(&partial);
    return status;
}

static mf_status end_worker(pool *self, worker *ended, int wait_status)
{
    ended->pid = 0;
    self->running_count--;
    const bool has_crashed =
        wait_status != 0 ||
        child_has_crashed(self->run->pipeline, &self->words[ended - self->slots], wait_status);
    if (has_crashed && ended->had_company) {
        *MF_PUSH(self->run->ctx, &self->waiting) = (uint32_t)ended->source->info.index;
        return MF_OK;
    }
    self->done_count++;
    if (has_crashed)
        MF_TRY(leave_failure(self, ended, wait_status));
    return self->listener ? self->listener->is_done(self->run, ended->source, self->listener->user)
                          : MF_OK;
}

static mf_status await_worker(pool *self)
{
    const bool is_capped = self->run->pipeline->resources.memory_bytes > 0;
    for (;;) {
        int wait_status = 0;
        struct rusage usage = {0};
        const pid_t pid = wait4(-1, &wait_status, is_capped ? WNOHANG : 0, &usage);
        if (pid < 0 && errno != EINTR)
            return mf_fail(self->run->ctx, "cannot wait for a worker: %s",
                           mf_errno_text(self->run->ctx, errno));
        for (size_t slot = 0; slot < self->slot_count && pid > 0; slot++) {
            if (self->slots[slot].pid != pid)
                continue;
            if (wait_status == 0)
                self->largest_bytes = MF_MAX(self->largest_bytes, (size_t)usage.ru_maxrss * 1024);
            return end_worker(self, &self->slots[slot], wait_status);
        }
        if (pid == 0) {
            enforce_cap(self);
            nanosleep(&(struct timespec){.tv_nsec = FOOTPRINT_INTERVAL_NS}, NULL);
        }
    }
}

static mf_status run_pool(pool *self)
{
    const size_t source_count = self->waiting.count;
    while (self->done_count < source_count) {
        MF_TRY(start_workers(self));
        progress_show(self->phase == PHASE_SOURCE ? "reading" : "revisiting", self->done_count,
                      source_count);
        MF_TRY(await_worker(self));
    }
    return MF_OK;
}

mf_status workers_run(run *self, run_phase phase, const source_numbers *wanted,
                      const worker_listener *listener)
{
    if (wanted->count == 0)
        return MF_OK;
    const size_t slot_count = MF_MIN(self->pipeline->resources.job_count, wanted->count);
    pool workers = {.run = self,
                    .phase = phase,
                    .listener = listener,
                    .slots = MF_NEW(self->ctx, worker, slot_count),
                    .words = last_words_create(slot_count),
                    .slot_count = slot_count,
                    .allowed_count = slot_count};
    for (size_t i = wanted->count; i-- > 0;) {
        unpack_source(self, &self->sources.items[wanted->items[i]]);
        *MF_PUSH(self->ctx, &workers.waiting) = wanted->items[i];
    }
    const mf_status status = run_pool(&workers);
    last_words_destroy(workers.words, slot_count);
    return status;
}

mf_status workers_take_partial(run *self, const source *from, store *partial)
{
    const char *path = partial_path(self, from);
    const mf_status status = partial_load(self->ctx, path, partial);
    unlink(path);
    return status;
}

mf_status workers_absorb_partial(run *self, source *from)
{
    store partial = {0};
    mf_status status = workers_take_partial(self, from, &partial);
    if (status == MF_OK)
        status = crossing_absorb(self, from, &partial);
    store_release(&partial);
    return status;
}
