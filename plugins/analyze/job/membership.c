/* The findings about the set of ranks: which are missing, numbered, or no rank at all. */
#include "job.h"

#include <inttypes.h>
#include <moeflow/sdk/draft/roles.h>
#include <moeflow/sdk/timeline/selection.h>

#define MAX_LISTED_RUNS 12
#define MAX_LISTED_TRACES 4

/* Written by runs, since a profile may claim any world size. */
static const char *missing_text(const job *self)
{
    const mf_job *model = &self->model;
    mf_buffer list = mf_buffer_create(self->ctx);
    int64_t next = 0;
    for (uint32_t i = 0, run = 0; i <= model->workers.count && next < model->world_size; i++) {
        const int64_t present =
            MF_MIN(i < model->workers.count ? rank_of(self, i) : INT64_MAX, model->world_size);
        if (present > next && run++ == MAX_LISTED_RUNS) {
            mf_put(&list, ", ...");
            break;
        }
        if (present > next)
            mf_putf(&list, "%s%" PRId64, run > 1 ? ", " : "", next);
        if (present > next && present - 1 > next)
            mf_putf(&list, "%s%" PRId64, present - next == 2 ? ", " : "-", present - 1);
        next = MF_MAX(next, mf_add_ns(present, 1));
    }
    return mf_buffer_text(&list);
}

static void report_missing_ranks(const job *self)
{
    mf_context *ctx = self->ctx;
    const char *list = missing_text(self);
    mf_warn(ctx, "missing ranks: %s", list);
    mf_finding finding = mf_finding_create(ctx, "data.missing_ranks", MF_MEDIUM);
    mf_finding_subject_text(&finding, "missing", list);
    finding.title = mf_tr(ctx, "Missing ranks: %s", list);
    mf_finding_evidence(&finding, "sources",
                        mf_tr(ctx,
                              "The input has %zu ranks of a job of at least %lld. A slow rank "
                              "among the others shows only as long communication on these.",
                              self->model.workers.count, (long long)self->model.world_size));
    finding.advice = mf_tr(ctx, "Add the profiles of the other ranks.");
    mf_finding_add(ctx, &finding);
}

static void report_numbered_ranks(const job *self)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "data.ranks_numbered", MF_INFO);
    finding.title =
        mf_tr(ctx, "%zu device(s) name no rank, and were numbered", self->numbered_count);
    mf_finding_evidence(&finding, mf_workers_table.name,
                        mf_tr(ctx, "The numbers follow the path, the host and the device id. They "
                                   "may differ from the ranks of the job."));
    finding.advice = mf_tr(ctx, "Keep profiler_info_<rank>.json with each profile.");
    mf_finding_add(ctx, &finding);
}

static void report_empty_ranks(const job *self)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, "data.rank_not_compared", MF_MEDIUM);
    mf_ranks ranks = {0};
    for (size_t i = 0; i < self->empty_captures.count; i++) {
        const uint32_t capture = self->empty_captures.items[i];
        const mf_capture_record *record = &self->records[capture];
        if (!(record->flags & MF_CAPTURE_NAMES_RANK) ||
            mf_job_find_worker(&self->model, record->rank) != MF_NO_GROUP)
            continue;
        *MF_PUSH(ctx, &ranks) = record->rank;
        if (ranks.count <= MAX_LISTED_TRACES)
            mf_finding_evidence(
                &finding, "sources",
                mf_tr(ctx, "%s gives no usable times of kernels, steps or communication.",
                      ctx->sources[self->model.captures.items[capture].source]->path));
    }
    if (ranks.count == 0)
        return;
    const char *list = mf_ranks_text(ctx, &ranks);
    mf_finding_subject_text(&finding, "left_out", list);
    finding.title = mf_tr(ctx, "Rank(s) %s are not compared with the others", list);
    finding.advice = mf_tr(ctx, "Export or copy their profiles again.");
    mf_finding_add(ctx, &finding);
}

void report_membership(const job *self)
{
    report_empty_ranks(self);
    if (self->model.workers.count < 2)
        return;
    if (self->model.has_missing_ranks && mf_selection_get(self->ctx).ranks.count == 0)
        report_missing_ranks(self);
    if (self->numbered_count > 0)
        report_numbered_ranks(self);
}

void report_other_traces(mf_context *ctx)
{
    const mf_table *metadata = mf_table_find(ctx, "metadata");
    const mf_str *keys = mf_find_strs(metadata, "key");
    const mf_str wanted = mf_intern(ctx, MF_METADATA_NO_RUN);
    mf_finding finding = mf_finding_create(ctx, "data.not_a_run", MF_INFO);
    size_t count = 0;
    for (size_t row = 0; keys && row < metadata->row_count; row++) {
        if (keys[row] != wanted || count++ >= MAX_LISTED_TRACES)
            continue;
        const char *path = ctx->sources[mf_ints(ctx, metadata, "source")[row]]->path;
        mf_finding_evidence(
            &finding, "sources",
            mf_equal(mf_text(ctx, mf_strs(ctx, metadata, "value")[row]), "frontend")
                ? mf_tr(ctx, "%s is of a server's frontend, which runs no model.", path)
                : mf_tr(ctx, "%s records the capture of graphs, which happens once.", path));
    }
    if (count == 0)
        return;
    finding.title = mf_tr(ctx, "%zu trace(s) show no run of the job, and count as no rank", count);
    finding.advice = mf_tr(ctx, "To analyze such a trace, give it alone.");
    mf_finding_add(ctx, &finding);
}
