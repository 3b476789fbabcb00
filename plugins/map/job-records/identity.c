/* Which rank, host and place in the job a source is of. */
#include "capture.h"

#include <moeflow/sdk/general/json_file.h>
#include <moeflow/sdk/timeline/device.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define DIGITS "0123456789"
#define MIN_PID_DIGITS 2
#define SGLANG_STAGE_MARK "-PP-"

static int64_t metadata_number(mf_context *ctx, const char *key)
{
    const char *text = mf_metadata_value(ctx, key);
    int64_t number = 0;
    return text && mf_parse_int(text, strlen(text), &number) && number >= 0 ? number : MF_NULL_INT;
}

/* Cuts `separator` and the digits after it off the end, and returns the digits. */
static const char *cut_number(char *name, char separator)
{
    char *last = strrchr(name, separator);
    if (!last || last[1 + strspn(last + 1, DIGITS)] != '\0')
        return "";
    *last = '\0';
    return last + 1;
}

/* PyTorch's profilers name their output HOST_PID_STAMP_ascend_pt and HOST_PID.STAMP.pt.trace.json,
 * unless the user gave a name, which is mostly a rank's. */
static void read_name(mf_context *ctx, const char *path, mf_capture_record *self)
{
    char *name = mf_format(ctx, "%s", mf_path_name(mf_text(ctx, mf_capture_root(ctx, path))));
    char *ending = strstr(name, "_ascend_");
    const char separator = ending ? '_' : '.';
    ending = ending ? ending : strstr(name, ".pt.trace.json");
    if (!ending)
        return;
    *ending = '\0';
    const char *process = *cut_number(name, separator) ? cut_number(name, '_') : "";
    if (strlen(process) < MIN_PID_DIGITS)
        return;
    self->process = mf_intern(ctx, process);
    if (*name && !strcasestr(name, "rank") && !mf_list_contains("worker,device,npu,gpu", name))
        self->host = mf_intern(ctx, name);
}

/* `prefix` is a process group's. Its ranks are an array, or a text that holds one. */
static int64_t place_in_process_group(mf_context *ctx, const char *prefix, int64_t rank)
{
    const char *text = mf_metadata_value(ctx, mf_format(ctx, "%sranks", prefix));
    const mf_ranks listed = mf_ranks_in(ctx, text ? text : "");
    for (size_t i = 0;; i++) {
        const int64_t member = i < listed.count
                                   ? listed.items[i]
                                   : metadata_number(ctx, mf_format(ctx, "%sranks.%zu", prefix, i));
        if (member == MF_NULL_INT || member == rank)
            return member == MF_NULL_INT ? MF_NULL_INT : (int64_t)i;
    }
}

/* Megatron and torchtitan describe their pipeline's group, and SGLang has the stage in the name. */
static int64_t kineto_stage(mf_context *ctx, int64_t rank)
{
    for (size_t i = 0;; i++) {
        const char *prefix = mf_format(ctx, "distributedInfo.pg_config.%zu.", i);
        const char *role = mf_metadata_value(ctx, mf_format(ctx, "%spg_desc", prefix));
        if (!role)
            break;
        if (mf_list_contains("PIPELINE_MODEL_PARALLEL_GROUP,mesh_pp,pp", role))
            return place_in_process_group(ctx, prefix, rank);
    }
    const char *mark = strstr(mf_path_name(ctx->source->path), SGLANG_STAGE_MARK);
    const char *digits = mark ? mark + strlen(SGLANG_STAGE_MARK) : "";
    int64_t stage = 0;
    return mf_parse_int(digits, strspn(digits, DIGITS), &stage) ? stage : MF_NULL_INT;
}

/* NULL when nothing names the source's ranks. */
static const char *rank_origin(const source_facts *source)
{
    mf_context *ctx = source->ctx;
    if (source->is_ascend) {
        const bool is_named = mf_equal(mf_metadata_value(ctx, "ascend.rank_origin"), "named");
        return !is_named ? NULL : source->profile.is_rank_from_name ? "path" : "profile";
    }
    if (mf_equal(mf_metadata_value(ctx, MF_METADATA_RANK_ORIGIN), "numbered"))
        return NULL;
    if (mf_find_ints(mf_table_find(ctx, "tracks"), "rank") ||
        metadata_number(ctx, "distributedInfo.rank") != MF_NULL_INT)
        return "profile";
    return source->identity.rank == MF_NULL_INT ? NULL : "path";
}

