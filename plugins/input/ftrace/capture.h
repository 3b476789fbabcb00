/* Collects what the readers find, and turns it into the tables of sdk/sched.h. */
#ifndef FTRACE_CAPTURE_H
#define FTRACE_CAPTURE_H

#include "line.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline.h>

/* A row of `sched_events`. */
typedef struct sched_event {
    int64_t time_ns;
    mf_sched_kind kind;
    mf_str cpu, tid, target, target_cpu, detail;
} sched_event;

/* Text as the file had it, kept in place so that comparing with it costs no further cache miss.
 * The kernel's names fit; longer ones are interned each time. */
typedef struct spelling {
    uint8_t size_bytes;
    char bytes[31];
} spelling;

/* A number that stands for a thread, a CPU or an interrupt, or for several of these. */
typedef struct numbered {
    int64_t number;
    mf_str text;
    bool is_thread, is_cpu;
    mf_str comm;
    spelling spelled; /* of `comm` */
    int64_t named_ns;
    int64_t pid;
} numbered;

#define RECENT_TEXT_COUNT 256
#define RECENT_NUMBER_COUNT 16384

typedef struct capture {
    mf_context *ctx;
    const char *file; /* for messages */
    mf_table *events;
    size_t event_count;
    bool is_out_of_order;
    mf_str kind_names[MF_SCHED_KIND_COUNT];
    size_t counts[MF_SCHED_KIND_COUNT];
    mf_groups number_index;
    MF_VECTOR(numbered) numbers;
    uint32_t recent_numbers[RECENT_NUMBER_COUNT]; /* by the low bits: where it likely is */
    /* States and names repeat, so most need not be checked and interned again. */
    struct {
        spelling spelled;
        mf_str text;
    } recent_texts[RECENT_TEXT_COUNT];
    mf_buffer scratch;

    int64_t first_ns, last_ns, cpus_seen;
    int64_t lost_events, overwritten_events;
    int64_t realtime_offset_ns, monotonic_offset_ns;
    bool is_converted;
    size_t repaired_name_count;
    size_t unreadable_count, first_unreadable; /* a line, or the number of a slice */
} capture;

capture *capture_create(mf_context *ctx);

/* MF_NULL_STR for a negative number. */
mf_str capture_number(capture *self, int64_t number);
mf_str capture_text(capture *self, piece text);
/* For any event, also one that is not kept. Returns the CPU. */
mf_str capture_stamp(capture *self, int64_t cpu, int64_t time_ns);
/* The thread that a payload names. */
mf_str capture_thread(capture *self, const named_task *task, int64_t time_ns);
/* The thread that leads a line. Its name counts only when no payload gives one. */
mf_str capture_leading_thread(capture *self, const line_head *head);
void capture_add(capture *self, const sched_event *event);
void capture_note_unreadable(capture *self, size_t place);

/* Fails when there is no event. */
mf_status capture_finish(capture *self);

#endif
