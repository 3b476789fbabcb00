/* The commands of the binary. Each takes the arguments after its name. */
#ifndef CORE_CLI_COMMANDS_H
#define CORE_CLI_COMMANDS_H

#include "run/run.h"

exit_code command_dispatch(mf_context *ctx, const mf_texts *command_line);

exit_code command_run(mf_context *ctx, const mf_texts *arguments);
exit_code command_check(mf_context *ctx, const mf_texts *arguments);
exit_code command_reduce(mf_context *ctx, const mf_texts *arguments);
exit_code command_plugins(mf_context *ctx, const mf_texts *arguments);
/* A command that is a pipeline file of the installation. */
exit_code command_shipped(mf_context *ctx, const char *name, const mf_texts *arguments);

typedef struct builtin_command {
    const char *name, *operands, *help;
    exit_code (*run)(mf_context *ctx, const mf_texts *arguments);
    const char *common_flags; /* those that it takes, comma-separated; NULL for all */
    const mf_option *own_flags;
} builtin_command;

/* Ends with a NULL name. */
extern const builtin_command builtin_commands[];

const builtin_command *builtin_find(const char *name);
void builtin_declare_flags(mf_context *ctx, const builtin_command *command, param_set *flags);
mf_status builtin_read_flags(mf_context *ctx, const char *name, const mf_texts *arguments,
                             param_set *flags);

/* Takes the first argument that is neither a common flag nor its value out of `arguments`. NULL
 * when there is none before the first other flag. */
const char *take_operand(mf_context *ctx, mf_texts *arguments);
/* Prints the failure, if it is one, and gives the exit code. */
exit_code command_end(mf_context *ctx, mf_status status);

#endif
