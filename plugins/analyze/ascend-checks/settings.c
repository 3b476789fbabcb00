/* Environment variables that slow a job down. An environment may hold secrets, so nothing of it is
 * kept but the settings below, and those only when their value is harmful. */
#include "checks.h"

#include <moeflow/sdk/general/database.h>
#include <moeflow/sdk/general/json_file.h>
#include <string.h>

#define ENVIRONMENT_KEY "ENV_VARIABLES"
#define MAX_VALUE_BYTES 80
#define VALUE_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-:;=/., "
#define DEFAULT_CACHE_LIMIT 10000

const mf_table_decl settings_table = {
    .name = "ascend_settings",
    .help = "The environment variables of each rank whose value may cost time.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("rank", "", "The rank."),
                   MF_STR_COLUMN("setting", "The variable."), MF_STR_COLUMN("value", "Its value.")),
};

typedef enum harm {
    BLOCKS,
    NO_QUEUE,
    LOGS,
    SMALL_CACHE,
    FIXED_ALGORITHM,
    DETERMINISTIC,
    PRIORITY
} harm;

/* One without `harmful` values is harmful with any but the `harmless`. A variable that is not set
 * is not judged: the profile shows whether the allocator or the host needs tuning. */
static const struct setting {
    const char *name;
    harm harm;
    mf_level severity;
    const char *harmful, *harmless;
} settings[] = {
    {"ASCEND_LAUNCH_BLOCKING", BLOCKS, MF_MEDIUM, "1"},
    {"TASK_QUEUE_ENABLE", NO_QUEUE, MF_LOW, "0"},
    {"ASCEND_GLOBAL_LOG_LEVEL", LOGS, MF_MEDIUM, "0,1"},
    {"ACLNN_CACHE_LIMIT", SMALL_CACHE, MF_LOW},
    {"HCCL_ALGO", FIXED_ALGORITHM, MF_LOW},
    {"HCCL_DETERMINISTIC", DETERMINISTIC, MF_LOW, "true,True,TRUE,strict"},
    {"HCCL_RDMA_TC", PRIORITY, MF_INFO, NULL, "132"},
    {"HCCL_RDMA_SL", PRIORITY, MF_INFO, NULL, "4"},
};

static bool is_harmful(const struct setting *of, const char *value)
{
    int64_t number = 0;
    if (of->harm == SMALL_CACHE)
        return mf_parse_int(value, strlen(value), &number) && number < DEFAULT_CACHE_LIMIT;
    return of->harmful ? mf_list_contains(of->harmful, value)
                       : value[0] && !mf_equal(of->harmless, value);
}

static mf_json_value environment_in_database(mf_context *ctx, const char *path)
{
    mf_database database = mf_database_open(ctx, path);
    mf_buffer text = mf_buffer_create(ctx);
    mf_json_value environment = {0};
    if (mf_database_has_table(&database, "META_DATA")) {
        sqlite3_stmt *query = mf_database_query(
            &database, "SELECT value FROM META_DATA WHERE name = '" ENVIRONMENT_KEY "'");
        if (mf_database_next(&database, query) && sqlite3_column_text(query, 0))
            mf_put(&text, (const char *)sqlite3_column_text(query, 0));
    }
    mf_database_close_quietly(&database);
    mf_json_scanner scanner = mf_json_scan_buffer(&text);
    return mf_json_next_value(&scanner, &environment) == MF_JSON_OK ? environment
                                                                    : (mf_json_value){0};
}

void read_settings(mf_context *ctx, const mf_ascend_profile *profile)
{
    mf_json_value root = {0};
    if (profile->metadata_json && mf_json_load(ctx, profile->metadata_json, &root) != MF_OK) {
        mf_recover(ctx);
        mf_warn(ctx, "%s cannot be read, so its environment is not checked",
                profile->metadata_json);
        root = (mf_json_value){0};
    }
    mf_json_value environment = mf_json_get(root, ENVIRONMENT_KEY);
    if (environment.kind == MF_JSON_ABSENT && profile->database)
        environment = environment_in_database(ctx, profile->database);
    for (const struct setting *each = settings; each < settings + MF_COUNT_OF(settings); each++) {
        const char *value = mf_json_to_text(ctx, mf_json_get(environment, each->name));
        if (!value || !is_harmful(each, value))
            continue;
        const bool is_plain =
            strlen(value) <= MAX_VALUE_BYTES && !value[strspn(value, VALUE_CHARACTERS)];
        MF_APPEND(ctx, mf_table_create(ctx, &settings_table),
                  mf_cell_int(*mf_ints(ctx, mf_table_get(ctx, "sources"), "rank")),
                  mf_cell_text(each->name), mf_cell_text(is_plain ? value : "..."));
    }
}

static const char *effect_of(mf_context *ctx, harm kind)
{
    switch (kind) {
    case BLOCKS:
        return mf_tr(ctx, "the host waits for every operator");
    case NO_QUEUE:
        return mf_tr(ctx, "operators are launched without the task queue");
    case LOGS:
        return mf_tr(ctx, "CANN writes a log for every operator");
    case SMALL_CACHE:
        return mf_tr(ctx, "fewer prepared operators are cached than by default");
    case FIXED_ALGORITHM:
        return mf_tr(ctx, "HCCL cannot choose its algorithm by the size of the message");
    case DETERMINISTIC:
        return mf_tr(ctx, "HCCL keeps to its slower, deterministic reductions");
    default:
        return mf_tr(ctx, "RDMA traffic has another priority than by default");
    }
}

void report_settings(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, settings_table.name);
    const mf_buckets groups = table ? mf_group_by(ctx, table, "setting") : (mf_buckets){0};
    for (size_t group = 0; group < groups.count; group++) {
        const uint32_t row = *mf_bucket(&groups, group);
        const char *name = mf_text(ctx, mf_strs(ctx, table, "setting")[row]);
        const struct setting *found = settings;
        while (found + 1 < settings + MF_COUNT_OF(settings) && !mf_equal(found->name, name))
            found++;
        mf_finding finding = mf_finding_create(ctx, "ascend.setting", found->severity);
        mf_finding_subject_text(&finding, "setting", name);
        finding.explains = found->harm == BLOCKS ? "idle,sync" : NULL;
        finding.title =
            mf_tr(ctx, "%s=%s is set, so %s", name, mf_text(ctx, mf_strs(ctx, table, "value")[row]),
                  effect_of(ctx, found->harm));
        mf_finding_evidence(&finding, table->name,
                            mf_tr(ctx,
                                  "The profiles of %zu rank(s) record it. What it costs is unknown "
                                  "without a second run.",
                                  mf_bucket_size(&groups, group)));
        finding.advice =
            found->harm == PRIORITY
                ? mf_tr(ctx, "Check that the network cards and the switches give that priority a "
                             "lossless queue.")
                : mf_tr(ctx, "Unless the job needs it, run `unset %s` and profile again.", name);
        mf_finding_add(ctx, &finding);
    }
}
