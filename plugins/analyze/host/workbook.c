/* The five sheets and the charts of the ftrace tool that `moeflow host` replaces. */
#include "parts.h"

#include <moeflow/sdk/report/workbook.h>

#define CHARTED_NAMES 10
#define CHARTED_THREADS_PER_NAME 20

#define SECONDS_COLUMN(name, help)                                                                 \
    {                                                                                              \
        (name), MF_INT, 9, 0, "s", (help)                                                          \
    }
#define CPU_COLUMN MF_INT_COLUMN("cpu", "", "The CPU.")
#define COMM_COLUMN MF_STR_COLUMN("comm", "The thread's name.")
#define PID_COLUMN MF_INT_COLUMN("pid", "", "The thread id.")
#define FIGURE_COLUMNS                                                                             \
    SECONDS_COLUMN("running_s", "Time on a CPU, less interrupts."),                                \
        SECONDS_COLUMN("sleeping_s", "Time asleep."),                                              \
        SECONDS_COLUMN("runnable_s", "Time runnable without a CPU."),                              \
        MF_INT_COLUMN("cs_count", "", "Times switched out."),                                      \
        MF_INT_COLUMN("migrate_count", "", "Migrations."),                                         \
        MF_INT_COLUMN("irq_total_count", "", "Interrupts taken."),                                 \
        SECONDS_COLUMN("irq_total_time_s", "Time in interrupts.")
#define IRQ_COLUMNS                                                                                \
    MF_STR_COLUMN("irq_type", "hard or soft."), MF_INT_COLUMN("irq_id", "", "Its number."),        \
        MF_STR_COLUMN("irq_name", "Its name."),                                                    \
        MF_INT_COLUMN("irq_count", "", "Completed handlers."),                                     \
        SECONDS_COLUMN("irq_time_s", "Their time.")
#define SHEET_FIGURE_COUNT 7

const mf_table_decl tasks_sheet_table = {
    "task_summary", "Each thread on each CPU, for the workbook.", MF_TABLE_CROSSES,
    MF_COLUMNS(CPU_COLUMN, COMM_COLUMN, PID_COLUMN, FIGURE_COLUMNS)};
const mf_table_decl names_sheet_table = {"task_summary_by_comm",
                                         "Each thread name, for the workbook.", MF_TABLE_CROSSES,
                                         MF_COLUMNS(COMM_COLUMN, FIGURE_COLUMNS)};
const mf_table_decl threads_sheet_table = {"task_summary_by_process_pid",
                                           "Each thread, for the workbook.", MF_TABLE_CROSSES,
                                           MF_COLUMNS(COMM_COLUMN, PID_COLUMN, FIGURE_COLUMNS)};
const mf_table_decl task_irqs_sheet_table = {
    "task_irq_detail", "Each interrupt of each thread on each CPU, for the workbook.",
    MF_TABLE_CROSSES, MF_COLUMNS(CPU_COLUMN, COMM_COLUMN, PID_COLUMN, IRQ_COLUMNS)};
const mf_table_decl thread_irqs_sheet_table = {
    "proc_irq_detail", "Each interrupt of each thread, for the workbook.", MF_TABLE_CROSSES,
    MF_COLUMNS(COMM_COLUMN, PID_COLUMN, IRQ_COLUMNS,
               MF_STR_COLUMN("chart_label", "The thread and the interrupt."))};

static void put_figures(const trace *events, mf_table *table, size_t row, const account *its)
{
    const bool is_shifted = events->has_shifted_states;
    const int64_t figures[SHEET_FIGURE_COUNT] = {
        MF_MAX(account_on_cpu_ns(its) - account_irq_ns(its), 0),
        is_shifted ? MF_NULL_INT : mf_add_ns(its->of[SLEEP_NS], its->of[UNSPLIT_NS]),
        is_shifted ? MF_NULL_INT : account_wait_ns(its),
        its->of[SWITCHES],
        its->of[MIGRATIONS],
        its->of[HARDIRQ_COUNT] + its->of[SOFTIRQ_COUNT],
        account_irq_ns(its)};
    for (size_t i = 0; i < SHEET_FIGURE_COUNT; i++)
        table->columns[table->column_count - SHEET_FIGURE_COUNT + i].ints[row] = figures[i];
}

static void publish_task_sheets(const trace *events, const ledger *books)
{
    mf_context *ctx = events->ctx;
    mf_table *tasks = mf_table_create(ctx, &tasks_sheet_table);
    for (size_t place = 0; place < books->places.count; place++) {
        const int64_t *key = mf_groups_key(&books->places, place);
        const uint32_t thread = (uint32_t)key[PLACE_THREAD];
        const size_t row = MF_APPEND(ctx, tasks, cpu_cell(events, (uint32_t)key[PLACE_CPU]),
                                     comm_cell(events, thread), tid_cell(events, thread));
        put_figures(events, tasks, row, &books->place_accounts.items[place]);
    }
    mf_table *threads = mf_table_create(ctx, &threads_sheet_table);
    mf_table *names = mf_table_create(ctx, &names_sheet_table);
    mf_groups comms = mf_groups_create(ctx, 1);
    account *sums = MF_NEW(ctx, account, events->thread_count);
    for (uint32_t thread = 0; thread < events->thread_count; thread++) {
        if (thread == events->idle)
            continue;
        put_figures(events, threads,
                    MF_APPEND(ctx, threads, comm_cell(events, thread), tid_cell(events, thread)),
                    &books->threads[thread]);
        const uint32_t name = mf_groups_add(&comms, MF_KEY(events->comms[thread]));
        if (name == names->row_count)
            MF_APPEND(ctx, names, comm_cell(events, thread));
        account_add(&sums[name], &books->threads[thread]);
        put_figures(events, names, name, &sums[name]);
    }
    mf_table_sort(ctx, tasks, "cpu,-running_s,pid");
    mf_table_sort(ctx, threads, "-running_s,pid");
    mf_table_sort(ctx, names, "-running_s,comm");
}

