/* ftrace text, line by line. */
#include "piece.h"
#include "readers.h"

#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/general/stream.h>
#include <strings.h>

#define MILLISECOND_DECIMALS 6
#define SECOND_DECIMALS 9

/* "trace_event_clock_sync: realtime_ts=1572597457436", or "parent_ts=521289.843750". */
static void read_marker(capture *into, const line_head *head)
{
    piece text = head->payload;
    /* trace-cmd prints a marker as the event "print". */
    take(&text, "tracing_mark_write:");
    take_blanks(&text);
    if (!take(&text, "trace_event_clock_sync:"))
        return;
    take_blanks(&text);
    const bool is_realtime = take(&text, "realtime_ts=");
    if (!is_realtime && !take(&text, "parent_ts="))
        return;
    int64_t *offset_ns = is_realtime ? &into->realtime_offset_ns : &into->monotonic_offset_ns;
    const piece number = take_word(&text);
    int64_t time_ns = 0;
    if (*offset_ns == MF_NULL_INT &&
        mf_parse_decimal(number.start, size_of(number),
                         is_realtime ? MILLISECOND_DECIMALS : SECOND_DECIMALS, &time_ns))
        *offset_ns = mf_length_ns(head->time_ns, time_ns);
}

static void add_event(capture *into, const line_head *head, const payload *fields,
                      sched_event *event)
{
    event->tid = capture_leading_thread(into, head);
    if (event->kind >= MF_SCHED_HARDIRQ_ENTRY) {
        event->target = capture_number(into, fields->number);
        if (event->kind == MF_SCHED_HARDIRQ_ENTRY || event->kind == MF_SCHED_SOFTIRQ_ENTRY)
            event->detail = capture_text(into, fields->detail);
    } else {
        if (event->kind == MF_SCHED_SWITCH) {
            event->tid = capture_thread(into, &fields->previous, head->time_ns);
            event->detail = capture_text(into, fields->detail);
        } else if (event->kind == MF_SCHED_MIGRATE) {
            event->detail = capture_number(into, fields->number);
        }
        event->target = capture_thread(into, &fields->target, head->time_ns);
        event->target_cpu = capture_number(into, fields->target_cpu);
    }
    capture_add(into, event);
}

static mf_status read_event(text_reader *self, const line_head *head)
{
    capture *into = self->capture;
    sched_event event = {.time_ns = head->time_ns, .kind = kind_of_event(head->event)};
    if (head->is_counter && event.kind == MF_SCHED_KIND_COUNT)
        return MF_OK;
    /* After stamps in seconds, one without a fraction is a damaged line. */
    if (head->is_counter ? into->event_count > into->counts[MF_SCHED_LOST]
                         : head->cpu >= MAX_CPUS) {
        capture_note_unreadable(into, self->line_number);
        return MF_OK;
    }
    if (head->is_counter) {
        mf_hint(into->ctx, "record on a clock of time: `echo mono_raw > "
                           "/sys/kernel/tracing/trace_clock`, or `trace-cmd record -C mono_raw`");
        return mf_fail(into->ctx,
                       "%s:%zu: the time stamp has no fraction, so it comes from a counter clock "
                       "and is not seconds",
                       into->file, self->line_number);
    }
    self->previous_ns = head->time_ns;
    event.cpu = capture_stamp(into, head->cpu, head->time_ns);
    payload fields;
    if (event.kind == MF_SCHED_KIND_COUNT)
        read_marker(into, head);
    else if (parse_payload(event.kind, head->payload, &fields))
        add_event(into, head, &fields, &event);
    else
        capture_note_unreadable(into, self->line_number);
    return MF_OK;
}

/* "CPU:0 [LOST 12 EVENTS]"; from trace-cmd "CPU:0 [12 EVENTS DROPPED]" or "[EVENTS DROPPED]". */
static bool read_hole(text_reader *self, piece text)
{
    int64_t cpu = 0;
    int64_t count = 0;
    if (!take(&text, "CPU:") || !take_digits(&text, &cpu) || !take(&text, " ["))
        return false;
    take(&text, "LOST ");
    take_digits(&text, &count);
    take_blanks(&text);
    if (!take(&text, "EVENTS"))
        return false;
    capture *into = self->capture;
    into->lost_events = mf_add_ns(into->lost_events, count);
    capture_add(into, &(sched_event){.time_ns = self->previous_ns,
                                     .kind = MF_SCHED_LOST,
                                     .cpu = capture_number(into, cpu)});
    return true;
}

