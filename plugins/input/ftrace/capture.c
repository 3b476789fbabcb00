#include "capture.h"

#include "piece.h"

#include <moeflow/sdk/general/stream.h>

#define GROWTH_ROWS 4096
/* Losing one event in so many asks for a new recording. */
#define LARGE_LOSS_ONE_IN 100

enum { TIME, EVENT, CPU, TID, TARGET, TARGET_CPU, DETAIL };

capture *capture_create(mf_context *ctx)
{
    capture *self = MF_NEW(ctx, capture, 1);
    self->ctx = ctx;
    self->file = mf_stream_name(ctx->source->path);
    self->events = mf_table_create(ctx, &mf_sched_events_table);
    self->number_index = mf_groups_create(ctx, 1);
    self->scratch = mf_buffer_create(ctx);
    self->first_ns = INT64_MAX;
    self->last_ns = self->realtime_offset_ns = self->monotonic_offset_ns = MF_NULL_INT;
    for (size_t kind = 0; kind < MF_SCHED_KIND_COUNT; kind++)
        self->kind_names[kind] = mf_intern(ctx, mf_sched_kind_names[kind]);
    return self;
}

static uint32_t index_number(capture *self, int64_t number)
{
    const uint32_t index = mf_groups_add(&self->number_index, &number);
    if (index == self->numbers.count) {
        char digits[MF_NUMBER_BYTES];
        const size_t size_bytes = (size_t)(mf_write_int(digits, number) - digits);
        *MF_PUSH(self->ctx, &self->numbers) =
            (numbered){.number = number,
                       .text = mf_intern_bytes(self->ctx, digits, size_bytes),
                       .named_ns = MF_NULL_INT,
                       .pid = MF_NULL_INT};
    }
    return index;
}

static inline numbered *find_number(capture *self, int64_t number)
{
    uint32_t *index = &self->recent_numbers[(uint64_t)number % RECENT_NUMBER_COUNT];
    if (*index >= self->numbers.count || self->numbers.items[*index].number != number)
        *index = index_number(self, number);
    return &self->numbers.items[*index];
}

mf_str capture_number(capture *self, int64_t number)
{
    return number < 0 ? MF_NULL_STR : find_number(self, number)->text;
}

static bool is_same(const spelling *known, piece text)
{
    return known->size_bytes > 0 && known->size_bytes == size_of(text) &&
           memcmp(known->bytes, text.start, size_of(text)) == 0;
}

/* The kernel cuts names at 15 bytes, also in the middle of a character. */
static mf_str intern_valid(capture *self, piece text)
{
    self->scratch.size_bytes = 0;
    self->repaired_name_count += mf_put_valid_utf8(&self->scratch, text.start, size_of(text)) > 0;
    return mf_intern(self->ctx, mf_buffer_text(&self->scratch));
}

static void remember(spelling *kept, piece text)
{
    kept->size_bytes = size_of(text) <= sizeof kept->bytes ? (uint8_t)size_of(text) : 0;
    memcpy(kept->bytes, text.start, kept->size_bytes);
}

mf_str capture_text(capture *self, piece text)
{
    size_t slot = 0;
    for (const char *at = text.start; at < text.end; at++)
        slot = (slot * 31 + (unsigned char)*at) % RECENT_TEXT_COUNT;
    if (!is_same(&self->recent_texts[slot].spelled, text)) {
        remember(&self->recent_texts[slot].spelled, text);
        self->recent_texts[slot].text = intern_valid(self, text);
    }
    return self->recent_texts[slot].text;
}

mf_str capture_stamp(capture *self, int64_t cpu, int64_t time_ns)
{
    self->first_ns = MF_MIN(self->first_ns, time_ns);
    self->last_ns = MF_MAX(self->last_ns, time_ns);
    numbered *entry = find_number(self, cpu);
    self->cpus_seen += !entry->is_cpu;
    entry->is_cpu = true;
    return entry->text;
}

static void rename_thread(capture *self, numbered *thread, piece comm)
{
    if (is_same(&thread->spelled, comm))
        return;
    remember(&thread->spelled, comm);
    thread->comm = intern_valid(self, comm);
}

mf_str capture_thread(capture *self, const named_task *task, int64_t time_ns)
{
    if (task->tid < 0)
        return MF_NULL_STR;
    numbered *thread = find_number(self, task->tid);
    thread->is_thread = true;
    if (task->tid != 0 && time_ns >= thread->named_ns) {
        thread->named_ns = time_ns;
        rename_thread(self, thread, task->comm);
    }
    return thread->text;
}

mf_str capture_leading_thread(capture *self, const line_head *head)
{
    if (head->tid < 0)
        return MF_NULL_STR;
    numbered *thread = find_number(self, head->tid);
    thread->is_thread = true;
    if (head->pid != MF_NULL_INT)
        thread->pid = head->pid;
    if (head->tid != 0 && thread->named_ns == MF_NULL_INT &&
        (!thread->comm || !piece_is(head->comm, "<...>")))
        rename_thread(self, thread, head->comm);
    return thread->text;
}

