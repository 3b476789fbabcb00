/* The report's sections and charts on a scheduler trace. */
#include "outline.h"
#include "parts.h"

#define CHART_FILE "host_schedule"
#define EVIDENCE (MF_ORDER_EVIDENCE + 75)
#define DETAIL (MF_ORDER_DETAIL + 70)
#define MAX_CHARTED_CPUS 32
#define MAX_CHARTED_IRQS 10

static void add_evidence(const outline *self)
{
    mf_context *ctx = self->ctx;
    add_section(self, &waits_table, KNOWS_STATES,
                (mf_section){EVIDENCE, mf_tr(ctx, "Host Threads Waiting For A CPU"),
                             mf_tr(ctx, "A thread that is runnable but has no CPU is starved. "
                                        "Sleep is not counted."),
                             .sort = "-wait_us", .in_prompt = true});
    add_section(
        self, &holders_table, KNOWS_STATES,
        (mf_section){EVIDENCE + 1, mf_tr(ctx, "Who Held The CPU"),
                     mf_tr(ctx, "The main holders, for the threads with the longest waits."),
                     .sort = "-held_us", .in_prompt = true});
    add_section(self, &rates_table, 0,
                (mf_section){EVIDENCE + 2, mf_tr(ctx, "Host Switches, Migrations And Interrupts"),
                             mf_tr(ctx, "The busiest threads first. A warning starts at 1,000 "
                                        "switches or 10 moves a second, or 1 %% in interrupts."),
                             .sort = "-on_cpu_us", .in_prompt = true});
    add_section(self, &coverage_table, 0,
                (mf_section){EVIDENCE + 3, mf_tr(ctx, "What The Scheduler Trace Can Tell"),
                             mf_tr(ctx, "A figure whose events were not recorded is unknown, even "
                                        "where a table holds 0."),
                             .in_prompt = true});
}

static void add_details(const outline *self)
{
    mf_context *ctx = self->ctx;
    const char *busiest_first = mf_tr(ctx, "The busiest first.");
    add_section(self, &threads_table, 0,
                (mf_section){DETAIL, mf_tr(ctx, "Host Threads"), busiest_first, .sort = "-run_ns"});
    add_section(self, &names_table, 0,
                (mf_section){DETAIL + 1, mf_tr(ctx, "Host Threads By Name"), busiest_first,
                             .sort = "-run_ns"});
    add_section(
        self, &processes_table, KNOWS_PROCESSES,
        (mf_section){DETAIL + 2, mf_tr(ctx, "Host Processes"), busiest_first, .sort = "-run_ns"});
    add_section(
        self, &cpus_table, 0,
        (mf_section){DETAIL + 3, mf_tr(ctx, "Host CPUs"), busiest_first, .sort = "-busy_us"});
    add_section(
        self, &irqs_table, KNOWS_IRQS,
        (mf_section){DETAIL + 4, mf_tr(ctx, "Host Interrupts"),
                     mf_tr(ctx, "Interrupts without handler events, such as the local timer "
                                "of x86, are invisible."),
                     .sort = "-self_ns"});
    add_section(self, &thread_irqs_table, KNOWS_IRQS,
                (mf_section){DETAIL + 5, mf_tr(ctx, "Interrupts By Thread"),
                             mf_tr(ctx, "The longest first."), .sort = "-time_us"});
    add_section(self, &summary_table, 0,
                (mf_section){DETAIL + 6, mf_tr(ctx, "Scheduler Traces"),
                             .text = mf_tr(ctx, "Event counts include the idle task.")});
}

static bool has_rows(mf_context *ctx, const mf_table_decl *decl)
{
    const mf_table *table = mf_table_find(ctx, decl->name);
    return table && table->row_count > 0;
}

/* Charts draw rows in their table's order, so the largest are copied in that order. */
static const char *copy_largest(const outline *self, const mf_table_decl *to,
                                const mf_table_decl *from, const char *keys)
{
    mf_context *ctx = self->ctx;
    const mf_table *all = mf_table_get(ctx, from->name);
    mf_table *copy = mf_table_create(ctx, to);
    if (self->has_several)
        mf_table_add_column(ctx, copy, &mf_column_find(all, "source")->decl);
    mf_table_copy_rows(ctx, copy, all, mf_table_order(ctx, all, keys), all->row_count);
    return to->name;
}

static void add_charts(const outline *self)
{
    mf_context *ctx = self->ctx;
    if (has_rows(ctx, &thread_times_table))
        mf_report_chart(ctx, &(mf_chart){EVIDENCE, CHART_FILE, "stacked",
                                         mf_tr(ctx, "Host Threads That Want The Most CPU"),
                                         thread_times_table.name, with_source(self, "comm,tid"),
                                         "state", .value = "time_us"});
    if (has_rows(ctx, &cpus_table) && self->knowledge & KNOWS_SWITCHES)
        mf_report_chart(
            ctx, &(mf_chart){EVIDENCE + 1, CHART_FILE, "bar", mf_tr(ctx, "Busiest CPUs"),
                             copy_largest(self, &cpu_chart_table, &cpus_table, "-busy_share"),
                             with_source(self, "cpu"), NULL, "busy_share",
                             .max_labels = MAX_CHARTED_CPUS});
    if (has_rows(ctx, &irqs_table))
        mf_report_chart(
            ctx, &(mf_chart){EVIDENCE + 2, CHART_FILE, "bar", mf_tr(ctx, "Longest Interrupts"),
                             copy_largest(self, &irq_chart_table, &irqs_table, "-self_ns"),
                             with_source(self, "name,number"), "kind", "self_ns",
                             .max_labels = MAX_CHARTED_IRQS});
    mf_report_color(ctx, "running", "#4e9a6b");
    mf_report_color(ctx, "interrupted", "#e8a33d");
    mf_report_color(ctx, "descheduled", "#d1453b");
}

void describe_schedule(mf_context *ctx)
{
    const mf_table *traces = mf_table_get(ctx, traces_table.name);
    outline self = {.ctx = ctx, .has_several = traces->row_count > 1};
    for (size_t row = 0; row < traces->row_count; row++)
        self.knowledge |= (uint32_t)int_of((record){ctx, traces, row}, "knowledge");
    if (traces->row_count == ctx->source_count || mf_option_bool(ctx, "required"))
        mf_report_title(ctx, "Host Scheduler Analysis");
    add_evidence(&self);
    add_details(&self);
    add_charts(&self);
}
