/* rocprofv3's CSV files: PREFIX_kernel_trace.csv, and the files of that prefix beside it. */
#include "readers.h"

#include <moeflow/sdk/draft/coarse_times.h>
#include <moeflow/sdk/general/csv_read.h>
#include <string.h>

#define KERNEL_FILE "kernel_trace.csv"
#define TIMES "Start_Timestamp,End_Timestamp"
#define KERNEL_COLUMNS "Kernel_Name,Agent_Id," TIMES

typedef struct reader {
    mf_context *ctx;
    capture *into;
    int64_t pid;
    mf_groups gpu_agents; /* numbered as the devices are */
    mf_csv *csv;
    int guid, start, end, correlation, stream;
} reader;

bool is_rocprof_csv(mf_context *ctx, const char *path)
{
    /* The file of counters has these columns too, with a row for each counter. */
    return mf_csv_has_columns(ctx, path, KERNEL_COLUMNS) &&
           !mf_csv_has_columns(ctx, path, KERNEL_COLUMNS ",Counter_Name");
}

/* Files that rocpd converts may hold several processes, each with a guid. */
static uint32_t process_of(const reader *self)
{
    return capture_process(self->into, mf_csv_str(self->csv, self->guid), self->pid);
}

/* "Agent 2" or "2" counts the CPUs too; "GPU 0" does not. */
static int64_t device_of(const reader *self, int column)
{
    const char *text = mf_csv_text(self->csv, column);
    const char *digits = text + strcspn(text, "0123456789");
    int64_t number = 0;
    if (!mf_parse_int(digits, strlen(digits), &number))
        return MF_NULL_INT;
    const uint32_t device = mf_groups_find(&self->gpu_agents, &number);
    return mf_starts_with(text, "GPU") || device == MF_NO_GROUP ? number : (int64_t)device;
}

static gpu_task task_of(const reader *self)
{
    return (gpu_task){.process = process_of(self),
                      .stream = mf_csv_int(self->csv, self->stream),
                      .correlation = mf_csv_int(self->csv, self->correlation),
                      .start_ns = mf_csv_int(self->csv, self->start),
                      .end_ns = mf_csv_int(self->csv, self->end)};
}

static void read_agents(reader *self)
{
    mf_csv *csv = self->csv;
    while (mf_csv_next(csv)) {
        if (!mf_equal(mf_csv_text(csv, mf_csv_column(csv, "Agent_Type")), "GPU"))
            continue;
        const int64_t agent = mf_csv_int(csv, mf_csv_column(csv, "Logical_Node_Id|Node_Id"));
        capture_name_device(self->into, mf_groups_add(&self->gpu_agents, &agent),
                            mf_text(self->ctx, mf_csv_str(csv, mf_csv_column(csv, "Product_Name"))),
                            mf_csv_int(csv, mf_csv_column(csv, "Cu_Count")));
    }
}

static void read_kernels(reader *self)
{
    mf_csv *csv = self->csv;
    const int name = mf_csv_column(csv, "Kernel_Name"), agent = mf_csv_column(csv, "Agent_Id");
    const int queue = mf_csv_column(csv, "Queue_Id");
    int grid[3], workgroup[3];
    for (int i = 0; i < 3; i++) {
        grid[i] = mf_csv_column(csv, mf_format(self->ctx, "Grid_Size_%c", 'X' + i));
        workgroup[i] = mf_csv_column(csv, mf_format(self->ctx, "Workgroup_Size_%c", 'X' + i));
    }
    while (mf_csv_next(csv)) {
        gpu_task task = task_of(self);
        task.name = mf_csv_str(csv, name);
        if (!task.name) {
            mf_csv_fail(csv, "the kernel has no name; remove rows that rocprofv3 did not write");
            return;
        }
        task.device = device_of(self, agent);
        task.queue = mf_csv_int(csv, queue);
        int64_t workgroup_sizes[3];
        for (int i = 0; i < 3; i++) {
            task.grid[i] = mf_csv_int(csv, grid[i]);
            workgroup_sizes[i] = mf_csv_int(csv, workgroup[i]);
        }
        add_rocm_kernel(self->ctx, self->into, &task, workgroup_sizes);
    }
}

