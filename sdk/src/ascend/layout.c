#include "layout.h"

#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/timeline/chrome_trace.h>
#include <stdlib.h>
#include <string.h>

#define FRAMEWORK_OUTPUT "ASCEND_PROFILER_OUTPUT"
#define MERGED_OUTPUT "mindstudio_profiler_output"
/* Where the exports are below a PROF_* or a device folder, the most complete first. */
#define EXPORT_FOLDERS MERGED_OUTPUT ",timeline,summary,sqlite"
#define RESULT_FOLDER "analyze"
#define MAX_OUTPUT_DEPTH 6

/* A path whose last part is the folder's name. */
static const char *named_path(mf_context *ctx, const char *folder)
{
    size_t size_bytes = strlen(folder);
    while (size_bytes > 1 && folder[size_bytes - 1] == '/')
        size_bytes--;
    const char *trimmed = mf_copy_text(ctx, folder, size_bytes);
    char resolved[PATH_MAX];
    if (mf_list_contains(".,..", mf_path_name(trimmed)) && realpath(trimmed, resolved))
        return mf_format(ctx, "%s", resolved);
    return trimmed;
}

const char *mf_ascend_own_name(mf_context *ctx, const char *path)
{
    return mf_path_name(named_path(ctx, path));
}

static bool has_folder(mf_context *ctx, const char *folder, const char *name)
{
    return mf_is_folder(mf_path_join(ctx, folder, name));
}

int64_t mf_ascend_device_of(mf_context *ctx, const char *folder)
{
    return mf_ascend_number_in(mf_ascend_own_name(ctx, folder), "device_", "");
}

const char *mf_ascend_numbered_file(mf_context *ctx, const char *folder, const char *stem,
                                    char joint, const char *suffix)
{
    const char *plain = mf_format(ctx, "%s%s", stem, suffix);
    const char *prefix = mf_format(ctx, "%s%c", stem, joint);
    const char *found = NULL;
    mf_texts names;
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        if (mf_ascend_number_in(names.items[i], prefix, suffix) != MF_NULL_INT)
            return mf_path_join(ctx, folder, names.items[i]);
        if (mf_equal(names.items[i], plain))
            found = mf_path_join(ctx, folder, plain);
    }
    return found;
}

static bool is_collector_folder(mf_context *ctx, const char *folder)
{
    return has_folder(ctx, folder, "data") || has_folder(ctx, folder, "sqlite") ||
           has_folder(ctx, folder, "timeline") || has_folder(ctx, folder, "summary") ||
           mf_ascend_numbered_file(ctx, folder, "info.json", '.', "") ||
           mf_ascend_numbered_file(ctx, folder, "start_info", '.', "");
}

static bool is_device_folder(mf_context *ctx, const char *folder)
{
    return mf_ascend_device_of(ctx, folder) != MF_NULL_INT && is_collector_folder(ctx, folder);
}

mf_texts mf_ascend_device_folders(mf_context *ctx, const char *folder)
{
    mf_texts names;
    mf_texts folders = {0};
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (is_device_folder(ctx, path))
            *MF_PUSH(ctx, &folders) = path;
    }
    return folders;
}

static folder_kind kind_by_subfolders(mf_context *ctx, const char *folder)
{
    if (has_folder(ctx, folder, FRAMEWORK_OUTPUT) ||
        (has_folder(ctx, folder, "FRAMEWORK") &&
         mf_ascend_numbered_file(ctx, folder, "profiler_info", '_', ".json")))
        return FOLDER_FRAMEWORK;
    const char *name = mf_ascend_own_name(ctx, folder);
    if (mf_ends_with(name, "_ascend_pt") || mf_ends_with(name, "_ascend_ms"))
        return mf_ascend_numbered_file(ctx, folder, "profiler_info", '_', ".json") ||
                       has_folder(ctx, folder, "FRAMEWORK")
                   ? FOLDER_FRAMEWORK
                   : FOLDER_OTHER;
    if (has_folder(ctx, folder, MERGED_OUTPUT) || mf_ascend_device_folders(ctx, folder).count > 0 ||
        (mf_starts_with(name, "PROF_") &&
         (is_collector_folder(ctx, mf_path_join(ctx, folder, "host")) ||
          has_folder(ctx, folder, "timeline") || has_folder(ctx, folder, RESULT_FOLDER))))
        return FOLDER_PROF;
    return is_device_folder(ctx, folder) ? FOLDER_DEVICE : FOLDER_OTHER;
}