source_facts source_facts_read(mf_context *ctx)
{
    source_facts self = {
        .ctx = ctx, .selection = mf_selection_get(ctx), .identity = mf_capture_record_create()};
    const char *path = ctx->source->path;
    self.is_ascend =
        mf_metadata_value(ctx, "ascend.form") && mf_ascend_open(ctx, path, &self.profile);
    const char *root = self.is_ascend ? self.profile.root : NULL;
    const char *host = mf_metadata_value(ctx, self.is_ascend ? "ascend.host" : "host_name");
    read_name(ctx, root ? root : path, &self.identity);
    self.identity.host = host ? mf_intern(ctx, host) : self.identity.host;
    self.identity.root = root ? mf_capture_root(ctx, root) : MF_NULL_STR;
    self.identity.rank = mf_ints(ctx, mf_table_get(ctx, mf_sources_table.name), "rank")[0];
    self.identity.device = metadata_number(ctx, "ascend.device");
    self.identity.world_size =
        metadata_number(ctx, self.is_ascend ? "ascend.world_size" : "distributedInfo.world_size");
    self.identity.stated_world_size = self.identity.world_size;
    const char *origin = rank_origin(&self);
    self.identity.rank_origin = mf_intern(ctx, origin);
    self.identity.flags = origin ? MF_CAPTURE_NAMES_RANK : 0;
    if (!self.is_ascend)
        self.identity.stage = kineto_stage(ctx, self.identity.rank);
    for (size_t i = 0; i < self.profile.groups.count; i++) {
        const mf_ascend_group *group = &self.profile.groups.items[i];
        mf_group_publish(ctx, group->hash, group->role, group->global_ranks.items,
                         group->global_ranks.count);
    }
    return self;
}

static int64_t parallel_size(mf_json_value arguments, const char *key)
{
    const int64_t size = mf_json_to_decimal(mf_json_get(arguments, key), 0);
    return size >= 1 && size <= INT32_MAX ? size : 1;
}

/* Megatron counts tensor-parallel ranks fastest, then context, data and pipeline. */
static void learn_layout(const source_facts *source, mf_capture_record *self)
{
    mf_json_value metadata = {0};
    if (!source->profile.metadata_json ||
        mf_json_load(source->ctx, source->profile.metadata_json, &metadata) != MF_OK)
        mf_recover(source->ctx);
    const mf_json_value arguments = mf_json_get(metadata, "distributed_args");
    if (mf_json_get(arguments, "pipeline_model_parallel_size").kind == MF_JSON_ABSENT)
        return;
    const int64_t tensor = parallel_size(arguments, "tensor_model_parallel_size");
    const int64_t pipeline = parallel_size(arguments, "pipeline_model_parallel_size");
    const int64_t data = parallel_size(arguments, "data_parallel_size");
    const int64_t replica = self->rank / tensor / parallel_size(arguments, "context_parallel_size");
    self->tp_index = self->rank % tensor;
    self->dp_index = replica % data;
    self->stage = (self->world_size >= pipeline ? self->rank / (self->world_size / pipeline)
                                                : replica / data) %
                  pipeline;
}

static void learn_hardware(const source_facts *source, mf_capture_record *self)
{
    mf_context *ctx = source->ctx;
    const bool is_host = self->source_device == mf_intern(ctx, MF_HOST_DEVICE);
    const char *key = mf_format(ctx, "deviceProperties.%lld.name", (long long)self->device);
    self->hardware = mf_intern(ctx, source->is_ascend ? "npu" : is_host ? "cpu" : "gpu");
    self->device_name =
        mf_intern(ctx, source->is_ascend ? source->profile.chip : mf_metadata_value(ctx, key));
}

mf_capture_record source_record(const source_facts *source, int64_t rank, int64_t device,
                                mf_str source_device)
{
    mf_capture_record made = source->identity;
    made.rank = rank;
    made.device = device == MF_NULL_INT ? made.device : device;
    made.source_device = source_device;
    learn_hardware(source, &made);
    if (!(made.flags & MF_CAPTURE_NAMES_RANK) || rank < 0)
        return made;
    learn_layout(source, &made);
    for (size_t i = 0; i < source->profile.groups.count; i++) {
        const mf_ascend_group *group = &source->profile.groups.items[i];
        for (size_t j = 0; mf_equal(group->role, "pp") && j < group->global_ranks.count; j++)
            made.stage = group->global_ranks.items[j] == rank ? (int64_t)j : made.stage;
    }
    return made;
}
