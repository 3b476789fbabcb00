/* All that the user reads on the terminal during and after a run. */
#ifndef CORE_RUN_CONSOLE_H
#define CORE_RUN_CONSOLE_H

#include "run/run.h"

/* The context's causes and hint, on standard error. */
void console_print_error(mf_context *ctx);
/* The warnings that have not been printed yet. */
void console_print_warnings(run *self);
/* The short result, or its JSON form. */
mf_status console_print_result(const run *self);
/* Writes to standard output. A reader that has left is no failure. */
mf_status console_print(mf_context *ctx, const char *text);

#endif
