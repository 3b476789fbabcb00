#include "run/supervisor.h"

#include "host/blocks.h"
#include "host/progress.h"
#include "run/child.h"
#include "run/console.h"
#include "run/footprint.h"
#include <errno.h>
#include <fcntl.h>
#include <moeflow/sdk.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

/* The signals to wait for. One that is ignored, as under nohup, stays so. */
static sigset_t watched_signals(void)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < MF_COUNT_OF(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&watched, stop_signals[i]);
    }
    return watched;
}

typedef struct watch {
    sigset_t signals;
    size_t cap_bytes; /* 0: none */
    last_words *words;
    pid_t child;
    int wait_status;
    bool has_passed_cap;
} watch;

/* The child caps its workers. What it takes itself, for a lone source or the cross stage, only
 * another process can measure while it works. */
static int await_signal(watch *self)
{
    if (self->cap_bytes == 0)
        return sigwaitinfo(&self->signals, NULL);
    if (self->words->commit == COMMIT_PENDING &&
        footprint_bytes(self->child) + footprint_bytes(getpid()) > self->cap_bytes) {
        self->has_passed_cap = true;
        kill(self->child, SIGKILL);
    }
    return sigtimedwait(&self->signals, NULL, &(struct timespec){.tv_nsec = FOOTPRINT_INTERVAL_NS});
}

/* Returns the signal that stopped the run, or 0. The child ignores signals once it commits. */
static int await_child(watch *self)
{
    int stop_signal = 0;
    do {
        const int received = await_signal(self);
        if (received > 0 && received != SIGCHLD) {
            stop_signal = received;
            kill(self->child, received);
        }
    } while (waitpid(self->child, &self->wait_status, WNOHANG) != self->child);
    if (WIFSIGNALED(self->wait_status) && sigismember(&self->signals, WTERMSIG(self->wait_status)))
        return WTERMSIG(self->wait_status);
    return WIFEXITED(self->wait_status) ? 0 : stop_signal;
}

/* Workers hold the pipe open, so its end means that none can stage another file. */
static void await_workers(int pipe_ends[2])
{
    char byte = 0;
    close(pipe_ends[1]);
    while (read(pipe_ends[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    close(pipe_ends[0]);
}

static exit_code report_end(mf_context *ctx, const pipeline *resolved, const watch *self)
{
    if (!child_has_crashed(resolved, self->words, self->wait_status))
        return (exit_code)WEXITSTATUS(self->wait_status);
    if (self->has_passed_cap)
        footprint_fail(ctx, "the analysis", self->cap_bytes);
    else
        child_explain_death(ctx, resolved, self->words, self->wait_status);
    if (self->words->commit == COMMIT_DONE)
        mf_fail(ctx, "the result was written, but the run did not end well");
    console_print_error(ctx);
    return EXIT_FAILED;
}

exit_code supervise_run(mf_context *ctx, const pipeline *resolved, run_body *body, void *user)
{
    watch self = {.signals = watched_signals(),
                  .cap_bytes = resolved->resources.memory_bytes,
                  .words = last_words_create(1),
                  .child = -1};
    sigset_t usual;
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &self.signals, &usual);
    if (!params_is_set(&resolved->params, "quiet") && !resolved->resources.uses_mpi)
        progress_enable();
    staging *area = MF_NEW(ctx, staging, 1);
    int pipe_ends[2] = {-1, -1};
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        mf_fail(ctx, "cannot make a pipe: %s", mf_errno_text(ctx, errno));
    else if (staging_create(ctx, resolved->output_dir, area) == MF_OK &&
             child_start(ctx, self.words, &self.child) != MF_OK)
        staging_destroy(area);
    if (self.child < 0) {
        console_print_error(ctx);
        return EXIT_FAILED;
    }
    if (self.child == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        call_of(ctx)->staging = area;
        blocks_limit(footprint_limit_bytes(ctx, self.cap_bytes), area->scratch_dir);
        return run_prepared(ctx, resolved, body, user);
    }

    const int stop_signal = await_child(&self);
    await_workers(pipe_ends);
    staging_destroy(area);
    if (stop_signal == 0)
        return report_end(ctx, resolved, &self);
    mf_fail(ctx, "interrupted; no result was written");
    console_print_error(ctx);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    (void)raise(stop_signal); /* so that a calling script stops too */
    return EXIT_FAILED;
}
