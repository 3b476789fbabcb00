/* Which rank, device and host a profile is of, and its groups and clock. */
#include "layout.h"

#include <ctype.h>
#include <inttypes.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/json_file.h>
#include <string.h>

/* Numbering by host and device opens every source from every source. */
#define MAX_SOURCES_TO_COMPARE 128
#define HASH_DIGITS_IN_NAME 3

const char *mf_ascend_group_hash(mf_context *ctx, const char *name)
{
    if (name[strspn(name, "0123456789")] == '\0')
        return name;
    uint64_t high = 0;
    uint64_t low = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        high = (high * 29 + *at) & UINT32_MAX;
        low = (low * 131 + *at) & UINT32_MAX;
    }
    return mf_format(ctx, "%" PRIu64, high << 32 | low);
}

/* Where an op's name has the last digits of its group's hash, or NULL. */
static const char *digits_in_name(const char *op_name)
{
    const char *joint = strstr(op_name, "__");
    return joint && strspn(joint + 2, "0123456789") == HASH_DIGITS_IN_NAME ? joint + 2 : NULL;
}

const mf_ascend_group *mf_ascend_find_group(const mf_ascend_profile *profile, const char *hash,
                                            const char *op_name)
{
    char digits[HASH_DIGITS_IN_NAME + 1] = "";
    if (digits_in_name(op_name) && (!hash || strlen(hash) <= HASH_DIGITS_IN_NAME))
        memcpy(digits, digits_in_name(op_name), HASH_DIGITS_IN_NAME);
    const mf_ascend_group *found = NULL;
    for (size_t i = 0; i < profile->groups.count; i++) {
        const mf_ascend_group *group = &profile->groups.items[i];
        if (!(digits[0] ? mf_ends_with(group->hash, digits) : mf_equal(group->hash, hash)))
            continue;
        if (found)
            return NULL;
        found = group;
    }
    return found;
}

mf_str mf_ascend_group_of_op(mf_context *ctx, const mf_ascend_profile *profile, const char *op_name)
{
    const char *digits = digits_in_name(op_name);
    if (!digits)
        return MF_NULL_STR;
    const mf_ascend_group *group = mf_ascend_find_group(profile, NULL, op_name);
    return group ? mf_intern(ctx, group->hash) : mf_intern_bytes(ctx, digits, HASH_DIGITS_IN_NAME);
}

/* Profilers write -1 for unknown. The first known value stays. */
static void learn(int64_t *fact, int64_t value)
{
    if (*fact == MF_NULL_INT && value >= 0 && value < INT32_MAX)
        *fact = value;
}

static int64_t int_at(mf_json_value object, const char *key)
{
    return mf_json_to_decimal(mf_json_get(object, key), 0);
}

static mf_json_value load(mf_context *ctx, mf_ascend_profile *profile, const char *path)
{
    mf_json_value root = {0};
    if (!path || !mf_is_file(path) || mf_json_load(ctx, path, &root) == MF_OK)
        return root;
    mf_recover(ctx);
    *MF_PUSH(ctx, &profile->oddities) =
        mf_format(ctx, "%s cannot be read as JSON and is passed over", path);
    return (mf_json_value){0};
}

/* "Level1", "level0" or "l1". */
static void learn_level(mf_context *ctx, mf_ascend_profile *profile, mf_json_value value)
{
    const char *text = mf_json_to_text(ctx, value);
    if (text)
        learn(&profile->level, mf_ascend_number_in(text + strcspn(text, "0123456789"), "", ""));
}

static void read_profiler_info(mf_context *ctx, mf_ascend_profile *profile)
{
    profile->info_json = mf_ascend_numbered_file(ctx, profile->root, "profiler_info", '_', ".json");
    if (!profile->info_json)
        return;
    const mf_json_value info = load(ctx, profile, profile->info_json);
    learn(&profile->rank,
          mf_ascend_number_in(mf_path_name(profile->info_json), "profiler_info_", ".json"));
    learn(&profile->rank, int_at(info, "rank_id"));
    const mf_json_value settings = mf_json_get(mf_json_get(info, "config"), "experimental_config");
    learn_level(ctx, profile, mf_json_get(settings, "_profiler_level"));
}

