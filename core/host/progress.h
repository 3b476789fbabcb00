/* One line on a terminal that says what the run is doing, and that the next output replaces. */
#ifndef CORE_HOST_PROGRESS_H
#define CORE_HOST_PROGRESS_H

#include <stddef.h>

/* Nothing is shown before this, nor when standard error is no terminal. */
void progress_enable(void);
/* Erases the line and shows no more. */
void progress_end(void);

/* The counts are of sources, and are shown when there are several. */
void progress_show(const char *activity, size_t done_count, size_t total_count);
void progress_erase(void);

#endif
