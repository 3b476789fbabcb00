#include "writer.h"

#include "cut.h"

#include <inttypes.h>
#include <moeflow/sdk/general/deflate.h>
#include <string.h>

#define MICROSECOND_DECIMALS 3

typedef struct process {
    int64_t old_pid, old_sort_index, sort_index;
    const char *old_pid_text;
    char pid_text[MF_NUMBER_BYTES];
    size_t pid_bytes;
    bool has_name, has_sort_index;
} process;

struct writer {
    mf_context *ctx;
    const settings *options;
    mf_file *file;
    mf_deflater *deflater; /* or NULL */
    mf_buffer text, compressed;
    merge_totals totals;
    int64_t first_id; /* of the current rank */

    /* Of the current rank. */
    const rank_input *rank;
    cut cut;
    mf_groups pids, ids;
    MF_VECTOR(process) processes;
    size_t recent_process;
    mf_buffer sort_events; /* they wait until all the processes are known */
    size_t unshifted_count;
};

static mf_status flush(void *user)
{
    writer *self = user;
    mf_buffer *ready = &self->text;
    self->totals.size_bytes += ready->size_bytes;
    if (self->deflater) {
        mf_deflate(self->deflater, ready->data, ready->size_bytes, &self->compressed);
        ready = &self->compressed;
    }
    const mf_status status =
        self->ctx->host->file_write(self->ctx, self->file, ready->data, ready->size_bytes);
    self->text.size_bytes = self->compressed.size_bytes = 0;
    return status;
}

static process *process_of(writer *self, const merge_event *member)
{
    if (self->processes.count > 0 &&
        self->processes.items[self->recent_process].old_pid == member->pid)
        return &self->processes.items[self->recent_process];
    self->recent_process = mf_groups_add(&self->pids, &member->pid);
    if (self->recent_process == self->processes.count) {
        process *added = MF_PUSH(self->ctx, &self->processes);
        added->old_pid = member->pid;
        added->old_pid_text = event_value(self->ctx, member, PLACE_PID);
    }
    return &self->processes.items[self->recent_process];
}

/* A process gets its pid when it is first written, so the file starts with MF_MERGED_FIRST_PID. */
static void put_pid(writer *self, process *owner)
{
    if (owner->pid_bytes == 0) {
        const int64_t pid = MF_MERGED_FIRST_PID + (int64_t)self->totals.process_count++;
        owner->pid_bytes = (size_t)(mf_write_int(owner->pid_text, pid) - owner->pid_text);
    }
    mf_put_bytes(&self->text, owner->pid_text, owner->pid_bytes);
}

static void put_name(writer *self, const char *name)
{
    char *with_rank = mf_format(self->ctx, "%s_%" PRId64, name, self->rank->rank);
    mf_put_json_string(&self->text, with_rank);
    mf_free(self->ctx, with_rank);
}

static void put_time(writer *self, const merge_event *written, bool is_quoted)
{
    int64_t time_ns = mf_add_ns(written->start_ns, self->rank->shift_ns);
    /* Metadata is often stamped before the first event. */
    if (written->phase == 'M' && self->options->has_common_origin)
        time_ns = MF_MAX(time_ns, 0);
    mf_put_bytes(&self->text, "\"", is_quoted);
    mf_put_decimal(&self->text, time_ns, MICROSECOND_DECIMALS);
    mf_put_bytes(&self->text, "\"", is_quoted);
}

/* False when the value stays as it is. */
static bool is_changed(const writer *self, const merge_event *written, const place *at)
{
    if (at->kind == PLACE_TIME)
        return self->rank->shift_ns != 0;
    return at->kind != PLACE_ARG || written->role == ROLE_PROCESS_NAME ||
           (written->role == ROLE_PROCESS_SORT_INDEX && self->options->groups_by_rank);
}

static void put_new_value(writer *self, const merge_event *written, const place *at, process *owner)
{
    switch (at->kind) {
    case PLACE_PID:
        put_pid(self, owner);
        break;
    case PLACE_NO_PID:
        mf_put(&self->text, "\"pid\":");
        put_pid(self, owner);
        mf_put_char(&self->text, ',');
        break;
    case PLACE_TIME:
        put_time(self, written, event_text(written)[at->start] == '"');
        break;
    case PLACE_ID:
        mf_put_int(&self->text, self->first_id + mf_groups_add(&self->ids, &at->key));
        break;
    case PLACE_ARG:
        if (written->role == ROLE_PROCESS_NAME)
            put_name(self, event_value(self->ctx, written, PLACE_ARG));
        else
            mf_put_int(&self->text, owner->sort_index);
        break;
    default:
        break;
    }
}

static void begin_event(writer *self)
{
    mf_put_bytes(&self->text, self->totals.event_count++ == 0 ? "[\n" : ",\n", 2);
}

static void put_event(writer *self, const merge_event *written, process *owner)
{
    const char *text = event_text(written);
    uint32_t done = 0;
    begin_event(self);
    for (const place *at = written->places; at < written->places + written->place_count; at++) {
        if (!is_changed(self, written, at))
            continue;
        mf_put_bytes(&self->text, text + done, at->start - done);
        put_new_value(self, written, at, owner);
        done = at->end;
    }
    mf_put_bytes(&self->text, text + done, written->text_bytes - done);
}