static void read_metadata(mf_context *ctx, mf_ascend_profile *profile)
{
    const char *path = mf_path_join(ctx, profile->root, "profiler_metadata.json");
    profile->metadata_json = mf_is_file(path) ? path : NULL;
    const mf_json_value metadata = load(ctx, profile, path);
    learn(&profile->world_size, int_at(mf_json_get(metadata, "distributed_args"), "world_size"));
    learn(&profile->rank, int_at(mf_json_get(metadata, "distributed_args"), "rank"));
    const mf_json_value groups = mf_json_get(metadata, "parallel_group_info");
    for (mf_json_items it = mf_json_items_of(&groups);
         groups.kind == MF_JSON_OBJECT && mf_json_advance(&it);) {
        mf_ascend_group *group = MF_PUSH(ctx, &profile->groups);
        group->name = mf_json_to_text(ctx, it.key);
        group->hash = mf_ascend_group_hash(ctx, group->name);
        group->role = mf_json_to_text(ctx, mf_json_get(it.value, "group_name"));
        const mf_json_value ranks = mf_json_get(it.value, "global_ranks");
        for (mf_json_items rank = mf_json_items_of(&ranks); mf_json_advance(&rank);)
            *MF_PUSH(ctx, &group->global_ranks) = mf_json_to_decimal(rank.value, 0);
    }
}

/* Damage here is for the reader of the database to report. */
static void read_database(mf_context *ctx, mf_ascend_profile *profile, const char *path)
{
    mf_database database = mf_database_open(ctx, path);
    sqlite3_stmt *query = NULL;
    if (mf_database_has_table(&database, "RANK_DEVICE_MAP")) {
        query = mf_database_query(&database, "SELECT max(rankId), max(deviceId), "
                                             "count(DISTINCT deviceId) FROM RANK_DEVICE_MAP");
        if (mf_database_next(&database, query) && mf_database_int(query, 2) == 1) {
            learn(&profile->rank, mf_database_int(query, 0));
            learn(&profile->device, mf_database_int(query, 1));
        }
    }
    if (mf_database_has_table(&database, "HOST_INFO")) {
        query = mf_database_query(&database, "SELECT hostName FROM HOST_INFO WHERE hostName > ''");
        if (mf_database_next(&database, query))
            profile->host = mf_text(ctx, mf_database_str(&database, query, 0));
    }
    if (mf_database_has_table(&database, "NPU_INFO")) {
        query = mf_database_query(&database, "SELECT name FROM NPU_INFO WHERE name > ''");
        if (mf_database_next(&database, query))
            profile->chip = mf_text(ctx, mf_database_str(&database, query, 0));
    }
    mf_database_close_quietly(&database);
    learn(&profile->rank,
          mf_ascend_number_in(mf_path_name(path), "ascend_pytorch_profiler_", ".db"));
}

/* A device_<N> folder, or host/. */
static void read_collector(mf_context *ctx, mf_ascend_profile *profile, mf_ascend_device *device)
{
    device->rank = device->start_monotonic_ns = device->clock_offset_ns = MF_NULL_INT;
    const char *folder = device->folder;
    if (!folder)
        return;
    const mf_json_value info =
        load(ctx, profile, mf_ascend_numbered_file(ctx, folder, "info.json", '.', ""));
    learn(&device->rank, int_at(info, "rank_id"));
    if (!profile->host)
        profile->host = mf_json_to_text(ctx, mf_json_get(info, "hostname"));
    const int64_t platform = int_at(info, "platform_version");
    if (!profile->chip && (platform == 1 || platform == 5))
        profile->chip = platform == 1 ? "Ascend910A" : "Ascend910B";

    const mf_json_value sample = load(ctx, profile, mf_path_join(ctx, folder, "sample.json"));
    learn_level(ctx, profile, mf_json_get(sample, "profLevel"));
    learn_level(ctx, profile, mf_json_get(sample, "prof_level"));

    const mf_json_value start =
        load(ctx, profile, mf_ascend_numbered_file(ctx, folder, "start_info", '.', ""));
    const int64_t epoch_ns = mf_json_to_decimal(mf_json_get(start, "collectionTimeBegin"), 3);
    const int64_t monotonic_ns = int_at(start, "clockMonotonicRaw");
    if (epoch_ns < 0 || monotonic_ns < 0)
        return;
    device->start_monotonic_ns = monotonic_ns;
    device->clock_offset_ns = epoch_ns - monotonic_ns;
    if (profile->clock_offset_ns == MF_NULL_INT)
        profile->clock_offset_ns = device->clock_offset_ns;
}

