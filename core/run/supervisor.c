#include "run/supervisor.h"

#include "run/child.h"
#include "run/console.h"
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

/* Returns the signal that stopped the run, or 0. The child holds signals back while it commits. */
static int await_child(pid_t child, const sigset_t *watched, int *wait_status)
{
    int stop_signal = 0;
    for (;;) {
        const int received = sigwaitinfo(watched, NULL);
        if (received > 0 && received != SIGCHLD) {
            stop_signal = received;
            kill(child, received);
        }
        if (waitpid(child, wait_status, WNOHANG) == child)
            break;
    }
    if (WIFSIGNALED(*wait_status) && sigismember(watched, WTERMSIG(*wait_status)))
        return WTERMSIG(*wait_status);
    return WIFEXITED(*wait_status) ? 0 : stop_signal;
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

static bool has_crashed(const pipeline *resolved, const last_words *words, int wait_status)
{
    bool was_in_step = false;
    for (size_t i = 0; i < resolved->steps.count; i++)
        was_in_step |= words->step_is_running[i];
    return was_in_step || words->text[0] || !WIFEXITED(wait_status);
}

exit_code supervise_run(mf_context *ctx, const pipeline *resolved, const mf_texts *arguments)
{
    const sigset_t watched = watched_signals();
    sigset_t usual;
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, &usual);
    staging *area = MF_NEW(ctx, staging, 1);
    last_words *words = last_words_create(1);
    int pipe_ends[2] = {-1, -1};
    pid_t child = -1;
    if (pipe2(pipe_ends, O_CLOEXEC) != 0)
        mf_fail(ctx, "cannot make a pipe: %s", mf_errno_text(ctx, errno));
    else if (staging_create(ctx, resolved->output_dir, area) == MF_OK &&
             child_start(ctx, words, &child) != MF_OK)
        staging_destroy(ctx, area);
    if (child < 0) {
        console_print_error(ctx);
        return EXIT_FAILED;
    }
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        call_of(ctx)->staging = area;
        return run_pipeline(ctx, resolved, arguments);
    }

    int wait_status = 0;
    const int stop_signal = await_child(child, &watched, &wait_status);
    await_workers(pipe_ends);
    staging_destroy(ctx, area);
    if (stop_signal != 0) {
        mf_fail(ctx, "interrupted; no result was written");
        console_print_error(ctx);
        sigprocmask(SIG_SETMASK, &usual, NULL);
        (void)raise(stop_signal); /* so that a calling script stops too */
        return EXIT_FAILED;
    }
    if (!has_crashed(resolved, words, wait_status))
        return (exit_code)WEXITSTATUS(wait_status);
    child_explain_death(ctx, resolved, words, wait_status);
    console_print_error(ctx);
    return EXIT_FAILED;
}