/* A name of the profiler's with the matching content, or with a damaged one. */
static file_role role_in_folder(mf_context *ctx, const char *path, export_name name)
{
    if (name.role == ROLE_NONE || !mf_is_file(path))
        return ROLE_NONE;
    return name.is_distinctive || mf_ascend_role_of_content(ctx, path) == name.role ? name.role
                                                                                    : ROLE_NONE;
}

/* An output folder, or one that leads only to such, is none unless it holds a profile too. */
static bool may_hold_source(mf_context *ctx, const char *folder, int depth_left)
{
    mf_texts names;
    if (depth_left == 0 || !mf_list_data(ctx, folder, &names))
        return true;
    const bool is_output = mf_is_output_folder(ctx, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (mf_is_folder(path) ? may_hold_source(ctx, path, depth_left - 1)
                               : !is_output || mf_ascend_role_of_content(ctx, path) != ROLE_NONE ||
                                     mf_is_chrome_trace(ctx, path))
            return true;
    }
    return false;
}

static bool is_another_source(mf_context *ctx, const char *path)
{
    const char *name = mf_path_name(path);
    if (mf_is_folder(path))
        return !mf_list_contains(RESULT_FOLDER ",logs", name) &&
               may_hold_source(ctx, path, MAX_OUTPUT_DEPTH);
    /* These repeat the events of the timeline. */
    static const char *const repeats[] = {"msprof_tx", "step_trace", "task_time", "hccl_"};
    for (size_t i = 0; i < MF_COUNT_OF(repeats); i++) {
        if (mf_starts_with(name, repeats[i]))
            return false;
    }
    return mf_ascend_parse_name(ctx, name).role == ROLE_NONE &&
           (mf_ascend_role_of_content(ctx, path) != ROLE_NONE || mf_is_chrome_trace(ctx, path));
}

/* Not so a folder where users gathered the files of several ranks, or other profiles and traces. */
static bool holds_one_export(mf_context *ctx, const char *folder)
{
    const bool is_known = mf_list_contains(FRAMEWORK_OUTPUT "," EXPORT_FOLDERS "," RESULT_FOLDER,
                                           mf_ascend_own_name(ctx, folder));
    const char *part_of_role[ROLE_COUNT] = {0};
    bool has_export = false;
    mf_texts names;
    mf_list_data(ctx, folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        const export_name name = mf_ascend_parse_name(ctx, names.items[i]);
        const file_role role = role_in_folder(ctx, path, name);
        if (role == ROLE_NONE)
            continue;
        if (!is_known && part_of_role[role] && !mf_equal(part_of_role[role], name.part))
            return false;
        part_of_role[role] = name.part;
        has_export = true;
    }
    for (size_t i = 0; i < names.count && has_export && !is_known; i++) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (is_another_source(ctx, path))
            return false;
    }
    return has_export;
}

folder_kind mf_ascend_folder_kind(mf_context *ctx, const char *folder)
{
    const folder_kind kind = kind_by_subfolders(ctx, folder);
    return kind == FOLDER_OTHER && holds_one_export(ctx, folder) ? FOLDER_EXPORTS : kind;
}

typedef struct file_search {
    mf_context *ctx;
    mf_ascend_profile *profile;
    mf_texts files[ROLE_COUNT];
} file_search;