void capture_add(capture *self, const sched_event *event)
{
    const size_t row = self->event_count++;
    if (row == self->events->row_count)
        mf_table_resize(self->ctx, self->events, row + GROWTH_ROWS);
    const mf_column *columns = self->events->columns;
    self->is_out_of_order |= row > 0 && event->time_ns < columns[TIME].ints[row - 1];
    self->counts[event->kind]++;
    columns[TIME].ints[row] = event->time_ns;
    columns[EVENT].strs[row] = self->kind_names[event->kind];
    columns[CPU].strs[row] = event->cpu;
    columns[TID].strs[row] = event->tid;
    columns[TARGET].strs[row] = event->target;
    columns[TARGET_CPU].strs[row] = event->target_cpu;
    columns[DETAIL].strs[row] = event->detail;
}

void capture_note_unreadable(capture *self, size_t place)
{
    if (self->unreadable_count++ == 0)
        self->first_unreadable = place;
}

static int compare_times(const void *times_ns, uint32_t a, uint32_t b)
{
    return MF_COMPARE(((const int64_t *)times_ns)[a], ((const int64_t *)times_ns)[b]);
}

static void sort_events(capture *self)
{
    uint32_t *rows = mf_row_numbers(self->ctx, self->event_count);
    mf_sort_rows(self->ctx, rows, self->event_count, compare_times,
                 self->events->columns[TIME].ints);
    mf_table_select(self->ctx, self->events, rows, self->event_count);
    mf_free(self->ctx, rows);
}

static void publish(capture *self)
{
    mf_context *ctx = self->ctx;
    mf_table *threads = mf_table_create(ctx, &mf_sched_threads_table);
    for (size_t i = 0; i < self->numbers.count; i++) {
        const numbered *thread = &self->numbers.items[i];
        if (thread->is_thread)
            MF_APPEND(ctx, threads, mf_cell_str(thread->text),
                      thread->comm ? mf_cell_str(thread->comm) : mf_cell_text("<idle>"),
                      mf_cell_int(thread->pid));
    }
    MF_APPEND(ctx, mf_table_create(ctx, &mf_sched_capture_table), mf_cell_int(self->first_ns),
              mf_cell_int(self->last_ns), mf_cell_int(self->cpus_seen),
              mf_cell_int(self->lost_events), mf_cell_int(self->overwritten_events),
              mf_cell_int(self->realtime_offset_ns), mf_cell_int(self->monotonic_offset_ns),
              mf_cell_int(self->is_converted));
    mf_source_summary summary = mf_source_summary_create();
    summary.tracks = self->cpus_seen;
    summary.first_start_ns = self->first_ns;
    summary.last_end_ns = self->last_ns;
    summary.dropped = (int64_t)self->unreadable_count;
    mf_describe_source(ctx, &summary);
}

static void report(capture *self, mf_finding finding, size_t count, const char *evidence)
{
    mf_warn(self->ctx, "%s: %s %s", self->file, finding.title, evidence);
    mf_finding_subject_text(&finding, "path", self->file);
    mf_finding_subject_int(&finding, "count", (int64_t)count);
    mf_finding_evidence(&finding, "sources", evidence);
    mf_finding_add(self->ctx, &finding);
}

static void report_damage(capture *self)
{
    mf_context *ctx = self->ctx;
    if (self->unreadable_count > 0) {
        const bool is_large = self->unreadable_count * LARGE_LOSS_ONE_IN >= self->event_count;
        mf_finding finding = mf_finding_create(ctx, "data.dropped", is_large ? MF_MEDIUM : MF_LOW);
        finding.title = mf_tr(ctx, "Dropped %zu scheduler event(s) that could not be read.",
                              self->unreadable_count);
        finding.advice = mf_tr(ctx, "Totals leave these events out. Look at the first one to see "
                                    "what the producer wrote.");
        report(self, finding, self->unreadable_count,
               self->is_converted
                   ? mf_tr(ctx, "The first is slice %zu.", self->first_unreadable)
                   : mf_tr(ctx, "The first is on line %zu.", self->first_unreadable));
    }
    if (self->repaired_name_count > 0)
        mf_warn(ctx, "%s: %zu name(s) are not UTF-8; such bytes are read as U+FFFD", self->file,
                self->repaired_name_count);
}

mf_status capture_finish(capture *self)
{
    mf_context *ctx = self->ctx;
    if (self->event_count == self->counts[MF_SCHED_LOST]) {
        mf_hint(ctx,
                "record them with `trace-cmd record -C mono_raw -e sched -e irq`, then convert "
                "with `trace-cmd report -t > trace.txt`");
        if (self->unreadable_count > 0)
            mf_fail(ctx, "%zu could not be read, the first at %s %zu", self->unreadable_count,
                    self->is_converted ? "slice" : "line", self->first_unreadable);
        return mf_fail(ctx, "%s: no scheduler events, such as sched_switch", self->file);
    }
    mf_table_resize(ctx, self->events, self->event_count);
    if (self->is_out_of_order)
        sort_events(self);
    publish(self);
    report_damage(self);
    return MF_OK;
}
