/* A task's name may hold anything, so the head of a line is read backwards from its time stamp. */
#include "piece.h"

#include <moeflow/sdk/general/number.h>

#define NANOSECOND_DECIMALS 9
#define SECOND_NS 1000000000
#define MAX_FLAGS 8
/* No name, id and CPU take more, so a long line of other text is not searched to its end. */
#define MAX_HEAD_BYTES 256

static bool take_last_stamp(piece *text, line_head *head)
{
    static const int64_t fraction_units_ns[] = {0,     100000000, 10000000, 1000000, 100000,
                                                10000, 1000,      100,      10,      1};
    const char *end = text->end;
    int64_t fraction = 0;
    int64_t seconds = 0;
    if (!take_last_digits(text, &fraction)) {
        while (text->end > text->start && is_digit(text->end[-1]))
            text->end--;
    }
    const size_t decimals = (size_t)(end - text->end);
    head->time_ns = fraction;
    head->is_counter = !take_last(text, ".");
    if (decimals == 0 || head->is_counter)
        return decimals > 0;
    if (!take_last_digits(text, &seconds))
        return false;
    if (decimals > NANOSECOND_DECIMALS || seconds >= INT64_MAX / SECOND_NS)
        return mf_parse_decimal(text->end, (size_t)(end - text->end), NANOSECOND_DECIMALS,
                                &head->time_ns);
    head->time_ns = seconds * SECOND_NS + fraction * fraction_units_ns[decimals];
    return true;
}

static inline bool take_last_bracketed_cpu(piece *text, int64_t *cpu)
{
    piece rest = *text;
    if (!take_last(&rest, "]") || !take_last_digits(&rest, cpu) || !take_last(&rest, "["))
        return false;
    *text = rest;
    return true;
}

/* "[005]", "[005] d..2", or the "5d..2." of trace-cmd's latency format. */
static bool take_last_cpu(piece *text, int64_t *cpu)
{
    take_last_blanks(text);
    if (take_last_bracketed_cpu(text, cpu))
        return true;
    piece flags = take_last_word(text);
    take_last_blanks(text);
    if (size_of(flags) <= MAX_FLAGS && take_last_bracketed_cpu(text, cpu))
        return true;
    return take_digits(&flags, cpu) && size_of(flags) > 0 && size_of(flags) <= MAX_FLAGS;
}

/* "(   12)", or "(-----)" when the kernel no longer knew it. */
static void take_last_pid(piece *text, int64_t *pid)
{
    if (!take_last(text, ")"))
        return;
    take_last_digits(text, pid);
    while (take_last(text, " ") || take_last(text, "-")) {
    }
    take_last(text, "(");
    take_last_blanks(text);
}

/* "name-12" and "name-12 (10)"; from perf "name 12", "name 10/12" and ":-1 -1". */
static bool parse_task(piece text, line_head *head)
{
    head->pid = MF_NULL_INT;
    take_last_blanks(&text);
    take_last_pid(&text, &head->pid);
    if (!take_last_digits(&text, &head->tid))
        return false;
    if (take_last(&text, "/")) {
        take_last_digits(&text, &head->pid);
    } else if (take_last(&text, "-")) {
        take_last(&text, "-1/");
        take_last_blanks(&text);
        if (take_last(&text, ":-1"))
            head->tid = -1;
    } else if (!take_last(&text, " ") && !take_last(&text, "\t")) {
        return false;
    }
    take_last_blanks(&text);
    head->comm = text;
    return true;
}

static void parse_event(piece text, line_head *head)
{
    take_blanks(&text);
    piece word = take_word(&text);
    /* perf may print the sample's period first. */
    if (size_of(word) > 0 && is_digit(word.end[-1]) && is_digit(*word.start)) {
        take_blanks(&text);
        word = take_word(&text);
    }
    if (!take_last(&word, ":"))
        word.end = word.start;
    const char *colon = memchr(word.start, ':', size_of(word));
    head->event = (piece){colon ? colon + 1 : word.start, word.end};
    take_blanks(&text);
    head->payload = text;
}

bool parse_head(piece line, line_head *head)
{
    take_blanks(&line);
    const char *limit = line.start + MF_MIN(size_of(line), MAX_HEAD_BYTES);
    for (const char *at = line.start; (at = memchr(at, ':', (size_t)(limit - at))) != NULL; at++) {
        piece before = {line.start, at};
        if (at + 1 < line.end && is_blank(at[1]) && take_last_stamp(&before, head) &&
            take_last_cpu(&before, &head->cpu) && parse_task(before, head)) {
            parse_event((piece){at + 1, line.end}, head);
            return true;
        }
    }
    return false;
}
