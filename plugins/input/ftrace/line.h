/* The grammar of one line of ftrace text, in the spellings of tracefs, trace-cmd and perf. */
#ifndef FTRACE_LINE_H
#define FTRACE_LINE_H

#include <moeflow/sdk/vendor/sched.h>

/* No kernel has more, so a higher number is damage. */
#define MAX_CPUS 16384

/* Part of a line. */
typedef struct piece {
    const char *start, *end;
} piece;

/* What stands before the payload. */
typedef struct line_head {
    piece comm;  /* may be stale, or <...> */
    int64_t tid; /* negative for a task that is exiting */
    int64_t pid; /* or MF_NULL_INT */
    int64_t cpu;
    int64_t time_ns;
    bool is_counter; /* the stamp has no fraction, so it is not seconds */
    piece event;     /* without its system; empty when the line has no `name:` */
    piece payload;
} line_head;

/* False for a line that is no event. */
bool parse_head(piece line, line_head *head);

typedef struct named_task {
    piece comm;
    int64_t tid;
} named_task;

typedef struct payload {
    named_task previous; /* of a switch */
    named_task target;   /* the thread that is switched in, woken or moved */
    piece detail;        /* the state left in, or the interrupt's name */
    int64_t number;      /* of the interrupt, or of the CPU moved from */
    int64_t target_cpu;  /* or MF_NULL_INT */
} payload;

/* MF_SCHED_KIND_COUNT for any other event. */
mf_sched_kind kind_of_event(piece event);
bool parse_payload(mf_sched_kind kind, piece text, payload *fields);

#endif