/* A role keeps the files of the first folder that has any. */
static void search_folder(file_search *search, const char *folder)
{
    for (file_role role = ROLE_TIMELINE; role < ROLE_COUNT && mf_is_folder(folder); role++) {
        if (search->files[role].count == 0)
            search->files[role] =
                mf_ascend_choose_exports(search->ctx, folder, role, &search->profile->oddities);
    }
}

static void search_exports(file_search *search, const char *folder)
{
    const mf_texts names = mf_split(search->ctx, EXPORT_FOLDERS, ',');
    search_folder(search, folder);
    for (size_t i = 0; i < names.count; i++)
        search_folder(search, mf_path_join(search->ctx, folder, names.items[i]));
}

static void add_device(file_search *search, const char *folder)
{
    mf_context *ctx = search->ctx;
    mf_texts *databases = &search->files[ROLE_HCCL_DATABASE];
    *MF_PUSH(ctx, &search->profile->devices) =
        (mf_ascend_device){.id = folder ? mf_ascend_device_of(ctx, folder) : MF_NULL_INT,
                           .folder = folder,
                           .hccl_database = databases->count > 0 ? databases->items[0] : NULL};
    databases->count = 0;
}

static void search_device(file_search *search, const char *folder)
{
    search->profile->has_raw_data |= has_folder(search->ctx, folder, "data");
    search_exports(search, folder);
    add_device(search, folder);
}

static void search_prof(file_search *search, const char *folder)
{
    mf_context *ctx = search->ctx;
    search->profile->prof_folder = folder;
    search->profile->has_raw_data |= has_folder(ctx, folder, "host/data");
    search_exports(search, folder);
    const mf_texts devices = mf_ascend_device_folders(ctx, folder);
    for (size_t i = 0; i < devices.count; i++)
        search_device(search, devices.items[i]);
    search_folder(search, mf_path_join(ctx, folder, RESULT_FOLDER));
}

/* The last in name order, which is the newest. */
static const char *prof_folder_in(mf_context *ctx, const char *folder)
{
    mf_texts names;
    mf_list_data(ctx, folder, &names);
    for (size_t i = names.count; i-- > 0;) {
        const char *path = mf_path_join(ctx, folder, names.items[i]);
        if (mf_starts_with(names.items[i], "PROF_") && mf_is_folder(path))
            return path;
    }
    return NULL;
}

static void search_framework(file_search *search, const char *folder)
{
    search_folder(search, mf_path_join(search->ctx, folder, FRAMEWORK_OUTPUT));
    search_folder(search, folder);
    const char *prof_folder = prof_folder_in(search->ctx, folder);
    if (prof_folder)
        search_prof(search, prof_folder);
    search_folder(search, mf_path_join(search->ctx, folder, RESULT_FOLDER));
}

/* Climbs from a folder while its parent is the profile that it is a part of. Returns the device
 * folder on the way, if any. */
static const char *find_root(mf_context *ctx, mf_ascend_profile *profile, const char *folder)
{
    const char *device_folder = NULL;
    folder_kind kind = mf_ascend_folder_kind(ctx, folder);
    for (;;) {
        if (kind != FOLDER_OTHER)
            profile->root = folder;
        if (kind == FOLDER_DEVICE)
            device_folder = folder;
        if (kind == FOLDER_PROF)
            profile->prof_folder = folder;
        const char *named = named_path(ctx, folder);
        const char *name = mf_path_name(named);
        const bool is_part =
            kind == FOLDER_PROF || kind == FOLDER_DEVICE || mf_starts_with(name, "PROF_") ||
            mf_list_contains(FRAMEWORK_OUTPUT "," EXPORT_FOLDERS "," RESULT_FOLDER, name);
        const char *parent = mf_path_folder(ctx, named);
        const folder_kind parent_kind = is_part ? kind_by_subfolders(ctx, parent) : FOLDER_OTHER;
        if (parent_kind <= kind)
            break;
        folder = parent;
        kind = parent_kind;
    }
    if (kind == FOLDER_FRAMEWORK && !profile->prof_folder)
        profile->prof_folder = prof_folder_in(ctx, folder);
    return device_folder;
}