static void publish_irq_sheet(const trace *events, const ledger *books, bool is_by_cpu)
{
    mf_context *ctx = events->ctx;
    const handler_totals *totals = is_by_cpu ? &books->place_handlers : &books->handlers;
    mf_table *table =
        mf_table_create(ctx, is_by_cpu ? &task_irqs_sheet_table : &thread_irqs_sheet_table);
    for (size_t group = 0; group < totals->sums.count; group++) {
        const int64_t *key = mf_groups_key(&totals->keys, group);
        const uint32_t thread = (uint32_t)key[HANDLER_THREAD];
        const uint32_t irq = (uint32_t)key[HANDLER_IRQ];
        const handler_total *sum = &totals->sums.items[group];
        if (thread == NONE || thread == events->idle)
            continue;
        if (is_by_cpu) {
            MF_APPEND(ctx, table, cpu_cell(events, sum->main_cpu), comm_cell(events, thread),
                      tid_cell(events, thread), IRQ_CELLS(events, books, irq),
                      mf_cell_int(sum->count), mf_cell_int(sum->self_ns));
            continue;
        }
        const char *label =
            mf_format(ctx, "%s %lld: %s", mf_text(ctx, events->comms[thread]),
                      (long long)events->thread_ids[thread],
                      mf_text(ctx, (mf_str)mf_groups_key(&books->irqs, irq)[IRQ_NAME]));
        MF_APPEND(ctx, table, comm_cell(events, thread), tid_cell(events, thread),
                  IRQ_CELLS(events, books, irq), mf_cell_int(sum->count), mf_cell_int(sum->self_ns),
                  mf_cell_text(label));
    }
    mf_table_sort(ctx, table, "-irq_time_s,pid");
}

void publish_sheet_tables(const trace *events, const ledger *books)
{
    publish_task_sheets(events, books);
    publish_irq_sheet(events, books, true);
    publish_irq_sheet(events, books, false);
}

static void chart_threads_of(mf_context *ctx, const char *comm)
{
    const struct {
        const char *title, *value;
    } charts[] = {{mf_tr(ctx, "%s: Context Switches", comm), "cs_count"},
                  {mf_tr(ctx, "%s: Migrations", comm), "migrate_count"},
                  {mf_tr(ctx, "%s: Interrupt Time", comm), "irq_total_time_s"}};
    for (size_t i = 0; i < MF_COUNT_OF(charts); i++)
        mf_workbook_chart(ctx, &(mf_sheet_chart){threads_sheet_table.name, charts[i].title, "pid",
                                                 charts[i].value, CHARTED_THREADS_PER_NAME, "comm",
                                                 comm});
}

void describe_workbook(mf_context *ctx)
{
    const mf_table *names = mf_table_find(ctx, names_sheet_table.name);
    if (!names)
        return;
    /* One trace gives the old tool's columns; several need theirs told apart. */
    const bool shows_source = mf_table_get(ctx, traces_table.name)->row_count > 1;
    const mf_table_decl *const sheets[] = {SHEET_TABLES};
    for (size_t i = 0; i < MF_COUNT_OF(sheets); i++) {
        mf_buffer columns = mf_buffer_create(ctx);
        for (const mf_column_decl *column = sheets[i]->columns; column->name; column++)
            mf_put_list_item(&columns, column->name);
        if (shows_source)
            mf_put_list_item(&columns, "source");
        mf_workbook_sheet(ctx, &(mf_sheet){MF_ORDER_DETAIL + (int)i, sheets[i]->name,
                                           sheets[i]->name, mf_buffer_text(&columns), NULL});
    }
    mf_workbook_chart(ctx, &(mf_sheet_chart){names->name, mf_tr(ctx, "Top 10 by Running Time"),
                                             "comm", "running_s", .max_labels = CHARTED_NAMES});
    const uint32_t *rows = mf_table_order(ctx, names, "-running_s");
    for (size_t i = 0; i < MF_MIN(names->row_count, CHARTED_NAMES); i++)
        chart_threads_of(ctx, text_of((record){ctx, names, rows[i]}, "comm"));
    mf_workbook_chart(ctx, &(mf_sheet_chart){thread_irqs_sheet_table.name,
                                             mf_tr(ctx, "Top 10 Interrupts by Time"), "chart_label",
                                             "irq_time_s", .max_labels = CHARTED_NAMES});
    mf_workbook_chart(ctx,
                      &(mf_sheet_chart){thread_irqs_sheet_table.name,
                                        mf_tr(ctx, "Top 10 Interrupts by Count"), "chart_label",
                                        "irq_count", .max_labels = CHARTED_NAMES});
}
