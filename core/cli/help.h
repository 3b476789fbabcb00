/* Help texts, made from the declarations. */
#ifndef CORE_CLI_HELP_H
#define CORE_CLI_HELP_H

#include "pipeline/pipeline.h"

mf_status help_print_version(mf_context *ctx);
mf_status help_print_commands(mf_context *ctx);
mf_status help_print_builtin(mf_context *ctx, const char *name);
mf_status help_print_pipeline(mf_context *ctx, const pipeline *opened);

/* A term and its explanation, wrapped in a second column. */
void help_put_entry(mf_buffer *out, const char *term, const char *text);
/* The same, with the option's choices and default. */
void help_put_option(mf_buffer *out, const char *term, const mf_option *option);

#endif
