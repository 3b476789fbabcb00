/* Events of one producer repeat their layout. So the text between two values, such as `, "ts": `,
 * is remembered as a step, with the steps that came after it. Most steps are then one comparison,
 * and the scanner reads only those that are new. */
#include "event_parser.h"

#include "json_inline.h"

#include <moeflow/sdk/general/group.h>

#define STEP_BYTES 48
#define STEP_SUCCESSORS 4
#define MAX_STEPS 512
#define STEP_SLOTS ((size_t)2 * MAX_STEPS)
/* How far a name with unescaped quotes may run. */
#define MAX_REPAIRED_NAME_BYTES ((ptrdiff_t)64 * 1024)

#define CLOSES_OBJECT UINT32_MAX

typedef uint64_t word_pair __attribute__((vector_size(16)));

typedef struct layout_step {
    char text[STEP_BYTES];
    uint32_t size_bytes;
    uint32_t target; /* the field or arg key whose value follows, or CLOSES_OBJECT */
    struct layout_step *successors[STEP_SUCCESSORS];
    uint8_t next_replaced;
    bool is_in_args;
} layout_step;

struct event_parser {
    mf_context *ctx;
    const mf_texts *arg_keys;
    parsed_event event;
    bool *has_arg;
    mf_buffer key_text;
    const char *repaired_name_end; /* during the retry of an event */

    /* By `is_in_args`: the start of an object, and any step that is not remembered. */
    layout_step first_steps[2], unknown_steps[2];
    size_t step_count;
    layout_step steps[MAX_STEPS];
    layout_step *step_slots[STEP_SLOTS];
};

static void forget_steps(event_parser *parser)
{
    for (size_t i = 0; i < 2; i++)
        parser->first_steps[i] = parser->unknown_steps[i] = (layout_step){.is_in_args = i == 1};
    memset((void *)parser->step_slots, 0, sizeof parser->step_slots);
    parser->step_count = 0;
}

event_parser *mf_event_parser_create(mf_context *ctx, const mf_texts *arg_keys)
{
    const size_t key_count = arg_keys ? arg_keys->count : 0;
    event_parser *parser = MF_NEW(ctx, event_parser, 1);
    parser->ctx = ctx;
    parser->arg_keys = arg_keys;
    parser->key_text = mf_buffer_create(ctx);
    parser->has_arg = MF_NEW(ctx, bool, key_count + 1);
    parser->event.arg_keys = MF_NEW(ctx, uint32_t, key_count + 1);
    parser->event.arg_values = MF_NEW(ctx, mf_json_value, key_count + 1);
    forget_steps(parser);
    return parser;
}

void mf_event_parser_destroy(event_parser *parser)
{
    mf_context *ctx = parser->ctx;
    mf_buffer_close(&parser->key_text);
    mf_free(ctx, parser->has_arg);
    mf_free(ctx, parser->event.arg_keys);
    mf_free(ctx, parser->event.arg_values);
    mf_free(ctx, parser->event.members.items);
    mf_free(ctx, parser);
}

/* The key's place among the fields or the arg keys; their count when it is none of them. */
static uint32_t target_of(event_parser *parser, const mf_json_value *key, bool is_in_args)
{
    static const char *const field_keys[MF_TRACE_OTHER] = {
        "ph", "name", "cat", "pid",     "tid",     "ts",       "dur",
        "id", "id2",  "bp",  "bind_id", "flow_in", "flow_out", "args"};
    const char *const *keys = is_in_args ? parser->arg_keys->items : field_keys;
    const size_t count = is_in_args ? parser->arg_keys->count : MF_COUNT_OF(field_keys);
    parser->key_text.size_bytes = 0;
    mf_json_put_text(&parser->key_text, key);
    const char *text = mf_buffer_text(&parser->key_text);
    uint32_t target = 0;
    while (target < count && strcmp(keys[target], text) != 0)
        target++;
    return target;
}

static inline word_pair load_pair(const void *at)
{
    word_pair pair;
    memcpy(&pair, at, sizeof pair);
    return pair;
}

