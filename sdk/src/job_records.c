#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/job_records.h>
#include <string.h>

#define MAX_NAME_NUMBERS 3 /* the group's digits, the serial and the run */
#define MAX_LISTED_RUNS 12
#define FIRST_PART_COLUMN 2
#define FIRST_TIME_COLUMN (FIRST_PART_COLUMN + MF_PART_COUNT)

int64_t mf_scaled_ns(int64_t time_ns, double factor)
{
    if (factor == 1)
        return time_ns;
    const double scaled = round((double)time_ns * factor);
    return (int64_t)MF_MAX(MF_MIN(scaled, 0x1p62), -0x1p62);
}

mf_ranks mf_ranks_in(mf_context *ctx, const char *text)
{
    mf_ranks found = {0};
    while (*(text += strcspn(text, "0123456789")) != '\0') {
        const size_t digit_count = strspn(text, "0123456789");
        int64_t number = 0;
        if (mf_parse_int(text, digit_count, &number))
            *MF_PUSH(ctx, &found) = number;
        text += digit_count;
    }
    return found;
}

const char *mf_ranks_text(mf_context *ctx, mf_ranks *ranks)
{
    const int64_t *items = ranks->items;
    mf_sort_ints(ctx, ranks->items, ranks->count);
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t first = 0, last = 0, run = 0; first < ranks->count; first = ++last) {
        if (run++ == MAX_LISTED_RUNS) {
            mf_put(&text, ", ...");
            break;
        }
        while (last + 1 < ranks->count && items[last + 1] - 1 <= items[last])
            last++;
        mf_putf(&text, "%s%" PRId64, first > 0 ? ", " : "", items[first]);
        if (items[last] > items[first])
            mf_putf(&text, "%s%" PRId64, items[last] - items[first] == 1 ? ", " : "-", items[last]);
    }
    return mf_buffer_text(&text);
}

mf_operator_name mf_operator_name_of(mf_context *ctx, const char *name)
{
    size_t end = strlen(name), serial = end;
    for (size_t count = 0; count < MAX_NAME_NUMBERS; count++) {
        size_t start = end;
        while (start > 0 && isdigit((unsigned char)name[start - 1]))
            start--;
        if (start < 2 || start == end || name[start - 1] != '_')
            break;
        serial = count < 2 ? start : serial;
        end = start - 1;
    }
    return (mf_operator_name){mf_intern_bytes(ctx, name, end),
                              mf_intern(ctx, name[serial] ? name + serial : NULL)};
}

void mf_group_publish(mf_context *ctx, const char *group, const char *role, const int64_t *ranks,
                      size_t count)
{
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < count; i++) {
        if (ranks[i] < 0)
            return;
        mf_put(&list, i > 0 ? " " : "");
        mf_put_int(&list, ranks[i]);
    }
    MF_APPEND(ctx, mf_table_create(ctx, &mf_job_groups_table), mf_cell_text(group),
              mf_cell_text(role), mf_cell_text(mf_buffer_text(&list)),
              mf_cell_text(ctx->source->label));
    mf_buffer_close(&list);
}

mf_str mf_capture_root(mf_context *ctx, const char *folder)
{
    size_t size_bytes = strlen(folder);
    while (size_bytes > 1 && folder[size_bytes - 1] == '/')
        size_bytes--;
    return mf_intern_bytes(ctx, folder, size_bytes);
}

mf_capture_record mf_capture_record_create(void)
{
    const int64_t none = MF_NULL_INT;
    return (mf_capture_record){.rank = none,
                               .device = none,
                               .world_size = none,
                               .stage = none,
                               .dp_index = none,
                               .tp_index = none,
                               .recorded_from_ns = none,
                               .start_ns = none,
                               .end_ns = none,
                               .first_step = none,
                               .last_step = none,
                               .stated_world_size = none};
}

mf_capture_record mf_capture_record_at(mf_context *ctx, const mf_table *captures, size_t row)
{
#define INT(name) mf_ints(ctx, captures, name)[row]
#define STR(name) mf_strs(ctx, captures, name)[row]
    return (mf_capture_record){INT("rank"),
                               STR("rank_origin"),
                               STR("source_device"),
                               INT("device"),
                               INT("flags"),
                               INT("world_size"),
                               INT("stage"),
                               INT("dp_index"),
                               INT("tp_index"),
                               STR("host"),
                               STR("process"),
                               STR("root"),
                               INT("recorded_from_ns"),
                               INT("start_ns"),
                               INT("end_ns"),
                               INT("first_step"),
                               INT("last_step"),
                               INT("series"),
                               INT("steps"),
                               STR("hardware"),
                               STR("device_name"),
                               INT("stated_world_size")};
#undef INT
#undef STR
}

