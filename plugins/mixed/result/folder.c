#include "folder.h"

#include <json-c/json.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/table_file.h>
#include <string.h>
#include <sys/stat.h>

static size_t length_of(const json_object *list)
{
    return json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
}

static bool was_written(const json_object *record, const char *name)
{
    const json_object *files = json_object_object_get(record, "files");
    for (size_t i = 0; i < length_of(files); i++) {
        if (mf_equal(json_object_get_string(json_object_array_get_idx(files, i)), name))
            return true;
    }
    return false;
}

/* Whether the earlier run wrote into the very folder that it read. */
static bool is_source(mf_context *ctx, const char *folder, const json_object *record,
                      const char *source)
{
    const char *output_dir = json_object_get_string(json_object_object_get(record, "output_dir"));
    struct stat own;
    struct stat other;
    if (output_dir && mf_equal(mf_path_join(ctx, source, "."), mf_path_join(ctx, output_dir, ".")))
        return true;
    return stat(folder, &own) == 0 && stat(source, &other) == 0 && own.st_dev == other.st_dev &&
           own.st_ino == other.st_ino;
}

/* The working folder of the earlier run is unknown, so each ending of the path is tried. */
static bool holds_source(mf_context *ctx, const char *folder, const json_object *record,
                         const char *source)
{
    for (const char *ending = source; *ending; ending += strcspn(ending, "/")) {
        ending += strspn(ending, "/");
        const char *path = mf_path_join(ctx, folder, ending);
        const bool stays_inside = ending[0] && ending[0] != '.' && !strstr(ending, "/..");
        if (stays_inside && !was_written(record, ending) &&
            (mf_is_file(path) || mf_is_folder(path)))
            return true;
    }
    return false;
}

bool is_result_folder(mf_context *ctx, const char *folder)
{
    const char *record_path = mf_path_join(ctx, folder, "run.json");
    json_object *record = mf_is_file(record_path) ? json_object_from_file(record_path) : NULL;
    bool is_result = json_object_object_get(record, "result_format") ||
                     mf_is_file(mf_path_join(ctx, folder, MF_TABLE_FILE));
    const json_object *sources = json_object_object_get(record, "sources");
    for (size_t i = 0; is_result && i < length_of(sources); i++) {
        const json_object *entry = json_object_array_get_idx(sources, i);
        const char *source = json_object_get_string(json_object_object_get(entry, "path"));
        const char *format = json_object_get_string(json_object_object_get(entry, "format"));
        if (source && !mf_equal(format, MF_RESULT_INPUT))
            is_result = !is_source(ctx, folder, record, source) &&
                        !holds_source(ctx, folder, record, source);
    }
    json_object_put(record);
    return is_result;
}