static void read_copies(reader *self)
{
    mf_csv *csv = self->csv;
    const int direction = mf_csv_column(csv, "Direction"), size = mf_csv_column(csv, "Bytes|Size");
    const int source = mf_csv_column(csv, "Source_Agent_Id");
    const int target = mf_csv_column(csv, "Destination_Agent_Id");
    while (mf_csv_next(csv)) {
        gpu_task task = task_of(self);
        task.size_bytes = mf_csv_int(csv, size);
        add_rocm_copy(self->ctx, self->into, &task, mf_csv_text(csv, direction),
                      device_of(self, source), device_of(self, target));
    }
}

static void read_regions(reader *self)
{
    mf_csv *csv = self->csv;
    const int domain = mf_csv_column(csv, "Domain"), name = mf_csv_column(csv, "Function");
    const int thread = mf_csv_column(csv, "Thread_Id");
    while (mf_csv_next(csv)) {
        const host_span span = {process_of(self), mf_csv_int(csv, thread),
                                mf_csv_int(csv, self->start), mf_csv_int(csv, self->end), false};
        add_rocm_region(self->ctx, self->into, &span, mf_csv_text(csv, domain),
                        mf_csv_str(csv, name), mf_csv_int(csv, self->correlation));
    }
}

static mf_status read_file(reader *self, const char *path, const char *columns,
                           void (*read_rows)(reader *))
{
    MF_TRY(mf_csv_open(self->ctx, path, columns, &self->csv));
    self->guid = mf_csv_column(self->csv, "Guid");
    self->start = mf_csv_column(self->csv, "Start_Timestamp");
    self->end = mf_csv_column(self->csv, "End_Timestamp");
    self->correlation = mf_csv_column(self->csv, "Correlation_Id");
    self->stream = mf_csv_column(self->csv, "Stream_Id");
    bool are_starts_void = false;
    if (self->start != MF_CSV_ABSENT)
        mf_csv_watch_starts(self->csv, self->start, MF_CSV_ABSENT, &are_starts_void);
    read_rows(self);
    MF_TRY(mf_csv_close(self->csv));
    if (!are_starts_void)
        return MF_OK;
    mf_hint(self->ctx, "use the file as rocprofv3 wrote it; a spreadsheet rounds long numbers");
    return mf_fail(self->ctx, "%s: its times are too coarse to give any duration", path);
}

static mf_status read_sibling(reader *self, const char *path, const char *name, const char *columns,
                              void (*read_rows)(reader *))
{
    const char *own_name = strstr(mf_path_name(path), KERNEL_FILE);
    if (!own_name)
        return MF_OK;
    const char *sibling = mf_format(self->ctx, "%.*s%s%s", (int)(own_name - path), path, name,
                                    own_name + strlen(KERNEL_FILE));
    return mf_is_file(sibling) ? read_file(self, sibling, columns, read_rows) : MF_OK;
}

mf_status read_rocprof_csv(mf_context *ctx, const char *path, capture *into)
{
    static const char *const REGION_FILES[] = {"hip_api_trace.csv", "marker_api_trace.csv",
                                               "rccl_api_trace.csv"};
    reader self = {.ctx = ctx, .into = into, .gpu_agents = mf_groups_create(ctx, 1)};
    const char *name = mf_path_name(path);
    if (!mf_parse_int(name, strspn(name, "0123456789"), &self.pid))
        self.pid = MF_NULL_INT;
    MF_TRY(read_sibling(&self, path, "agent_info.csv", "Agent_Type", read_agents));
    MF_TRY(read_file(&self, path, KERNEL_COLUMNS, read_kernels));
    MF_TRY(read_sibling(&self, path, "memory_copy_trace.csv", "Direction," TIMES, read_copies));
    capture_begin_host(into);
    for (size_t i = 0; i < MF_COUNT_OF(REGION_FILES); i++)
        MF_TRY(read_sibling(&self, path, REGION_FILES[i], "Domain,Function," TIMES, read_regions));
    return MF_OK;
}
