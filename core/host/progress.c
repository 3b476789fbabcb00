#include "host/progress.h"

#include <moeflow/sdk/general/text.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static atomic_bool is_enabled;

void progress_enable(void)
{
    is_enabled = isatty(STDERR_FILENO) && !mf_equal(getenv("TERM"), "dumb");
}

void progress_end(void)
{
    progress_erase();
    is_enabled = false;
}

void progress_show(const char *activity, size_t done_count, size_t total_count)
{
    if (!is_enabled)
        return;
    if (total_count > 1)
        (void)fprintf(stderr, ERASE_LINE "%s: %zu of %zu sources", activity, done_count,
                      total_count);
    else
        (void)fprintf(stderr, ERASE_LINE "%s...", activity);
}

void progress_erase(void)
{
    if (is_enabled)
        (void)fputs(ERASE_LINE, stderr);
}
