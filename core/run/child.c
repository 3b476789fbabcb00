#include "run/child.h"

#include "host/blocks.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

mf_status child_start(mf_context *ctx, last_words *words, pid_t *pid)
{
    const pid_t parent = getpid();
    *words = (last_words){0};
    (void)fflush(NULL);
    *pid = fork();
    if (*pid < 0) {
        const char *reason = mf_errno_text(ctx, errno);
        mf_hint(ctx, "use fewer --jobs");
        return mf_fail(ctx, "cannot start a process: %s", reason);
    }
    if (*pid == 0) {
        last_words_adopt(words);
        blocks_begin_process();
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(EXIT_FAILURE);
    }
    return MF_OK;
}

bool child_has_crashed(const pipeline *running, const last_words *words, int wait_status)
{
    bool was_in_step = false;
    for (size_t i = 0; i < running->steps.count; i++)
        was_in_step |= words->step_is_running[i];
    return was_in_step || words->text[0] || !WIFEXITED(wait_status);
}

static const char *running_titles(mf_context *ctx, const pipeline *running, const last_words *words)
{
    mf_buffer titles = mf_buffer_create(ctx);
    for (size_t i = 0; i < running->steps.count; i++) {
        if (words->step_is_running[i])
            mf_putf(&titles, "%s%s", titles.size_bytes > 0 ? " or " : "",
                    step_title(ctx, &running->steps.items[i]));
    }
    return titles.size_bytes > 0 ? mf_buffer_text(&titles) : "moeflow";
}

void child_explain_death(mf_context *ctx, const pipeline *running, const last_words *words,
                         int wait_status)
{
    const int signal_number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (mf_equal(words->text, OUT_OF_MEMORY)) {
        mf_hint(ctx, "use fewer --jobs, or a smaller capture");
        mf_fail(ctx, "%s ran out of memory", running_titles(ctx, running, words));
        return;
    }
    if (words->hint[0]) {
        mf_hint(ctx, "%.*s", (int)sizeof words->hint, words->hint);
        mf_fail(ctx, "%.*s", (int)sizeof words->text, words->text);
        mf_fail(ctx, "%s failed", running_titles(ctx, running, words));
        return;
    }
    if (words->text[0])
        mf_fail(ctx, "%.*s", (int)sizeof words->text, words->text);
    else if (signal_number != 0)
        mf_fail(ctx, "it ended with signal %d (%s)", signal_number, strsignal(signal_number));
    else
        mf_fail(ctx, "it exited with status %d", WEXITSTATUS(wait_status));
    mf_hint(ctx, signal_number == SIGKILL
                     ? "memory may have run out; cap it with --memory, or use a smaller capture"
                     : "this is a fault in the plugin or in moeflow; report it with the input");
    mf_fail(ctx, "%s crashed", running_titles(ctx, running, words));
}
