/* kernel_details, op_summary and task_time. */
#include "forms.h"

#include <moeflow/sdk/draft/coarse_times.h>
#include <moeflow/sdk/draft/device_results.h>

#define NAME_COLUMN "Name|Op Name|kernel_name"
#define START_COLUMN "Start Time(us)|Task Start Time(us)|Task Start Time|task_start(us)"
#define DURATION_COLUMN "Duration(us)|Task Duration(us)|task_time(us)"
#define MICROSECOND_DECIMALS 3

static mf_str text_or_null(mf_csv *csv, int column)
{
    return mf_csv_is_missing(csv, column) ? MF_NULL_STR : mf_csv_str(csv, column);
}

/* An id serves only to join and to group, so a bad one is not worth the row. */
static int64_t number_or_null(const mf_csv *csv, int column, int decimals)
{
    int64_t value = 0;
    return mf_parse_decimal(mf_csv_text(csv, column), mf_csv_size(csv, column), decimals, &value)
               ? value
               : MF_NULL_INT;
}

static mf_status read_file(reading *self, const char *path, kernel_rows *rows,
                           bool *are_starts_void)
{
    mf_context *ctx = self->ctx;
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path, NAME_COLUMN "," START_COLUMN "," DURATION_COLUMN, &csv));
    const int name = mf_csv_column(csv, NAME_COLUMN);
    const int start = mf_csv_column(csv, START_COLUMN);
    const int duration = mf_csv_column(csv, DURATION_COLUMN);
    const int device = mf_csv_column(csv, "Device_id|Device id");
    const int stream = mf_csv_column(csv, "Stream ID|stream_id");
    const int task = mf_csv_column(csv, "Task ID|task_id");
    const int step = mf_csv_column(csv, "Step Id");
    const int op_type = mf_csv_column(csv, "Type|OP Type");
    const int core_type = mf_csv_column(csv, "Accelerator Core|Task Type|kernel_type");
    size_t bad_count = 0;
    const size_t first_row = rows->count;
    const char *first_fault = NULL;
    mf_csv_watch_starts(csv, start, duration, are_starts_void);
    while (mf_csv_next(csv)) {
        int64_t start_ns = number_or_null(csv, start, MICROSECOND_DECIMALS);
        const int64_t duration_ns = number_or_null(csv, duration, MICROSECOND_DECIMALS);
        if (start_ns == MF_NULL_INT || duration_ns < 0) {
            if (bad_count++ == 0)
                first_fault =
                    mf_tr(ctx, "line %zu has \"%s\"", mf_csv_line(csv),
                          mf_text(ctx, mf_csv_str(csv, duration_ns < 0 ? duration : start)));
            continue;
        }
        start_ns = mf_add_ns(start_ns, epoch_shift_ns(self, start_ns));
        *MF_PUSH(ctx, rows) = (kernel_row){.time = {start_ns, mf_add_ns(start_ns, duration_ns)},
                                           .device = number_or_null(csv, device, 0),
                                           .stream = number_or_null(csv, stream, 0),
                                           .task = number_or_null(csv, task, 0),
                                           .step = number_or_null(csv, step, 0),
                                           .name = mf_csv_str(csv, name),
                                           .op_type = text_or_null(csv, op_type),
                                           .core_type = text_or_null(csv, core_type)};
    }
    MF_TRY(mf_csv_close(csv));
    if (bad_count > 0 && rows->count == first_row) {
        mf_hint(
            ctx,
            "give the file as the profiler wrote it: times are microseconds with a decimal point");
        return mf_fail(ctx, "%s: no row has a start and a duration: %s", path, first_fault);
    }
    self->dropped_task_count += (int64_t)bad_count;
    if (bad_count > 0)
        report_loss(ctx, "data.dropped",
                    mf_tr(ctx, "%s: %zu row(s) without a start or a duration were dropped; %s.",
                          path, bad_count, first_fault),
                    mf_tr(ctx, "Export the profile again."));
    return MF_OK;
}

static mf_status read_files(reading *self, const mf_texts *paths, kernel_rows *rows,
                            bool *are_starts_void)
{
    for (size_t i = 0; i < paths->count; i++)
        MF_TRY(read_file(self, paths->items[i], rows, are_starts_void));
    return MF_OK;
}

/* Gives no rows when their starts are void, since they are joined to the timeline by them. */
mf_status read_kernel_csvs(reading *self, const mf_texts *paths, kernel_rows *rows)
{
    bool are_starts_void = false;
    MF_TRY(read_files(self, paths, rows, &are_starts_void));
    if (are_starts_void)
        rows->count = 0;
    return MF_OK;
}

bool is_op_row(const reading *self, const kernel_row *row)
{
    const char *name = mf_text(self->ctx, row->name);
    return mf_starts_with(name, "hcom_") ||
           (is_communication_type(mf_text(self->ctx, row->core_type)) &&
            !mf_equal(name, "AivKernel") && !mf_ends_with(name, "AicpuKernel"));
}

