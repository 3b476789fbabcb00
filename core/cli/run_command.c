/* `run`, `check` and the shipped pipelines. */
#include "cli/commands.h"

#include "cli/help.h"
#include "host/installation.h"
#include "run/console.h"
#include "run/sources.h"
#include "run/supervisor.h"
#include "scale/cluster.h"
#include "scale/shard.h"
#include <moeflow/sdk.h>

static exit_code check(mf_context *ctx, const pipeline *resolved)
{
    const exit_code code = run_prepared(ctx, resolved, NULL, NULL);
    if (code != EXIT_DONE || params_is_set(&resolved->params, "quiet"))
        return code;
    return command_end(ctx, console_print(ctx, mf_format(ctx, "%s is valid\n", resolved->path)));
}

static exit_code run_as_asked(mf_context *ctx, const pipeline *resolved)
{
    if (resolved->resources.shard_count > 0)
        return supervise_run(ctx, resolved, shard_run, NULL);
    if (resolved->resources.uses_mpi)
        return supervise_run(ctx, resolved, cluster_run, NULL);
    return supervise_run(ctx, resolved, run_whole, (void *)&local_supplier);
}

static exit_code start(mf_context *ctx, const char *command, const char *path,
                       const mf_texts *arguments)
{
    pipeline *opened = MF_NEW(ctx, pipeline, 1);
    *opened = (pipeline){.command = command, .path = path, .arguments = *arguments};
    mf_status status = pipeline_open(ctx, opened);
    if (status != MF_OK)
        return command_end(ctx, status);
    if (params_value(&opened->params, "help"))
        return command_end(ctx, help_print_pipeline(ctx, opened));
    if (params_value(&opened->params, "version"))
        return command_end(ctx, help_print_version(ctx));

    const bool only_checks = mf_equal(command, "check");
    if (!only_checks)
        status = params_check_required(ctx, &opened->params);
    if (status == MF_OK)
        status = pipeline_resolve(ctx, opened);
    if (status != MF_OK)
        return command_end(ctx, status);
    return only_checks ? check(ctx, opened) : run_as_asked(ctx, opened);
}

static exit_code start_named_file(mf_context *ctx, const char *command, const mf_texts *arguments)
{
    mf_texts rest = *arguments;
    const char *path = take_operand(ctx, &rest);
    if (path)
        return start(ctx, command, path, &rest);
    if (rest.count > 0 && mf_list_contains("--help,-h", rest.items[0]))
        return command_end(ctx, help_print_builtin(ctx, command));
    mf_hint(ctx, "write `moeflow %s PIPELINE.yaml`, and the pipeline's own flags after it",
            command);
    return command_end(ctx, mf_bad_config(ctx, NULL, "no pipeline file is given"));
}

exit_code command_run(mf_context *ctx, const mf_texts *arguments)
{
    return start_named_file(ctx, "run", arguments);
}

exit_code command_check(mf_context *ctx, const mf_texts *arguments)
{
    return start_named_file(ctx, "check", arguments);
}

exit_code command_shipped(mf_context *ctx, const char *name, const mf_texts *arguments)
{
    return start(ctx, name, shipped_pipeline_path(ctx, name), arguments);
}