static bool search_path(file_search *search, const char *path)
{
    mf_context *ctx = search->ctx;
    if (!mf_is_folder(path)) {
        const export_name name = mf_ascend_parse_name(ctx, mf_path_name(path));
        file_role role = mf_ascend_role_of_content(ctx, path);
        if (role == ROLE_NONE && (name.is_distinctive || search->profile->root) && mf_is_file(path))
            role = name.role;
        if (name.role != ROLE_NONE && name.slice != NO_SLICE)
            *MF_PUSH(ctx, &search->profile->oddities) =
                mf_format(ctx, "%s is one slice; name its folder to read them all", path);
        *MF_PUSH(ctx, &search->files[role]) = path;
        return role != ROLE_NONE;
    }
    const folder_kind kind = mf_ascend_folder_kind(ctx, path);
    if (kind == FOLDER_FRAMEWORK)
        search_framework(search, path);
    else if (kind == FOLDER_PROF)
        search_prof(search, path);
    else if (kind == FOLDER_DEVICE)
        search_device(search, path);
    else if (kind == FOLDER_EXPORTS)
        search_folder(search, path);
    return kind != FOLDER_OTHER;
}

static const char *first_of(const mf_texts *files)
{
    return files->count > 0 ? files->items[0] : NULL;
}

bool mf_ascend_find_files(mf_context *ctx, mf_ascend_profile *profile)
{
    const char *path = profile->path;
    const char *device_folder =
        find_root(ctx, profile, mf_is_folder(path) ? path : mf_path_folder(ctx, path));
    file_search search = {.ctx = ctx, .profile = profile};
    if (!search_path(&search, path))
        return false;
    if (profile->devices.count == 0 &&
        (device_folder || search.files[ROLE_HCCL_DATABASE].count > 0))
        add_device(&search, device_folder);
    profile->timelines = search.files[ROLE_TIMELINE];
    profile->kernel_csvs = search.files[ROLE_KERNEL_CSV];
    profile->task_csvs = search.files[ROLE_TASK_CSV];
    profile->database = first_of(&search.files[ROLE_DATABASE]);
    profile->analysis_database = first_of(&search.files[ROLE_ANALYSIS_DATABASE]);
    profile->communication_json = first_of(&search.files[ROLE_COMMUNICATION_JSON]);
    profile->matrix_json = first_of(&search.files[ROLE_MATRIX_JSON]);
    profile->step_times_csv = first_of(&search.files[ROLE_STEP_TIMES_CSV]);
    return true;
}

/* Without a merged export the files of each device stand alone, so each is a source. */
static bool has_separate_devices(const mf_ascend_profile *profile)
{
    const char *export = profile->timelines.count > 0 ? first_of(&profile->timelines)
                                                      : first_of(&profile->kernel_csvs);
    for (size_t i = 0; export && profile->devices.count > 1 && i < profile->devices.count; i++) {
        if (mf_starts_with(export, profile->devices.items[i].folder))
            return true;
    }
    return false;
}

int mf_ascend_probe(mf_context *ctx, const char *path)
{
    const bool is_folder = mf_is_folder(path);
    if (!is_folder && mf_ascend_parse_name(ctx, mf_path_name(path)).role == ROLE_NONE) {
        const file_role role = mf_ascend_role_of_content(ctx, path);
        if (role == ROLE_NONE)
            return MF_PROBE_NO;
        /* It repeats the tasks of the kernel CSV beside it. */
        return role == ROLE_TASK_CSV ? MF_PROBE_IF_NAMED : MF_ASCEND_PROBE_SCORE;
    }
    mf_ascend_profile profile = {.path = path};
    if (!mf_ascend_find_files(ctx, &profile) || has_separate_devices(&profile))
        return MF_PROBE_NO;
    const bool is_result = is_folder && mf_equal(mf_ascend_own_name(ctx, path), RESULT_FOLDER);
    return is_result ? MF_PROBE_IF_NAMED : MF_ASCEND_PROBE_SCORE;
}
