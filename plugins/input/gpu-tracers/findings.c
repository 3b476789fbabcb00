/* What a capture lacks. */
#include "state.h"

#define LARGE_LOSS_ONE_IN 100
#define LARGE_GRAPH_SHARE 0.2

static void add_finding(const capture *self, mf_finding *finding, const char *kind)
{
    mf_context *ctx = self->ctx;
    mf_finding_subject_text(finding, "kind", kind);
    mf_finding_evidence(finding, "sources",
                        mf_tr(ctx, "%s holds %lld kernel(s) and %lld call(s).", ctx->source->path,
                              (long long)self->kernel_count, (long long)self->call_count));
    mf_finding_add(ctx, finding);
}

static void report_timeless(const capture *self)
{
    mf_context *ctx = self->ctx;
    const bool is_large =
        self->timeless_count * LARGE_LOSS_ONE_IN >= (int64_t)mf_timeline_span_count(self->timeline);
    mf_finding finding = mf_finding_create(ctx, "data.dropped", is_large ? MF_MEDIUM : MF_LOW);
    finding.title = mf_tr(ctx, "Dropped %lld record(s) without a usable start and end.",
                          (long long)self->timeless_count);
    finding.advice = mf_tr(ctx, "Totals leave them out. A range that is still open when the "
                                "recording stops has no end.");
    mf_warn(ctx, "%s: %s", ctx->source->path, finding.title);
    mf_finding_subject_int(&finding, "count", self->timeless_count);
    add_finding(self, &finding, "bad_time");
}

static void report_missing(const capture *self)
{
    mf_context *ctx = self->ctx;
    const bool has_kernels = self->kernel_count > 0;
    mf_finding finding =
        mf_finding_create(ctx, "data.not_recorded", has_kernels ? MF_LOW : MF_MEDIUM);
    finding.title =
        has_kernels ? mf_tr(ctx, "The capture has no runtime calls: kernels and exchanges are "
                                 "analyzed, but not why the GPU stands idle.")
                    : mf_tr(ctx, "The capture has no kernels: only its copies, calls and ranges "
                                 "are analyzed.");
    finding.advice = mf_tr(ctx, "Record again with `%s`.", self->record_hint);
    add_finding(self, &finding, has_kernels ? "calls" : "kernels");
}

static void report_graphs(const capture *self)
{
    mf_context *ctx = self->ctx;
    const double share = mf_ratio(self->graph_ns, self->task_ns);
    mf_finding finding = mf_finding_create(ctx, "data.whole_graphs",
                                           share >= LARGE_GRAPH_SHARE ? MF_MEDIUM : MF_LOW);
    finding.title = mf_tr(ctx,
                          "%lld CUDA graph launch(es), %.0f %% of the GPU's time, were traced "
                          "without their kernels: each counts as one compute kernel.",
                          (long long)self->graph_count, 100 * share);
    finding.advice = mf_tr(ctx, "Stages and exchanges inside the graphs were not checked. Record "
                                "again with `nsys profile --cuda-graph-trace=node`.");
    add_finding(self, &finding, "graphs");
}

void report_capture(const capture *self)
{
    mf_timeline_add_dropped(self->timeline, self->timeless_count + self->bystander_count);
    if (self->timeless_count > 0)
        report_timeless(self);
    if (self->bystander_count > 0)
        mf_note(self->ctx, "%s: %lld record(s) of processes that run no kernel are left out.",
                self->ctx->source->path, (long long)self->bystander_count);
    if (self->kernel_count == 0 || self->call_count == 0)
        report_missing(self);
    if (self->graph_count > 0)
        report_graphs(self);
}
