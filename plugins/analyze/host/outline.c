#include "outline.h"

#include "trace.h"

static const struct {
    uint32_t needed;
    const char *columns;
} dependent_columns[] = {
    {KNOWS_SWITCHES, "run_ns,open_ns,switches,cpu_changes,busy_share,busy_us,idle_us,on_cpu_us,"
                     "switches_per_s,total_run_ns"},
    {KNOWS_STATES, "preempted,preempt_wait_ns,max_wait_ns,unsplit_ns,wait_us,descheduled_us"},
    {KNOWS_WAKES, "wake_wait_ns,sleep_ns,asleep_us"},
    {KNOWS_MIGRATIONS, "migrations"},
    {KNOWS_HARDIRQS, "hardirq_count,hardirq_ns,hardirq_us"},
    {KNOWS_SOFTIRQS, "softirq_count,softirq_ns,softirq_us"},
    {KNOWS_IRQS, "irq_us,irq_share,interrupted_us"},
};

static bool is_known(const outline *self, const char *column)
{
    for (size_t i = 0; i < MF_COUNT_OF(dependent_columns); i++) {
        if (mf_list_contains(dependent_columns[i].columns, column))
            return self->knowledge & dependent_columns[i].needed;
    }
    return true;
}

const char *with_source(const outline *self, const char *columns)
{
    return self->has_several ? mf_format(self->ctx, "source,%s", columns) : columns;
}

void add_section(const outline *self, const mf_table_decl *table, uint32_t needed,
                 mf_section section)
{
    mf_context *ctx = self->ctx;
    mf_buffer known = mf_buffer_create(ctx);
    mf_buffer unknown = mf_buffer_create(ctx);
    for (const mf_column_decl *column = table->columns; column->name; column++)
        mf_put_list_item(is_known(self, column->name) ? &known : &unknown, column->name);
    section.table = table->name;
    section.columns = with_source(self, mf_buffer_text(&known));
    if (needed && !(self->knowledge & needed))
        section.text = mf_tr(ctx, "Unknown: the trace lacks the events that would tell.");
    else if (unknown.size_bytes > 0)
        section.text =
            mf_tr(ctx, "%s Unknown, and not shown: %s.", section.text, mf_buffer_text(&unknown));
    mf_report_section(ctx, &section);
}
