#include "search.h"

#include <errno.h>
#include <moeflow/sdk/vendor/ascend.h>
#include <string.h>

#define DIGITS "0123456789"
#define MIN_STAMP_DIGITS 14
/* What the profiler and its tools leave beside the ranks' folders. */
#define NO_RANK_FOLDERS "HCCL_PROF,timeline,query,sqlite,log,logs,cluster_analysis_output"

static const char *stamp_of(mf_context *ctx, const mf_ascend_profile *profile)
{
    const char *const folders[] = {profile->root, profile->prof_folder};
    for (size_t i = 0; i < MF_COUNT_OF(folders); i++) {
        for (const char *at = folders[i] ? mf_path_name(folders[i]) : ""; *at;) {
            const size_t digit_count = strspn(at, DIGITS);
            if (digit_count >= MIN_STAMP_DIGITS)
                return mf_copy_text(ctx, at, digit_count);
            at += MF_MAX(digit_count, 1);
        }
    }
    return NULL;
}

static void leave_out(search *self, const char *folder, const char *reason)
{
    *MF_PUSH(self->ctx, &self->warnings) =
        mf_format(self->ctx, "%s is left out: %s", folder, reason);
}

static void add_profile(search *self, const mf_ascend_profile *profile)
{
    mf_context *ctx = self->ctx;
    if (profile->timelines.count == 0) {
        leave_out(self, profile->path,
                  profile->has_raw_data || profile->database
                      ? "it has no timeline; `msprof --export=on`, or the profiler's text export, "
                        "writes one"
                      : "it has no timeline");
        return;
    }
    for (size_t i = 0; i < profile->oddities.count; i++)
        *MF_PUSH(ctx, &self->warnings) = profile->oddities.items[i];
    *MF_PUSH(ctx, &self->found) =
        (capture){profile->path, profile->timelines, profile->rank, stamp_of(ctx, profile)};
}

static void search_folder(search *self, const char *folder, bool is_e2e, int depth);

static void search_children(search *self, const char *folder, bool is_e2e, int depth)
{
    mf_context *ctx = self->ctx;
    mf_texts names;
    if (!mf_list_data(ctx, folder, &names))
        leave_out(self, folder, mf_errno_text(ctx, errno));
    for (size_t i = 0; i < names.count; i++) {
        const char *child = mf_path_join(ctx, folder, names.items[i]);
        if (!mf_is_folder(child) || mf_list_contains(NO_RANK_FOLDERS, names.items[i]))
            continue;
        const size_t known_count = self->found.count + self->warnings.count;
        search_folder(self, child, is_e2e, depth + 1);
        if (depth == 0 && self->found.count + self->warnings.count == known_count &&
            !mf_is_output_folder(ctx, child))
            leave_out(self, child, "it has no timeline");
    }
}

/* A folder where the user gathered files named msprof_*.json looks like one export. */
static bool is_gathering(const mf_ascend_profile *profile)
{
    return !profile->prof_folder && !profile->info_json && profile->timelines.count > 0 &&
           !mf_starts_with(mf_path_name(profile->timelines.items[0]), "trace_view.") &&
           !strstr(mf_path_name(profile->timelines.items[0]), "_slice_");
}

static void search_folder(search *self, const char *folder, bool is_e2e, int depth)
{
    mf_ascend_profile profile;
    if (!mf_ascend_open(self->ctx, folder, &profile) || (depth == 0 && is_gathering(&profile))) {
        if (depth < MAX_SEARCH_DEPTH)
            search_children(self, folder, is_e2e, depth);
        return;
    }
    const bool is_frameworks =
        profile.timelines.count > 0 &&
        mf_starts_with(mf_path_name(profile.timelines.items[0]), "trace_view.");
    if (!is_e2e || !is_frameworks)
        add_profile(self, &profile);
    else if (profile.prof_folder && !mf_equal(profile.prof_folder, folder))
        search_folder(self, profile.prof_folder, is_e2e, depth + 1);
    else
        leave_out(self, folder, "it has no msprof timeline; --type pytorch takes the one it has");
}

void find_profiles(search *self, const char *folder, bool is_e2e)
{
    search_folder(self, folder, is_e2e, 0);
}
