/* The mapper that finds a device's tasks, steps and idle gaps in a timeline. */
#include "work.h"

#include <moeflow/sdk/timeline/profile.h>
#include <moeflow/sdk/timeline/selection.h>
#include <moeflow/sdk/timeline/timeline.h>

#define NAME "device-tasks"

static mf_status prepare(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.correlation", "correlation", MF_INT, 0);
    mf_want_arg(ctx, "arg.Collective name", "Collective name", MF_STR, 0);
    mf_want_arg(ctx, "arg.Process Group Name", "Process Group Name", MF_STR, 0);
    mf_want_arg(ctx, "arg.Process Group Ranks", "Process Group Ranks", MF_STR, 0);
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(mf_catalogue_check_profile(ctx, candidates.items[i]));
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    const char *no_run = mf_metadata_value(ctx, MF_METADATA_NO_RUN);
    if (no_run) {
        mf_note(ctx, "%s records no run (%s), and is not judged as one.", ctx->source->path,
                no_run);
        return MF_OK;
    }
    timeline line;
    timeline_open(ctx, &line);
    bool has_work = line.has_device_work;
    const bool may_be_host_worker = !has_work && line.has_host_roles && !line.hints_at_device;
    mf_catalogue *rules = NULL;
    if (has_work || may_be_host_worker)
        MF_TRY(mf_catalogue_load(ctx,
                                 line.is_ascend ? MF_NAMING_ASCEND
                                 : has_work     ? MF_NAMING_GPU
                                                : MF_NAMING_CPU,
                                 mf_profile(ctx), &rules));
    if (may_be_host_worker)
        MF_TRY(find_host_work(&line, rules, &has_work));
    if (!has_work)
        return report_unrecognised(&line)
                   ? MF_OK
                   : mf_skip(ctx, "the timeline has no kernel, copy or communication operator");
    const work all = collect_work(&line);
    find_launches(&line, &all);
    find_ranges(&line, &all);
    MF_TRY(classify_tasks(&line, rules, &all));
    MF_TRY(find_steps(&line, rules, &all));
    for (size_t i = 0; i < all.device_count; i++)
        find_layers(&line, &all.devices[i]);
    publish_tasks(&line, &all);
    if (mf_equal(mf_node_text(mf_profile(ctx), "phases_from", NULL), NAME))
        publish_phases(&line, &all);
    return publish_gaps(&line, rules, &all);
}

static const mf_component device_tasks = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = NAME,
    .help = "Finds the tasks of each GPU or NPU with their stage, step, layer and launch, and the "
            "idle gaps between them.",
    .needs = MF_NEEDS({"spans", NULL, 0}, {"tracks", NULL, 0}, {"spans", "rank", MF_NEED_OPTIONAL},
                      {"links", NULL, MF_NEED_OPTIONAL}, MF_ROLES_NEEDS,
                      {"metadata", NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_device_tasks_table, &mf_device_gaps_table, &mf_device_steps_table,
                            &mf_device_periods_table, &mf_device_left_out_table,
                            &mf_selection_choices_table, &stage_phases_table, &mf_wanted_args_table,
                            &mf_findings_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &device_tasks)