static void read_comment(capture *into, piece text)
{
    int64_t kept = 0;
    int64_t written = 0;
    if (take(&text, "# entries-in-buffer/entries-written: ") && take_digits(&text, &kept) &&
        take(&text, "/") && take_digits(&text, &written) && written > kept)
        into->overwritten_events = mf_add_ns(MF_MAX(into->overwritten_events, 0), written - kept);
    else if (take(&text, "##### CPU ") && into->overwritten_events == 0)
        into->overwritten_events = MF_NULL_INT;
}

bool starts_page(piece line)
{
    take_blanks(&line);
    return (size_of(line) >= strlen("<html") && strncasecmp(line.start, "<html", 5) == 0) ||
           (size_of(line) >= strlen("<!doctype") && strncasecmp(line.start, "<!doctype", 9) == 0) ||
           take(&line, "<script") || take(&line, "<!--");
}

static const char *find_text(piece text, const char *literal)
{
    return memmem(text.start, size_of(text), literal, strlen(literal));
}

/* Narrows a line of a page to the part of it that is ftrace text. */
static bool keep_block_text(text_reader *self, piece *line)
{
    if (!self->is_in_block) {
        const char *header = find_text(*line, "# tracer:");
        piece ending = *line;
        self->is_in_block = (header && (header == line->start || header[-1] == '>')) ||
                            take_last(&ending, "linuxPerfData = \"\\");
        return false;
    }
    piece whole = *line;
    if (take_last(&whole, "</script>") || take(&whole, "</script>")) {
        self->is_in_block = false;
        *line = whole;
    }
    return true;
}

mf_status read_line(text_reader *self, piece line)
{
    self->line_number++;
    take_blanks(&line);
    take_last_blanks(&line);
    if (size_of(line) == 0)
        return MF_OK;
    if (!self->has_begun)
        self->is_page = starts_page(line);
    self->has_begun = true;
    if (self->is_page && !keep_block_text(self, &line))
        return MF_OK;
    /* Old systrace files hold the text as a script's string. */
    if (!take_last(&line, "\\n\\"))
        take_last(&line, "\\n\";");
    piece start = line;
    line_head head;
    if (take(&start, "# ") || take(&start, "##"))
        read_comment(self->capture, line);
    else if (!read_hole(self, line) && parse_head(line, &head))
        return read_event(self, &head);
    return MF_OK;
}

static mf_status fail_as_binary(const capture *into, const char *format, const char *converter)
{
    mf_buffer word = mf_buffer_create(into->ctx);
    const char *origin = mf_path_origin(into->ctx, into->ctx->source->path);
    mf_put_shell_word(&word, mf_is_pipe(origin) ? "FILE" : origin);
    mf_hint(into->ctx, "convert it with `%s %s > trace.txt`, and analyze that", converter,
            mf_buffer_text(&word));
    return mf_fail(into->ctx, "%s is %s, not text", into->file, format);
}

static mf_status fail_as_json(const capture *into, size_t line_number)
{
    mf_hint(into->ctx, "give it as a file with nothing before the opening brace");
    return mf_fail(into->ctx, "%s:%zu: JSON where lines of ftrace text are expected", into->file,
                   line_number);
}

mf_status read_text_file(capture *into, const char *path)
{
    mf_lines *lines = NULL;
    MF_TRY(mf_lines_open(into->ctx, path, &lines));
    text_reader reader = {.capture = into};
    mf_status status = MF_OK;
    for (mf_line line; status == MF_OK && mf_lines_next(lines, &line);) {
        if (line.number == 1 && mf_starts_with(line.text, TRACE_DAT_MAGIC))
            status = fail_as_binary(into, "trace-cmd's binary trace.dat", "trace-cmd report -t -i");
        else if (line.number == 1 && mf_starts_with(line.text, PERF_DATA_MAGIC))
            status = fail_as_binary(into, "perf's binary perf.data", "perf script --ns -i");
        else if (into->event_count == 0 && !reader.is_page && strstr(line.text, EMBEDDED_KEY))
            status = fail_as_json(into, line.number);
        else
            status = read_line(&reader, (piece){line.text, line.text + line.size_bytes});
    }
    const mf_status close_status = mf_lines_close(lines);
    return status != MF_OK ? status : close_status;
}
