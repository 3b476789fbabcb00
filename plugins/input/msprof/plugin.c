/* The input for Ascend profiles. It chooses among the forms that describe the same tasks. */
#include "forms.h"
#include "placing.h"
#include "refusals.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/device_results.h>
#include <moeflow/sdk/draft/roles.h>

/* What the other components asked for with `mf_hccl_request`. */
typedef struct request {
    bool wants_tasks;
    bool prefers_stored; /* the framework's own results make the tasks needless */
    bool takes_stored;   /* stored results will do when there are no tasks */
} request;

static request read_request(mf_context *ctx)
{
    const mf_table *table = mf_table_find(ctx, "hccl_request");
    const mf_str *choices = mf_find_strs(table, "stored");
    if (!choices || table->row_count == 0)
        return (request){0};
    request asked = {true, true, true};
    for (size_t row = 0; row < table->row_count; row++) {
        asked.prefers_stored &= mf_equal(mf_text(ctx, choices[row]), "prefer");
        asked.takes_stored &= !mf_equal(mf_text(ctx, choices[row]), "never");
    }
    return asked;
}

static const char *stored_results(const mf_ascend_profile *profile)
{
    return profile->communication_json ? profile->communication_json : profile->analysis_database;
}

/* What is in analyze/ may be old, or made by another rule. */
static bool has_framework_results(mf_context *ctx, const mf_ascend_profile *profile)
{
    const char *path = stored_results(profile);
    return path && !mf_equal(mf_path_name(mf_path_folder(ctx, path)), "analyze");
}

static const char *best_form(const reading *self)
{
    const mf_ascend_profile *profile = &self->profile;
    if (profile->timelines.count > 0)
        return "timeline";
    if (profile->database)
        return "database";
    if (profile->kernel_csvs.count + profile->task_csvs.count > 0)
        return "csv";
    if (has_hccl_database(self))
        return "hccl";
    return stored_results(profile) || profile->matrix_json || profile->step_times_csv ? "results"
                                                                                      : NULL;
}

static mf_status read_tasks_and_spans(reading *self, bool wants_spans, bool wants_tasks)
{
    const mf_ascend_profile *profile = &self->profile;
    if (profile->timelines.count > 0)
        return read_timeline_form(self, wants_spans, wants_tasks) == MF_OK
                   ? MF_OK
                   : refuse_damaged(self, profile->timelines.items[0]);
    if (profile->database)
        return read_database_form(self, wants_spans, wants_tasks) == MF_OK
                   ? MF_OK
                   : refuse_damaged(self, profile->database);
    return MF_OK;
}

static mf_status read_everything(reading *self, const char *form, request asked)
{
    mf_context *ctx = self->ctx;
    const bool is_only_hccl = mf_equal(form, "hccl");
    const bool wants_tasks =
        asked.wants_tasks && !(asked.prefers_stored && has_framework_results(ctx, &self->profile));
    const char *problem = NULL;
    if ((wants_tasks || is_only_hccl) && has_hccl_database(self) &&
        !read_hccl_databases(self, &problem)) {
        if (is_only_hccl) {
            mf_fail(ctx, "%s", problem);
            return refuse_damaged(self, NULL);
        }
        report_loss(ctx, "data.unreadable", mf_tr(ctx, "A database is passed over. %s.", problem),
                    mf_tr(ctx, "The other files of the profile are used instead."));
    }
    if (self->profile.level == 0)
        warn_of_level_0(self);
    if (mf_equal(form, "csv"))
        return read_csv_form(self);
    if (!is_only_hccl)
        return read_tasks_and_spans(self, true, wants_tasks && self->hccl.task_count == 0);
    MF_TRY(begin_timeline(self));
    add_hccl_spans(self);
    sort_timeline(self);
    return MF_OK;
}

/* Reads as little as gives the tasks. A damaged database is an error here, not a reason to answer
 * from another file: msprof's figures come from it. */
static mf_status read_only_tasks(reading *self, const char **form, request asked)
{
    if (self->profile.level == 0)
        return refuse_level_0(self);
    const char *problem = NULL;
    if (!has_hccl_database(self)) {
        MF_TRY(read_tasks_and_spans(self, false, true));
    } else if (read_hccl_databases(self, &problem)) {
        *form = "hccl";
    } else {
        mf_fail(self->ctx, "%s", problem);
        return refuse_damaged(self, NULL);
    }
    if (self->hccl.task_count > 0 || (asked.takes_stored && stored_results(&self->profile)))
        return MF_OK;
    return refuse_without_tasks(self);
}

static void describe(const reading *self, const char *key, const char *value)
{
    if (value && self->timeline)
        mf_timeline_set_metadata(self->timeline, key, value);
    else if (value)
        MF_APPEND(self->ctx, mf_table_create(self->ctx, &mf_metadata_table), mf_cell_text(key),
                  mf_cell_text(value));
}

static void describe_number(const reading *self, const char *key, int64_t value)
{
    describe(self, key, value == MF_NULL_INT ? NULL : mf_format(self->ctx, "%" PRId64, value));
}

