#include "records.h"

#include <math.h>
#include <string.h>

#define UNIT_COLUMN MF_INT_COLUMN("unit", "", "The device's number within its source.")

const mf_table_decl units_table = {
    .name = "ranks:units",
    .help = "The devices of a source, and what it says of their place in the job.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(UNIT_COLUMN, MF_INT_COLUMN("rank", "", "The rank, named or proposed."),
                          MF_INT_COLUMN("device", "", "The device's id on its host."),
                          MF_INT_COLUMN("flags", "", "What kind of record it is."),
                          MF_INT_COLUMN("world_size", "", "The ranks of the job."),
                          MF_INT_COLUMN("stage", "", "The pipeline stage."),
                          MF_INT_COLUMN("dp_index", "", "The place among data-parallel ranks."),
                          MF_INT_COLUMN("tp_index", "", "The place among tensor-parallel ranks."),
                          MF_STR_COLUMN("host", "The machine."),
                          MF_STR_COLUMN("root", "The profile folder.")),
};

const mf_table_decl step_records_table = {
    .name = "ranks:step_records",
    .help = "The times of each device's steps.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(UNIT_COLUMN, MF_INT_COLUMN("step", "", "The step."),
                          MF_INT_COLUMN("exchanges", "", "Its communication operators.")),
};

const mf_table_decl series_table = {
    .name = "ranks:series",
    .help = "Each device's exchanges with other ranks, packed.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(UNIT_COLUMN, MF_STR_COLUMN("channel", "The group, or the kernel."),
                          MF_INT_COLUMN("flags", "", "What kind of series it is."),
                          MF_STR_COLUMN("kinds", "The kinds of exchange, one on each line."),
                          MF_STR_COLUMN("packed", "The exchanges.")),
};

const mf_table_decl link_records_table = {
    .name = "ranks:link_records",
    .help = "What each device moved over its links, packed.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(UNIT_COLUMN, MF_STR_COLUMN("group", "The communication group."),
                          MF_STR_COLUMN("transport", "HCCS, RDMA and so on."),
                          MF_STR_COLUMN("packed", "The links.")),
};

const mf_table_decl groups_table = {
    .name = "ranks:groups",
    .help = "The communication groups that the profiles declare.",
    .flags = MF_TABLE_CROSSES | MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("group", "The group, as operators name it."),
                          MF_STR_COLUMN("role", "Its use, such as pp or exp."),
                          MF_STR_COLUMN("ranks", "Its global ranks, in the group's order.")),
};

const mf_column_decl TIME_COLUMNS[TIME_COUNT] = {
    MF_US_COLUMN("Computing", "Time in compute kernels, fused communication among them."),
    MF_US_COLUMN("Communication(Not Overlapped)", "Communication while nothing computes."),
    MF_US_COLUMN("Overlapped", "Communication while a kernel computes."),
    MF_US_COLUMN("Communication", "Time in communication, waiting included."),
    MF_US_COLUMN("Free", "Time with neither computing nor communication."),
    MF_US_COLUMN("Stage", "The step's length less Bubble."),
    MF_US_COLUMN("Bubble", "Time in hcom_receive operators."),
    MF_US_COLUMN("Communication(Not Overlapped and Exclude Receive)",
                 "Communication(Not Overlapped) less Bubble."),
    MF_US_COLUMN("Preparing", "From the step's start on the host to its first task."),
    MF_US_COLUMN("experts_us", "Time in expert matmuls."),
    MF_US_COLUMN("steady_us", "Time in kernels whose work does not depend on the routing."),
    MF_US_COLUMN("fused_us", "The part of Computing that lies in fused communication."),
};

unit unit_create(void)
{
    return (unit){.rank = MF_NULL_INT,
                  .device = MF_NULL_INT,
                  .world_size = MF_NULL_INT,
                  .stage = MF_NULL_INT,
                  .dp_index = MF_NULL_INT,
                  .tp_index = MF_NULL_INT};
}

step_record step_record_create(int64_t step)
{
    step_record record = {.step = step, .exchange_count = MF_NULL_INT};
    for (size_t time = 0; time < TIME_COUNT; time++)
        record.times_ns[time] = MF_NULL_INT;
    return record;
}

mf_str root_id(mf_context *ctx, const char *folder)
{
    size_t size_bytes = strlen(folder);
    while (size_bytes > 1 && folder[size_bytes - 1] == '/')
        size_bytes--;
    return mf_intern_bytes(ctx, folder, size_bytes);
}

void unit_publish(mf_context *ctx, const unit *self, size_t number)
{
    MF_APPEND(ctx, mf_table_create(ctx, &units_table), mf_cell_count(number),
              mf_cell_int(self->rank), mf_cell_int(self->device), mf_cell_int(self->flags),
              mf_cell_int(self->world_size), mf_cell_int(self->stage), mf_cell_int(self->dp_index),
              mf_cell_int(self->tp_index), mf_cell_str(self->host), mf_cell_str(self->root));
    mf_table *steps = mf_table_create(ctx, &step_records_table);
    for (size_t time = 0; time < TIME_COUNT; time++) {
        if (!mf_column_find(steps, TIME_COLUMNS[time].name))
            mf_table_add_column(ctx, steps, &TIME_COLUMNS[time]);
    }
    for (size_t i = 0; i < self->steps.count; i++) {
        const step_record *record = &self->steps.items[i];
        const size_t row = MF_APPEND(ctx, steps, mf_cell_count(number), mf_cell_int(record->step),
                                     mf_cell_int(record->exchange_count));
        for (size_t time = 0; time < TIME_COUNT; time++)
            steps->columns[steps->column_count - TIME_COUNT + time].ints[row] =
                record->times_ns[time];
    }
}

void group_publish(mf_context *ctx, const char *group, const char *role, const int64_t *ranks,
                   size_t count)
{
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < count; i++) {
        if (ranks[i] < 0)
            return;
        mf_put(&list, i > 0 ? " " : "");
        mf_put_int(&list, ranks[i]);
    }
    MF_APPEND(ctx, mf_table_create(ctx, &groups_table), mf_cell_text(group), mf_cell_text(role),
              mf_cell_text(mf_buffer_text(&list)));
    mf_buffer_close(&list);
}

int64_t scaled_ns(int64_t time_ns, double factor)
{
    const double scaled = round((double)time_ns * factor);
    return factor == 1 ? time_ns : (int64_t)MF_MAX(MF_MIN(scaled, 0x1p62), -0x1p62);
}

numbers numbers_in(mf_context *ctx, const char *text)
{
    numbers found = {0};
    while (*(text += strcspn(text, "0123456789")) != '\0') {
        const size_t digit_count = strspn(text, "0123456789");
        int64_t number = 0;
        if (mf_parse_int(text, digit_count, &number))
            *MF_PUSH(ctx, &found) = number;
        text += digit_count;
    }
    return found;
}
