/* An input: the log of `strace -f -ttt -T -o FILE` becomes a timeline of system calls per thread,
 * which shows what a data loader or a launch thread waits for.
 *
 *     4711  1700000000.000100 read(3, "...", 4096) = 4096 <0.000250>
 *     4712  1700000000.000900 <... futex resumed>) = 0 <0.000700> */
#include <moeflow/sdk.h>
#include <moeflow/sdk/general/lines.h>
#include <moeflow/sdk/timeline/timeline_builder.h>
#include <string.h>

#define S_TO_NS_DECIMALS 9
#define PROBED_BYTES 4096
#define RESUMED "<... "

typedef struct system_call {
    mf_bytes tid, name;
    int64_t start_ns, duration_ns;
} system_call;

static mf_bytes take_word(const char **at, const char *endings)
{
    const mf_bytes word = {*at, strcspn(*at, endings)};
    *at += word.size;
    *at += strspn(*at, " ");
    return word;
}

/* False for a line that ends no call, such as a signal or a call that is unfinished. */
static bool parse_line(const char *line, system_call *call)
{
    const char *duration = strrchr(line, '<');
    int64_t tid = 0;
    call->tid = take_word(&line, " ");
    const mf_bytes time = take_word(&line, " ");
    const bool is_resumed = mf_starts_with(line, RESUMED);
    line += is_resumed ? strlen(RESUMED) : 0;
    call->name = take_word(&line, "( ");
    if (!duration || !mf_ends_with(duration, ">") ||
        !mf_parse_int(call->tid.data, call->tid.size, &tid) ||
        !mf_parse_decimal(time.data, time.size, S_TO_NS_DECIMALS, &call->start_ns) ||
        !mf_parse_decimal(duration + 1, strlen(duration) - 2, S_TO_NS_DECIMALS, &call->duration_ns))
        return false;
    /* A resumed call is stamped with its end. */
    call->start_ns = mf_add_ns(call->start_ns, is_resumed ? -call->duration_ns : 0);
    return call->duration_ns >= 0;
}

static int probe(mf_context *ctx, const char *path)
{
    mf_lines *lines = mf_lines_peek(ctx, path, PROBED_BYTES);
    mf_line line;
    system_call call;
    bool has_call = false;
    while (!has_call && mf_lines_next(lines, &line))
        has_call = parse_line(line.text, &call);
    mf_lines_close(lines);
    return has_call ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_status run(mf_context *ctx)
{
    mf_timeline *timeline = NULL;
    mf_lines *lines = NULL;
    MF_TRY(mf_timeline_create(ctx, &timeline));
    MF_TRY(mf_lines_open(ctx, ctx->source->path, &lines));
    const mf_str process = mf_intern(ctx, "0");
    const mf_str category = mf_intern(ctx, "syscall");
    for (mf_line line; mf_lines_next(lines, &line);) {
        system_call call;
        if (!parse_line(line.text, &call)) {
            mf_timeline_count(timeline, "other_lines", 1);
            continue;
        }
        const mf_str tid = mf_intern_bytes(ctx, call.tid.data, call.tid.size);
        const mf_span span = {.track = mf_timeline_track(timeline, process, tid),
                              .start_ns = call.start_ns,
                              .end_ns = mf_add_ns(call.start_ns, call.duration_ns),
                              .name = mf_intern_bytes(ctx, call.name.data, call.name.size),
                              .cat = category};
        mf_timeline_add_span(timeline, &span);
    }
    MF_TRY(mf_lines_close(lines));
    if (mf_timeline_span_count(timeline) == 0) {
        mf_hint(ctx, "record it with `strace -f -ttt -T -o FILE`");
        return mf_fail(ctx, "%s holds no timed system call", ctx->source->path);
    }
    mf_timeline_finish(timeline);
    return MF_OK;
}

static const mf_component input = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "strace",
    .help = "Reads the log of strace -f -ttt -T.",
    .produces = MF_PRODUCES(MF_TIMELINE_TABLES),
    .probe = probe,
    .run = run,
};

MF_PLUGIN("1.0", &input)