static void declare_roles(mf_context *ctx)
{
    static const struct {
        const char *cat;
        mf_span_role role;
    } ROLES[] = {{"kernel", MF_SPAN_KERNEL},         {"comm_op", MF_SPAN_COLLECTIVE},
                 {"npu_memcpy", MF_SPAN_COPY},       {"npu_task", MF_SPAN_STREAM_TASK},
                 {"step_trace", MF_SPAN_ITERATION},  {"comm_task", MF_SPAN_PEER_TASK},
                 {"cann_api", MF_SPAN_CALL},         {"cpu_op", MF_SPAN_OPERATOR},
                 {"mstx", MF_SPAN_ANNOTATION},       {"user_annotation", MF_SPAN_ANNOTATION},
                 {"python_function", MF_SPAN_FRAME}, {"enqueue", MF_SPAN_QUEUE},
                 {"dequeue", MF_SPAN_QUEUE},         {"GC", MF_SPAN_PAUSE}};
    for (size_t i = 0; i < MF_COUNT_OF(ROLES); i++)
        mf_declare_role(ctx, ROLES[i].cat, ROLES[i].role);
    mf_declare_link_type(ctx, "HostToDevice", MF_LINK_LAUNCH);
    mf_declare_link_type(ctx, "async_npu", MF_LINK_ISSUE);
    mf_declare_link_type(ctx, "async_task_queue", MF_LINK_HANDOVER);
    mf_declare_link_type(ctx, "fwdbwd", MF_LINK_BACKWARD);
}

static void finish(reading *self, const char *form)
{
    const int64_t rank = assign_ranks(self);
    describe(self, "ascend.form", form);
    describe(self, "ascend.rank_origin", self->is_rank_numbered ? "numbered" : "named");
    describe(self, "ascend.host", self->profile.host);
    describe(self, "ascend.chip", self->profile.chip);
    describe_number(self, "ascend.device", self->profile.device);
    describe_number(self, "ascend.level", self->profile.level);
    describe_number(self, "ascend.world_size", self->profile.world_size);
    if (!self->timeline) {
        mf_source_summary summary = mf_source_summary_create();
        summary.rank = rank;
        summary.dropped = self->dropped_task_count;
        mf_describe_source(self->ctx, &summary);
        return;
    }
    declare_roles(self->ctx);
    publish_facts(self);
    assign_steps(self);
    mf_timeline_set_rank(self->timeline, rank);
    mf_timeline_add_dropped(self->timeline, self->dropped_task_count);
    mf_timeline_finish(self->timeline);
}

static categories intern_categories(mf_context *ctx)
{
    return (categories){.kernel = mf_intern(ctx, "kernel"),
                        .comm_op = mf_intern(ctx, "comm_op"),
                        .comm_kernel = mf_intern(ctx, "comm_kernel"),
                        .comm_task = mf_intern(ctx, "comm_task"),
                        .npu_memcpy = mf_intern(ctx, "npu_memcpy"),
                        .npu_task = mf_intern(ctx, "npu_task"),
                        .cann_api = mf_intern(ctx, "cann_api"),
                        .overlap_analysis = mf_intern(ctx, "overlap_analysis"),
                        .step_trace = mf_intern(ctx, "step_trace"),
                        .mstx = mf_intern(ctx, "mstx"),
                        .host_to_device = mf_intern(ctx, "HostToDevice"),
                        .python_to_device = mf_intern(ctx, "async_npu")};
}

static mf_status run(mf_context *ctx)
{
    reading self = {.ctx = ctx, .cats = intern_categories(ctx), .hccl.ctx = ctx};
    if (!mf_ascend_open(ctx, ctx->source->path, &self.profile)) {
        mf_hint(ctx, "name a PROF_*, *_ascend_pt or *_ascend_ms folder, a parent of several, or a "
                     "file out of one");
        return mf_fail(ctx, "%s is no Ascend profile", ctx->source->path);
    }
    for (size_t i = 0; i < self.profile.oddities.count; i++)
        mf_warn(ctx, "%s", self.profile.oddities.items[i]);
    const bool wants_spans = mf_option_bool(ctx, "spans");
    const char *form = best_form(&self);
    if (!form)
        return self.profile.level == 0 && !wants_spans ? refuse_level_0(&self)
                                                       : refuse_empty(&self);
    const request asked = read_request(ctx);
    MF_TRY(wants_spans ? read_everything(&self, form, asked)
                       : read_only_tasks(&self, &form, asked));
    finish(&self, form);
    return MF_OK;
}

static const mf_component msprof = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "msprof",
    .help = "Reads Ascend profiles: PROF_*, *_ascend_pt and *_ascend_ms folders, or files of them.",
    .options = MF_OPTIONS(
        {"spans", MF_OPTION_BOOL, "true",
         "Fill the timeline tables. Without it, only the communication tasks are read."}),
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES, &hccl_ops_table, &hccl_tasks_table,
                            &mf_stated_totals_table),
    .probe = mf_ascend_probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &msprof)
