/* The mapper that finds a device's tasks, steps and idle gaps in a Kineto or Ascend timeline. */
#include "work.h"

#include <moeflow/sdk/profile.h>
#include <moeflow/sdk/selection.h>
#include <moeflow/sdk/timeline.h>

#define NAME "device-tasks"

static mf_status prepare(mf_context *ctx)
{
    mf_want_arg(ctx, "arg.correlation", "correlation", MF_INT, 0);
    mf_want_arg(ctx, "arg.Collective name", "Collective name", MF_STR, 0);
    mf_want_arg(ctx, "arg.Process Group Name", "Process Group Name", MF_STR, 0);
    mf_want_arg(ctx, "arg.Process Group Ranks", "Process Group Ranks", MF_STR, 0);
    const mf_profiles candidates = mf_profile_candidates(ctx);
    for (size_t i = 0; i < candidates.count; i++)
        MF_TRY(rules_check(ctx, candidates.items[i]));
    return MF_OK;
}

static mf_status run(mf_context *ctx)
{
    timeline line;
    if (!timeline_open(ctx, &line))
        return mf_skip(ctx, "the timeline has no kernel, copy or communication operator");
    device_rules *rules = NULL;
    MF_TRY(rules_load(ctx, line.is_ascend, &rules));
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
                      {"links", NULL, MF_NEED_OPTIONAL}, {"sources", NULL, MF_NEED_OPTIONAL},
                      {MF_PROFILE_TABLE, NULL, MF_NEED_OPTIONAL}),
    .produces =
        MF_PRODUCES(&mf_device_tasks_table, &mf_device_gaps_table, &mf_device_steps_table,
                    &mf_device_periods_table, &mf_device_left_out_table,
                    &mf_selection_choices_table, &stage_phases_table, &mf_wanted_args_table),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &device_tasks)