/* task_time lists runtime tasks too; every row of the other CSVs is work. */
static mf_str category_of_row(const reading *self, const kernel_row *row)
{
    const mf_str cat = stream_task_category(self, mf_text(self->ctx, row->name),
                                            mf_text(self->ctx, row->core_type));
    return self->profile.kernel_csvs.count == 0 || cat == self->cats.comm_kernel
               ? cat
               : self->cats.kernel;
}

void add_kernel_spans(reading *self, const kernel_rows *rows, bool has_ops)
{
    mf_context *ctx = self->ctx;
    const mf_str vector_collective = mf_intern(ctx, "AivKernel");
    const kernel_row *end = rows->items ? rows->items + rows->count : NULL;
    mf_groups op_starts = mf_groups_create(ctx, 2);
    for (const kernel_row *row = rows->items; row < end; row++) {
        if (is_op_row(self, row))
            mf_groups_add(&op_starts, MF_KEY(row->device, row->time.start_ns));
    }
    for (const kernel_row *row = rows->items; row < end; row++) {
        const bool lacks_twin =
            row->name == vector_collective && !has_ops &&
            mf_groups_find(&op_starts, MF_KEY(row->device, row->time.start_ns)) == MF_NO_GROUP;
        const bool is_op = lacks_twin || is_op_row(self, row);
        if (is_op && has_ops)
            continue;
        const uint32_t track =
            is_op ? group_track(self, row->device,
                                mf_ascend_group_of_op(ctx, &self->profile, mf_text(ctx, row->name)))
                  : stream_track(self, row->device, row->stream);
        const uint32_t span = add_span(self, track, row->time, row->name,
                                       is_op ? self->cats.comm_op : category_of_row(self, row));
        *MF_PUSH(ctx, &self->facts) = (span_facts){span, row->op_type, row->core_type, row->step};
    }
    mf_groups_release(&op_starts);
}

typedef struct duration_total {
    int64_t count, total_ns, min_ns, max_ns;
} duration_total;

/* What holds of rows whose starts are void: their durations by type, as op_statistic has them. */
static void state_totals(const reading *self, const kernel_rows *rows)
{
    mf_context *ctx = self->ctx;
    mf_groups types = mf_groups_create(ctx, 3);
    MF_VECTOR(duration_total) totals = {0};
    for (const kernel_row *row = rows->items; row < rows->items + rows->count; row++) {
        if (!is_op_row(self, row) && category_of_row(self, row) != self->cats.kernel)
            continue;
        const int64_t duration_ns = mf_length_ns(row->time.start_ns, row->time.end_ns);
        const uint32_t type = mf_groups_add(
            &types, MF_KEY(row->device, row->op_type ? row->op_type : row->name, row->core_type));
        duration_total *sum = type < totals.count ? &totals.items[type] : MF_PUSH(ctx, &totals);
        sum->min_ns = sum->count++ == 0 ? duration_ns : MF_MIN(sum->min_ns, duration_ns);
        sum->max_ns = MF_MAX(sum->max_ns, duration_ns);
        sum->total_ns = mf_add_ns(sum->total_ns, duration_ns);
    }
    for (size_t type = 0; type < totals.count; type++) {
        const int64_t *key = mf_groups_key(&types, type);
        const duration_total *sum = &totals.items[type];
        if (key[1] != MF_NULL_STR)
            MF_APPEND(ctx, mf_table_create(ctx, &mf_stated_totals_table), mf_cell_int(key[0]),
                      mf_cell_text("operator"), mf_cell_str((mf_str)key[1]),
                      mf_cell_str((mf_str)key[2]), mf_cell_int(sum->count),
                      mf_cell_int(sum->total_ns), mf_cell_int(sum->min_ns),
                      mf_cell_int(sum->max_ns));
    }
}

mf_status read_csv_form(reading *self)
{
    const mf_ascend_profile *profile = &self->profile;
    const mf_texts *paths =
        profile->kernel_csvs.count > 0 ? &profile->kernel_csvs : &profile->task_csvs;
    kernel_rows rows = {0};
    bool are_starts_void = false;
    MF_TRY(read_files(self, paths, &rows, &are_starts_void));
    if (are_starts_void) {
        state_totals(self, &rows);
        return MF_OK;
    }
    if (rows.count == 0) {
        mf_hint(self->ctx, "check that the device ran kernels while the profiler was on");
        return mf_fail(self->ctx, "%s: nothing to analyze: it lists no kernel", paths->items[0]);
    }
    MF_TRY(begin_timeline(self));
    add_kernel_spans(self, &rows, false);
    mf_free(self->ctx, rows.items);
    sort_timeline(self);
    return MF_OK;
}