/* A step holds no 0 byte, so it never matches across the end of the window. */
static inline bool step_matches(const layout_step *step, const char *at)
{
    static const uint64_t ones_then_zeros[2 * STEP_BYTES / sizeof(uint64_t)] = {
        UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const char *mask = (const char *)ones_then_zeros + STEP_BYTES - step->size_bytes;
    word_pair difference = {0, 0};
    for (size_t i = 0; i < STEP_BYTES; i += sizeof(word_pair))
        difference |= (load_pair(at + i) ^ load_pair(step->text + i)) & load_pair(mask + i);
    return (difference[0] | difference[1]) == 0;
}

/* The slot that holds the step, or the free one for it. */
static layout_step **find_step_slot(event_parser *parser, const char *text, size_t size_bytes,
                                    bool is_in_args)
{
    for (size_t slot = mf_hash_bytes(text, size_bytes, is_in_args);; slot++) {
        layout_step **found = &parser->step_slots[slot % STEP_SLOTS];
        if (!*found || ((*found)->size_bytes == size_bytes && (*found)->is_in_args == is_in_args &&
                        step_matches(*found, text)))
            return found;
    }
}

/* Scans the step after `*step` and moves to it. */
static mf_json_result learn_step(event_parser *parser, mf_json_scanner *scanner, layout_step **step)
{
    layout_step *previous = *step;
    const bool is_in_args = previous->is_in_args;
    mf_json_scanner ahead = {scanner->at, scanner->end, 0, scanner->kernels, false};
    mf_json_value key;
    const mf_json_result result =
        mf_json_next_key(&ahead, previous == &parser->first_steps[is_in_args], &key);
    if (result != MF_JSON_OK && result != MF_JSON_CLOSED)
        return result;
    const char *text = scanner->at;
    const size_t size_bytes = (size_t)(ahead.at - text);
    scanner->at = ahead.at;
    scanner->damage |= ahead.damage;
    scanner->is_lax |= ahead.is_lax;

    const bool can_remember = size_bytes <= STEP_BYTES && ahead.damage == 0 && !ahead.is_lax &&
                              parser->step_count < MAX_STEPS;
    layout_step **slot = can_remember ? find_step_slot(parser, text, size_bytes, is_in_args) : NULL;
    if (slot && *slot) {
        *step = *slot;
    } else {
        *step = &parser->unknown_steps[is_in_args];
        if (slot) {
            *step = *slot = &parser->steps[parser->step_count++];
            **step = (layout_step){.size_bytes = (uint32_t)size_bytes, .is_in_args = is_in_args};
            memcpy((*step)->text, text, size_bytes);
        }
        (*step)->target =
            result == MF_JSON_CLOSED ? CLOSES_OBJECT : target_of(parser, &key, is_in_args);
    }
    if (slot)
        previous->successors[previous->next_replaced++ % STEP_SUCCESSORS] = *step;
    return MF_JSON_OK;
}

/* The hot loops keep their place in `*at`, and tell the scanner only when they need it. */
static inline mf_json_result take_step(event_parser *parser, mf_json_scanner *scanner,
                                       const char **at, layout_step **step)
{
    for (size_t i = 0; i < STEP_SUCCESSORS; i++) {
        layout_step *next = (*step)->successors[i];
        if (next && step_matches(next, *at)) {
            *at += next->size_bytes;
            *step = next;
            return MF_JSON_OK;
        }
    }
    layout_step *learned = *step;
    scanner->at = *at;
    const mf_json_result result = learn_step(parser, scanner, &learned);
    *at = scanner->at;
    *step = learned;
    return result;
}

static inline mf_json_result take_value(mf_json_scanner *scanner, const char **at,
                                        mf_json_value *value)
{
    const char *stop = scan_simple_value(scanner, *at, value);
    if (stop) {
        *at = stop;
        return MF_JSON_OK;
    }
    scanner->at = *at;
    const mf_json_result result = mf_json_next_value(scanner, value);
    *at = scanner->at;
    return result;
}

static mf_json_result parse_args(event_parser *parser, mf_json_scanner *scanner)
{
    parsed_event *event = &parser->event;
    const size_t key_count = parser->arg_keys->count;
    const char *at = scanner->at;
    for (layout_step *step = &parser->first_steps[true];;) {
        mf_json_result result = take_step(parser, scanner, &at, &step);
        const uint32_t key = step->target;
        if (result != MF_JSON_OK || key == CLOSES_OBJECT) {
            scanner->at = at;
            return result;
        }
        result = take_value(scanner, &at, &event->arg_values[key]);
        if (result != MF_JSON_OK)
            return result;
        if (key < key_count && !parser->has_arg[key]) {
            parser->has_arg[key] = true;
            event->arg_keys[event->arg_count++] = key;
        }
    }
}

/* Reads a name that ends at `repaired_name_end`, whatever quotes stand in it. */
static void take_repaired_name(event_parser *parser, mf_json_scanner *scanner)
{
    const char *start = ++scanner->at;
    const char *end = parser->repaired_name_end;
    for (mf_json_value piece; scanner->at <= end;) {
        mf_json_scanner inside = {scanner->at, scanner->end, 0, scanner->kernels, false};
        const mf_json_result result = mf_json_string_piece(&inside, &piece);
        scanner->damage |= inside.damage;
        scanner->at = result == MF_JSON_OK ? inside.at : end + 1;
    }
    scanner->at = end + 1;
    scanner->damage |= EVENT_UNESCAPED_QUOTE;
    parser->repaired_name_end = NULL;
    parser->event.fields[MF_TRACE_NAME] =
        (mf_json_value){start, (size_t)(end - start), MF_JSON_STRING, true};
}

/* The value of any field, where the hot loop handles only the plain ones. */
static mf_json_result parse_field(event_parser *parser, mf_json_scanner *scanner, uint32_t field)
{
    const char first = mf_json_peek(scanner);
    if (field == MF_TRACE_ARGS && first == '{' && parser->arg_keys)
        return parse_args(parser, scanner);
    if (field == MF_TRACE_NAME && first == '"' && parser->repaired_name_end) {
        take_repaired_name(parser, scanner);
        return MF_JSON_OK;
    }
    return mf_json_next_value(scanner, &parser->event.fields[field]);
}

static mf_json_result parse_listing_members(event_parser *parser, mf_json_scanner *scanner)
{
    parsed_event *event = &parser->event;
    for (bool is_first = true;; is_first = false) {
        mf_json_value key;
        mf_json_result result = mf_json_next_key(scanner, is_first, &key);
        if (result != MF_JSON_OK)
            return result == MF_JSON_CLOSED ? MF_JSON_OK : result;
        const uint32_t field = target_of(parser, &key, false);
        result = parse_field(parser, scanner, field);
        if (result != MF_JSON_OK)
            return result;
        event->present_fields |= 1U << field;
        *MF_PUSH(parser->ctx, &event->members) =
            (mf_trace_member){(mf_trace_field)field, key, event->fields[field]};
    }
}

static mf_json_result parse_by_steps(event_parser *parser, mf_json_scanner *scanner)
{
    parsed_event *event = &parser->event;
    const bool is_retry = parser->repaired_name_end != NULL;
    const char *at = scanner->at;
    for (layout_step *step = &parser->first_steps[false];;) {
        mf_json_result result = take_step(parser, scanner, &at, &step);
        const uint32_t field = step->target;
        if (result != MF_JSON_OK || field == CLOSES_OBJECT) {
            scanner->at = at;
            return result;
        }
        const char *stop = is_retry ? NULL : scan_simple_value(scanner, at, &event->fields[field]);
        if (!stop) {
            scanner->at = at;
            result = parse_field(parser, scanner, field);
            if (result != MF_JSON_OK)
                return result;
            stop = scanner->at;
        }
        at = stop;
        event->present_fields |= 1U << field;
    }
}

static mf_json_result parse_once(event_parser *parser, mf_json_scanner *scanner)
{
    parsed_event *event = &parser->event;
    while (event->arg_count > 0)
        parser->has_arg[event->arg_keys[--event->arg_count]] = false;
    event->present_fields = 0;
    event->members.count = 0;
    scanner->damage = 0;
    scanner->is_lax = false;
    if (parser->step_count == MAX_STEPS)
        forget_steps(parser);
    return parser->arg_keys ? parse_by_steps(parser, scanner)
                            : parse_listing_members(parser, scanner);
}

/* Whether `tokens` follow, with any white space before each. */
static mf_json_result match_tokens(const mf_json_scanner *scanner, const char *at,
                                   const char *const *tokens)
{
    for (; *tokens; tokens++) {
        at = skip_space(scanner, at);
        for (const char *expected = *tokens; *expected; expected++, at++) {
            if (*at != *expected)
                return at == scanner->end ? MF_JSON_INCOMPLETE : MF_JSON_INVALID;
        }
    }
    return MF_JSON_OK;
}

/* Kineto does not escape quotes in names, and writes "pid" next. The search gives up at the next
 * event, which must not become part of a name. */
static mf_json_result find_name_end(const mf_json_scanner *scanner, const char *name,
                                    const char **name_end)
{
    static const char *const pid_follows[] = {",", "\"pid\"", NULL};
    static const char *const event_follows[] = {",", "{", "\"", NULL};
    for (const char *at = name; at - name < MAX_REPAIRED_NAME_BYTES; at++) {
        if (at == scanner->end)
            return MF_JSON_INCOMPLETE;
        if (*at != '"' && *at != '}')
            continue;
        const mf_json_result result =
            match_tokens(scanner, at + 1, *at == '"' ? pid_follows : event_follows);
        if (result == MF_JSON_OK && *at == '}')
            break;
        *name_end = at;
        if (result != MF_JSON_INVALID)
            return result;
    }
    return MF_JSON_INVALID;
}

static mf_json_result retry_with_long_name(event_parser *parser, mf_json_scanner *scanner,
                                           bool is_last)
{
    const mf_json_value *name = &parser->event.fields[MF_TRACE_NAME];
    if (!event_has(&parser->event, MF_TRACE_NAME) || name->kind != MF_JSON_STRING)
        return MF_JSON_INVALID;
    const char *name_end = NULL;
    mf_json_result result = find_name_end(scanner, name->text, &name_end);
    if (result != MF_JSON_OK)
        return is_last ? MF_JSON_INVALID : result;
    parser->repaired_name_end = name_end;
    result = parse_once(parser, scanner);
    parser->repaired_name_end = NULL;
    return result;
}

mf_json_result mf_parse_event(event_parser *parser, mf_json_scanner *scanner, bool is_last,
                              parsed_event **event)
{
    const char *start = scanner->at;
    mf_json_result result = parse_once(parser, scanner);
    if (result == MF_JSON_INVALID) {
        scanner->at = start;
        result = retry_with_long_name(parser, scanner, is_last);
    }
    if (result != MF_JSON_OK)
        scanner->at = start;
    *event = &parser->event;
    parser->event.text = (mf_bytes){start, (size_t)(scanner->at - start)};
    parser->event.damage = scanner->damage;
    parser->event.is_lax = scanner->is_lax;
    parser->event.is_empty = parser->event.present_fields == 0;
    return result;
}

bool mf_find_event_boundary(mf_json_scanner *scanner, bool or_array_end)
{
    static const char *const next_object[] = {",", "{", NULL};
    for (const char *at = scanner->at; (at = memchr(at, '}', (size_t)(scanner->end - at))) != NULL;
         at++) {
        if (or_array_end && *skip_space(scanner, at + 1) == ']') {
            scanner->at = skip_space(scanner, at + 1);
            return true;
        }
        const mf_json_result result = match_tokens(scanner, at + 1, next_object);
        if (result == MF_JSON_INVALID)
            continue;
        scanner->at = result == MF_JSON_OK ? strchr(at, '{') : at;
        return result == MF_JSON_OK;
    }
    scanner->at = scanner->end;
    return false;
}