static void publish_steps(mf_context *ctx, const mf_job_steps *steps)
{
    mf_table *table = mf_table_create(ctx, &mf_job_steps_table);
    for (size_t time = table->column_count - FIRST_TIME_COLUMN; time < MF_STEP_TIME_COUNT; time++)
        mf_table_add_column(ctx, table,
                            &(mf_column_decl)MF_US_COLUMN(mf_step_time_name((mf_step_time)time),
                                                          "As in step_trace_time."));
    for (size_t i = 0; i < steps->count; i++) {
        const mf_job_step *at = &steps->items[i];
        mf_cell cells[FIRST_TIME_COLUMN + MF_STEP_TIME_COUNT] = {mf_cell_int(at->step),
                                                                 mf_cell_int(at->call_count)};
        for (size_t part = 0; part < MF_PART_COUNT; part++)
            cells[FIRST_PART_COLUMN + part] = mf_cell_int(at->parts_ns[part]);
        for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
            cells[FIRST_TIME_COLUMN + time] = mf_cell_int(at->times_ns[time]);
        mf_table_append(ctx, table, cells, MF_COUNT_OF(cells));
    }
}

void mf_capture_publish(mf_context *ctx, mf_capture_record record, const mf_job_steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        const int64_t step = steps->items[i].step;
        if (step != MF_NULL_INT && (record.first_step == MF_NULL_INT || step < record.first_step))
            record.first_step = step;
        record.last_step = MF_MAX(record.last_step, step);
        record.flags |= MF_CAPTURE_HAS_STEPS;
    }
    publish_steps(ctx, steps);
    MF_APPEND(ctx, mf_table_create(ctx, &mf_job_captures_table), mf_cell_int(record.rank),
              mf_cell_str(record.rank_origin), mf_cell_str(record.source_device),
              mf_cell_int(record.device), mf_cell_int(record.flags), mf_cell_int(record.world_size),
              mf_cell_int(record.stage), mf_cell_int(record.dp_index), mf_cell_int(record.tp_index),
              mf_cell_str(record.host), mf_cell_str(record.process), mf_cell_str(record.root),
              mf_cell_int(record.recorded_from_ns), mf_cell_int(record.start_ns),
              mf_cell_int(record.end_ns), mf_cell_int(record.first_step),
              mf_cell_int(record.last_step), mf_cell_int(record.series_count),
              mf_cell_count(steps->count), mf_cell_str(record.hardware),
              mf_cell_str(record.device_name), mf_cell_int(record.stated_world_size));
}

void mf_series_publish(mf_context *ctx, const mf_series_record *series)
{
    const size_t count = series->calls.count;
    mf_table *names = mf_table_create(ctx, &mf_job_call_names_table);
    mf_packer rows = mf_packer_create(ctx, MF_JOB_CALL_WIDTH);
    mf_groups known_names = mf_groups_create(ctx, 2), labels = mf_groups_create(ctx, 2);
    for (size_t i = 0; i < count; i++) {
        const mf_call_record *at = &series->calls.items[i];
        const size_t known_count = known_names.count;
        const uint32_t name = mf_groups_add(&known_names, MF_KEY(at->name.kind, at->name.serial));
        if (name == known_count)
            MF_APPEND(ctx, names, mf_cell_str(at->name.kind), mf_cell_str(at->name.serial));
        if (at->name.serial != MF_NULL_STR)
            mf_groups_add(&labels, MF_KEY(at->step, name));
        const int64_t to_end_ns = (int64_t)((uint64_t)at->end_ns - (uint64_t)at->start_ns);
        mf_packer_add(&rows, MF_KEY(at->start_ns, to_end_ns, at->step, at->bytes, name));
    }
    mf_packer_publish(&rows, &mf_job_calls_table);
    MF_APPEND(ctx, mf_table_create(ctx, &mf_job_series_table), mf_cell_count(count),
              mf_cell_count(known_names.count), mf_cell_count(series->has_work ? count : 0),
              mf_cell_str(series->channel),
              mf_cell_int(series->flags | (labels.count == count ? MF_EXCHANGE_NAMED : 0)));
    mf_groups_release(&known_names);
    mf_groups_release(&labels);
}

