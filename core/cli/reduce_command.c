/* `reduce`: opens the command that the shards ran, and finishes it. */
#include "cli/commands.h"

#include "cli/help.h"
#include "host/installation.h"
#include "run/supervisor.h"
#include "scale/reduce.h"
#include "scale/shard_folder.h"
#include <limits.h>
#include <moeflow/sdk.h>
#include <unistd.h>

static mf_status read_folder(mf_context *ctx, const param_set *flags, const char **folder)
{
    const mf_node *flagged = params_value(flags, "output_dir");
    if (flags->spare_arguments.count + (flagged != NULL) != 1) {
        mf_hint(ctx, "write `moeflow reduce DIR`, with the --output-dir of the shards");
        return mf_bad_config(ctx, NULL, "reduce takes one folder");
    }
    *folder = flagged ? flagged->text : flags->spare_arguments.items[0].text;
    return MF_OK;
}

/* The shards' relative paths mean what they meant there. When that folder is gone, they are taken
 * from this one. */
static const char *enter_working_dir(mf_context *ctx, const shard_plan *plan, const char *folder)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here) || mf_equal(here, plan->working_dir) ||
        chdir(plan->working_dir) != 0)
        return folder;
    return mf_path_join(ctx, here, folder);
}

static mf_status reopen(mf_context *ctx, const param_set *flags, shard_plan *plan)
{
    const char *folder = "";
    MF_TRY(read_folder(ctx, flags, &folder));
    MF_TRY(shard_plan_load(ctx, folder, plan));
    folder = enter_working_dir(ctx, plan, folder);
    pipeline *command = &plan->command;
    const bool is_shipped = !mf_equal(command->command, "run");
    if (is_shipped)
        command->path = shipped_pipeline_path(ctx, command->command);
    /* Today's command, so that the analyses which are new can be named. */
    if (is_shipped && plan->is_of_earlier_version)
        command->text = (mf_bytes){0};
    MF_TRY(pipeline_open(ctx, command));
    const mf_texts own_flags = mf_split(ctx, "jobs,memory,json,quiet", ',');
    for (size_t i = 0; i < own_flags.count; i++)
        params_find(&command->params, own_flags.items[i])->value =
            params_find(flags, own_flags.items[i])->value;
    MF_TRY(pipeline_resolve(ctx, command));
    command->output_dir = folder;
    return MF_OK;
}

exit_code command_reduce(mf_context *ctx, const mf_texts *arguments)
{
    param_set flags;
    shard_plan *plan = MF_NEW(ctx, shard_plan, 1);
    mf_status status = builtin_read_flags(ctx, "reduce", arguments, &flags);
    if (status == MF_OK && params_value(&flags, "help"))
        return command_end(ctx, help_print_builtin(ctx, "reduce"));
    if (status == MF_OK)
        status = reopen(ctx, &flags, plan);
    return status == MF_OK ? supervise_run(ctx, &plan->command, reduce_run, plan)
                           : command_end(ctx, status);
}