static void read_collectors(mf_context *ctx, mf_ascend_profile *profile)
{
    const mf_texts folders =
        profile->prof_folder ? mf_ascend_device_folders(ctx, profile->prof_folder) : (mf_texts){0};
    const bool has_own_devices = profile->devices.count > 0;
    profile->shares_prof_folder = folders.count > 1;
    for (size_t i = 0; i < folders.count && !has_own_devices; i++)
        *MF_PUSH(ctx, &profile->devices) = (mf_ascend_device){
            .id = mf_ascend_device_of(ctx, folders.items[i]), .folder = folders.items[i]};
    for (size_t i = 0; i < profile->devices.count; i++)
        read_collector(ctx, profile, &profile->devices.items[i]);
    mf_ascend_device host = {
        .folder = profile->prof_folder ? mf_path_join(ctx, profile->prof_folder, "host") : NULL};
    read_collector(ctx, profile, &host);
    if (profile->devices.count > 1) {
        profile->rank = profile->device = MF_NULL_INT;
        return;
    }
    if (profile->devices.count == 1) {
        learn(&profile->rank, profile->devices.items->rank);
        learn(&profile->device, profile->devices.items->id);
    }
    learn(&profile->rank, host.rank);
}

/* A name such as rank_3 is less sure than a host and a device, but surer than a place in a list. */
static void read_rank_in_name(mf_context *ctx, mf_ascend_profile *profile)
{
    if (profile->rank != MF_NULL_INT || profile->device != MF_NULL_INT || profile->host ||
        profile->devices.count > 1)
        return;
    const char *name = mf_ascend_own_name(ctx, profile->root ? profile->root : profile->path);
    const char *word = strcasestr(name, "rank");
    if (!word || (word > name && isalpha((unsigned char)word[-1])))
        return;
    const char *digits = word + strlen("rank") + strspn(word + strlen("rank"), "_-");
    int64_t rank = 0;
    if (mf_parse_int(digits, strspn(digits, "0123456789"), &rank))
        learn(&profile->rank, rank);
    profile->is_rank_from_name = profile->rank != MF_NULL_INT;
}

bool mf_ascend_open(mf_context *ctx, const char *path, mf_ascend_profile *profile)
{
    *profile = (mf_ascend_profile){.path = path,
                                   .rank = MF_NULL_INT,
                                   .device = MF_NULL_INT,
                                   .world_size = MF_NULL_INT,
                                   .level = MF_NULL_INT,
                                   .clock_offset_ns = MF_NULL_INT};
    if (mf_ascend_probe(ctx, path) == MF_PROBE_NO || !mf_ascend_find_files(ctx, profile))
        return false;
    mf_ascend_profile whole = {.path = profile->root};
    if (profile->root) {
        read_profiler_info(ctx, profile);
        read_metadata(ctx, profile);
        if (!profile->database && !mf_equal(profile->root, path))
            mf_ascend_find_files(ctx, &whole);
    }
    if (profile->database || whole.database)
        read_database(ctx, profile, profile->database ? profile->database : whole.database);
    read_collectors(ctx, profile);
    read_rank_in_name(ctx, profile);
    return true;
}

static bool is_before(const mf_ascend_profile *a, const mf_ascend_profile *b, bool is_earlier_path)
{
    const int by_host = mf_compare_natural(a->host ? a->host : "", b->host ? b->host : "");
    if (by_host != 0)
        return by_host < 0;
    return a->device != b->device ? a->device < b->device : is_earlier_path;
}

int64_t mf_ascend_number_source(mf_context *ctx)
{
    mf_ascend_profile own;
    if (ctx->source_count > MAX_SOURCES_TO_COMPARE || !mf_ascend_open(ctx, ctx->source->path, &own))
        return (int64_t)ctx->source->index;
    int64_t first_free = 0;
    int64_t earlier_count = 0;
    for (size_t i = 0; i < ctx->source_count; i++) {
        const mf_source *source = ctx->sources[i];
        mf_ascend_profile other;
        if (i == ctx->source->index || !mf_equal(source->label, ctx->source->label) ||
            !mf_equal(source->format, ctx->source->format) ||
            !mf_ascend_open(ctx, source->path, &other))
            continue;
        if (other.rank != MF_NULL_INT)
            first_free = MF_MAX(first_free, other.rank + 1);
        else if (is_before(&other, &own, i < ctx->source->index))
            earlier_count += (int64_t)MF_MAX(other.devices.count, 1);
    }
    return first_free + earlier_count;
}
