#include "refusals.h"

#define LEVEL_1_ADVICE                                                                             \
    "profile again with profiler_level=ProfilerLevel.Level1, or with msprof --task-time=l1"

static const char *export_command(const reading *self)
{
    const mf_ascend_profile *profile = &self->profile;
    return mf_format(self->ctx, "msprof --export=on --output=%s",
                     profile->prof_folder ? mf_shell_word(self->ctx, profile->prof_folder)
                                          : "<PROF folder>");
}

mf_status refuse_empty(const reading *self)
{
    mf_context *ctx = self->ctx;
    const mf_ascend_profile *profile = &self->profile;
    if (profile->info_json)
        mf_hint(ctx, "export it with torch_npu.profiler.profiler.analyse() or `%s`, then try again",
                export_command(self));
    else
        mf_hint(ctx, "export it with `%s`, then try again", export_command(self));
    return mf_fail(
        ctx,
        profile->has_raw_data
            ? "%s is not exported yet: it has only raw data, which msprof alone reads"
            : "%s is not exported, or not whole: it has no timeline, kernel CSV or database",
        profile->path);
}

mf_status refuse_level_0(const reading *self)
{
    mf_context *ctx = self->ctx;
    mf_hint(ctx, LEVEL_1_ADVICE "; `moeflow analyze %s` shows kernels, steps and overlap even now",
            mf_shell_word(ctx, self->profile.path));
    return mf_fail(ctx, "%s was profiled at level 0, which records no communication tasks",
                   self->profile.path);
}

mf_status refuse_without_tasks(const reading *self)
{
    mf_context *ctx = self->ctx;
    const mf_ascend_profile *profile = &self->profile;
    const char *path = mf_shell_word(ctx, profile->path);
    if (self->has_ops) {
        mf_hint(ctx,
                LEVEL_1_ADVICE "; `moeflow analyze %s` shows kernels, steps and overlap even now",
                path);
        return mf_fail(ctx,
                       "%s has communication ops but none of their tasks, as at level 0 or "
                       "without the table COMMUNICATION_TASK_INFO",
                       profile->path);
    }
    if (profile->timelines.count > 0 || profile->database) {
        mf_hint(ctx,
                "a job on one device has none; `moeflow analyze %s` shows its kernels and steps",
                path);
        return mf_fail(ctx, "%s has no communication", profile->path);
    }
    if (profile->communication_json || profile->analysis_database)
        mf_hint(
            ctx,
            "it holds earlier results: --output-dir DIR or `moeflow analyze %s` reports on those",
            path);
    else
        mf_hint(ctx,
                "name the whole profile, or export it with `%s`; `moeflow analyze %s` reads what "
                "is there",
                export_command(self), path);
    return mf_fail(ctx,
                   "%s has no communication tasks: no sqlite/hccl_single_device.db, no timeline "
                   "and no unified database",
                   profile->path);
}

mf_status refuse_damaged(const reading *self, const char *damaged)
{
    const mf_ascend_profile *profile = &self->profile;
    const char *const others[] = {
        profile->database,
        profile->timelines.count > 0 ? mf_path_folder(self->ctx, profile->timelines.items[0])
                                     : NULL,
        profile->kernel_csvs.count > 0 ? profile->kernel_csvs.items[0] : NULL,
        profile->communication_json, profile->analysis_database};
    for (size_t i = 0; i < MF_COUNT_OF(others); i++) {
        if (!others[i] || (damaged && mf_starts_with(damaged, others[i])))
            continue;
        mf_hint(self->ctx, "name %s to use that instead, or export again with `%s`",
                mf_shell_word(self->ctx, others[i]), export_command(self));
        return MF_FAILED;
    }
    mf_hint(self->ctx, "copy the file again, or export again with `%s`", export_command(self));
    return MF_FAILED;
}

void warn_of_level_0(const reading *self)
{
    mf_context *ctx = self->ctx;
    report_loss(
        ctx, "data.level0",
        mf_tr(ctx,
              "%s was profiled at level 0: kernels, steps and overlap are analyzed, but it has "
              "no communication tasks, operator types or shapes.",
              self->profile.path),
        mf_tr(ctx, "For wait against transit, bandwidth and rooflines, profile at level 1."));
}