static void visit(void *user, const merge_event *next)
{
    writer *self = user;
    if (!cut_keeps(&self->cut, next)) {
        self->totals.cut_count++;
        return;
    }
    process *owner = process_of(self, next);
    owner->has_name |= next->role == ROLE_PROCESS_NAME;
    if (next->phase != 'M') {
        self->totals.timed_count++;
        self->unshifted_count += self->rank->shift_ns != 0 && next->start_ns == MF_NULL_INT;
    }
    if (next->role == ROLE_PROCESS_SORT_INDEX && self->options->groups_by_rank) {
        owner->has_sort_index = true;
        owner->old_sort_index = next->subject;
        mf_put_bytes(&self->sort_events, next, next->size_bytes);
    } else {
        put_event(self, next, owner);
    }
}

/* Pids that are text come last. */
static int compare_processes(const void *user, uint32_t a, uint32_t b)
{
    const process *all = user;
    if (all[a].old_sort_index != all[b].old_sort_index)
        return MF_COMPARE(all[a].old_sort_index, all[b].old_sort_index);
    return MF_COMPARE((uint64_t)all[a].old_pid, (uint64_t)all[b].old_pid);
}

static void begin_metadata(writer *self, process *owner, const char *name, const char *arg)
{
    begin_event(self);
    mf_putf(&self->text, "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":", name);
    put_pid(self, owner);
    mf_putf(&self->text, ",\"tid\":0,\"args\":{\"%s\":", arg);
}

/* A process without a name would show neither its rank nor what it was. */
static void describe_processes(writer *self, size_t first_sort_index)
{
    process *all = self->processes.items;
    uint32_t *order = mf_row_numbers(self->ctx, self->processes.count);
    mf_sort_rows(self->ctx, order, self->processes.count, compare_processes, all);
    for (size_t i = 0; i < self->processes.count; i++) {
        process *one = &all[order[i]];
        one->sort_index = (int64_t)(first_sort_index + i);
        if (!one->has_name) {
            begin_metadata(self, one, "process_name", "name");
            put_name(self, one->old_pid_text[0] ? one->old_pid_text : "Process");
            mf_put(&self->text, "}}");
        }
        if (!one->has_sort_index && self->options->groups_by_rank) {
            begin_metadata(self, one, "process_sort_index", "sort_index");
            mf_putf(&self->text, "%" PRId64 "}}", one->sort_index);
        }
    }
    mf_free(self->ctx, order);
    for (size_t at = 0; at < self->sort_events.size_bytes;) {
        const merge_event *waiting =
            (const merge_event *)(const void *)(self->sort_events.data + at);
        put_event(self, waiting, process_of(self, waiting));
        at += waiting->size_bytes;
    }
}

mf_status writer_add_rank(writer *self, rank_input *rank)
{
    mf_context *ctx = self->ctx;
    const size_t first_sort_index = self->totals.process_count;
    self->rank = rank;
    self->pids = mf_groups_create(ctx, 1);
    self->ids = mf_groups_create(ctx, 1);
    self->processes.count = self->sort_events.size_bytes = self->unshifted_count = 0;
    MF_TRY(cut_plan(ctx, self->options, rank, &self->cut));
    MF_TRY(events_read(ctx, self->options, rank, &(event_visitor){self, visit, flush, true}));
    describe_processes(self, first_sort_index);
    if (self->unshifted_count > 0)
        mf_warn(ctx, "%s: %zu event(s) have no usable time (ts) and are not shifted", rank->capture,
                self->unshifted_count);
    self->first_id += (int64_t)self->ids.count;
    mf_groups_release(&self->pids);
    mf_groups_release(&self->ids);
    cut_release(ctx, &self->cut);
    return flush(self);
}

mf_status writer_open(mf_context *ctx, const settings *options, writer **opened)
{
    const mf_file_spec spec = {.name = options->path,
                               .flags = options->path ? MF_FILE_AT_PATH : MF_FILE_STDOUT};
    writer *self = *opened = MF_NEW(ctx, writer, 1);
    *self = (writer){.ctx = ctx,
                     .options = options,
                     .file = ctx->host->file_open(ctx, &spec),
                     .text = mf_buffer_create(ctx),
                     .compressed = mf_buffer_create(ctx),
                     .first_id = 1,
                     .sort_events = mf_buffer_create(ctx)};
    MF_TRY(flush(self));
    if (options->compresses)
        self->deflater = mf_deflater_create(ctx, MF_DEFLATE_GZIP);
    return MF_OK;
}

merge_totals writer_totals(const writer *self)
{
    return self->totals;
}

mf_status writer_close(writer *self, bool is_whole)
{
    mf_put(&self->text, is_whole ? "\n]\n" : "");
    mf_status status = flush(self);
    if (self->deflater) {
        mf_deflater_finish(self->deflater, &self->compressed);
        status = self->ctx->host->file_write(self->ctx, self->file, self->compressed.data,
                                             self->compressed.size_bytes);
    }
    return status;
}