mf_job_step mf_job_step_of_row(const mf_step_row *row)
{
    mf_job_step made = {.step = row->step, .call_count = MF_NULL_INT};
    memcpy(made.times_ns, row->times_ns, sizeof made.times_ns);
    int64_t *parts_ns = made.parts_ns;
    parts_ns[MF_PART_COMPUTE] = MF_MAX(row->times_ns[MF_STEP_COMPUTING], 0);
    parts_ns[MF_PART_FREE] = MF_MAX(row->times_ns[MF_STEP_FREE], 0);
    parts_ns[MF_PART_COMMUNICATION] = MF_MAX(row->times_ns[MF_STEP_COMMUNICATION], 0);
    parts_ns[MF_PART_LENGTH] =
        mf_add_ns(mf_add_ns(parts_ns[MF_PART_COMPUTE], parts_ns[MF_PART_FREE]),
                  MF_MAX(row->times_ns[MF_STEP_NOT_OVERLAPPED], 0));
    return made;
}

/* The steps are one capture's, under its own numbers. */
static void rebook_inferred(const mf_job *job, const mf_series *series, mf_job_step *steps,
                            size_t count)
{
    mf_groups places = mf_groups_create(job->ctx, 1);
    for (size_t i = 0; i < count; i++)
        mf_groups_add(&places, &steps[i].step);
    for (int64_t call = series->first_call; call < series->first_call + series->call_count;
         call++) {
        const uint32_t place =
            mf_groups_find(&places, MF_KEY(mf_call_step(&job->calls, (size_t)call)));
        if (place >= count || steps[place].parts_ns[MF_PART_COMPUTE] == MF_NULL_INT)
            continue;
        int64_t *parts_ns = steps[place].parts_ns;
        const int64_t time_ns =
            MF_MIN(mf_call_duration_ns(&job->calls, (size_t)call), parts_ns[MF_PART_COMPUTE]);
        parts_ns[MF_PART_COMPUTE] -= time_ns;
        parts_ns[MF_PART_STEADY] -= MF_MIN(time_ns, parts_ns[MF_PART_STEADY]);
        parts_ns[MF_PART_COMMUNICATION] = mf_add_ns(parts_ns[MF_PART_COMMUNICATION], time_ns);
    }
    mf_groups_release(&places);
}

static void sort_steps(mf_context *ctx, mf_job_steps *steps)
{
    int64_t *numbers = MF_NEW(ctx, int64_t, steps->count);
    for (size_t i = 0; i < steps->count; i++)
        numbers[i] = steps->items[i].step;
    uint32_t *order = mf_row_numbers(ctx, steps->count);
    mf_sort_rows_by_key(ctx, order, steps->count, numbers);
    mf_job_step *sorted = MF_NEW(ctx, mf_job_step, steps->count);
    for (size_t i = 0; i < steps->count; i++)
        sorted[i] = steps->items[order[i]];
    mf_free(ctx, steps->items);
    mf_free(ctx, numbers);
    mf_free(ctx, order);
    *steps = (mf_job_steps){sorted, steps->count, steps->count};
}

mf_job_steps *mf_job_read_steps(const mf_job *job)
{
    mf_context *ctx = job->ctx;
    mf_job_steps *all = MF_NEW(ctx, mf_job_steps, job->workers.count);
    if (job->workers.count == 0)
        return all;
    const mf_table *table = mf_table_get(ctx, mf_job_steps_table.name);
    const int64_t *counts = mf_ints(ctx, mf_table_get(ctx, mf_job_captures_table.name), "steps");
    const mf_column *columns = mf_column_find(table, "step");
    for (size_t i = 0, row = 0, series = 0; i < job->captures.count; row += (size_t)counts[i++]) {
        const mf_job_capture *capture = &job->captures.items[i];
        if (capture->worker == MF_NO_GROUP || !(capture->flags & MF_CAPTURE_GIVES_STEPS))
            continue;
        mf_job_steps *own = &all[capture->worker];
        const size_t first = own->count;
        for (size_t at = row; at < row + (size_t)counts[i]; at++) {
            mf_job_step *step = MF_PUSH(ctx, own);
            *step = (mf_job_step){columns[0].ints[at], columns[1].ints[at]};
            for (size_t part = 0; part < MF_PART_COUNT; part++)
                step->parts_ns[part] = columns[FIRST_PART_COLUMN + part].ints[at];
            for (size_t time = 0; time < MF_STEP_TIME_COUNT; time++)
                step->times_ns[time] = columns[FIRST_TIME_COLUMN + time].ints[at];
        }
        for (; series < job->series.count && job->series.items[series].capture <= i; series++) {
            const mf_series *at = &job->series.items[series];
            if (at->capture == i && at->flags & MF_EXCHANGE_INFERRED && at->team != MF_NO_GROUP)
                rebook_inferred(job, at, own->items + first, own->count - first);
        }
        for (size_t at = first; at < own->count; at++)
            own->items[at].step = mf_job_step_number(job, capture, own->items[at].step);
    }
    for (size_t i = 0; i < job->workers.count; i++)
        sort_steps(ctx, &all[i]);
    return all;
}
