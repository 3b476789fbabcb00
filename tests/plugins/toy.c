/* A small domain for testing the host: lists of numbers in YAML files, with a component for every
 * stage and a way to go wrong in each. See tests/e2e/toy.py. */
#include <fcntl.h>
#include <limits.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define COMPONENT(component_kind, component_stage, component_name)                                 \
    .struct_size = sizeof(mf_component), .kind = (component_kind), .stage = (component_stage),     \
    .name = (component_name), .help = "A toy."

static const mf_table_decl numbers = {"numbers", "The numbers of a file.", 0,
                                      MF_COLUMNS(MF_INT_COLUMN("value", "", "A number."))};
static const mf_table_decl squares = {"numbers", "Their squares.", MF_TABLE_EXTENDS,
                                      MF_COLUMNS(MF_INT_COLUMN("square", "", "Its square."))};
static const mf_table_decl totals = {"totals", "The sums of a file.", MF_TABLE_RESULT,
                                     MF_COLUMNS(MF_INT_COLUMN("total", "", "Of the numbers."),
                                                MF_INT_COLUMN("squares", "", "Of the squares."))};
static const mf_table_decl grand = {"grand", "The sum of all files.", MF_TABLE_CROSSES,
                                    MF_COLUMNS(MF_INT_COLUMN("total", "", "Of all numbers."))};
static const mf_table_decl shares = {"shares", "The numbers of the largest file.", MF_TABLE_RESULT,
                                     MF_COLUMNS(MF_INT_COLUMN("value", "", "A number."),
                                                MF_INT_COLUMN("of", "", "The grand total."))};

static void append_to_log(mf_context *ctx, const char *word)
{
    const char *path = getenv("TOY_LOG");
    const int descriptor = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (descriptor < 0)
        return;
    const char *line = mf_format(ctx, "%s %s\n", word, ctx->source ? ctx->source->path : "all");
    if (write(descriptor, line, strlen(line)) < 0)
        mf_warn(ctx, "cannot write the log");
    close(descriptor);
}

/* As a library would, so that the host cannot put it in a file. */
static void hold_memory(mf_context *ctx, size_t size_mib)
{
    char *block = malloc(size_mib << 20);
    if (!block)
        mf_panic(ctx, "out of memory");
    explicit_bzero(block, size_mib << 20);
    append_to_log(ctx, "hold");
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
    append_to_log(ctx, "free");
    free(block);
}

static mf_status act(mf_context *ctx, const char *action)
{
    if (mf_equal(action, "crash"))
        (void)raise(SIGTRAP); /* which the sanitizers leave alone */
    if (mf_equal(action, "overflow")) {
        volatile int largest = INT_MAX;
        mf_warn(ctx, "%d", largest + 1);
    }
    if (mf_equal(action, "leak"))
        mf_warn(ctx, "%zu", strlen(strdup(action))); /* NOLINT(clang-analyzer-unix.Malloc) */
    if (mf_equal(action, "exit"))
        _exit(0);
    if (mf_equal(action, "panic"))
        mf_panic(ctx, "the toy broke");
    if (mf_equal(action, "warn"))
        mf_warn(ctx, "the toy squeaks\033[31m");
    if (action && mf_starts_with(action, "hold "))
        hold_memory(ctx, strtoul(action + strlen("hold "), NULL, 10));
    if (mf_equal(action, "wait")) {
        append_to_log(ctx, "wait");
        sleep(120);
    }
    if (mf_equal(action, "skip"))
        return mf_skip(ctx, "the toy is not in the mood");
    if (mf_equal(action, "gate")) {
        mf_fail(ctx, "the total is too high");
        return MF_GATE_FAILED;
    }
    if (!mf_equal(action, "fail"))
        return MF_OK;
    mf_hint(ctx, "wind it up");
    mf_fail(ctx, "the spring is slack");
    return mf_fail(ctx, "the toy stands still");
}

static int probe(mf_context *ctx, const char *path)
{
    (void)ctx;
    return mf_ends_with(path, ".toy") ? MF_PROBE_CERTAIN : MF_PROBE_NO;
}

static mf_status read_numbers(mf_context *ctx)
{
    const mf_node *root = NULL;
    append_to_log(ctx, "read");
    if (ctx->host->yaml_load(ctx, ctx->source->path, &root) != MF_OK)
        return MF_FAILED;
    MF_TRY(act(ctx, mf_node_text(root, "act", NULL)));
    const mf_node *values = mf_node_get(root, "values");
    mf_table *table = values ? mf_table_create(ctx, &numbers) : NULL;
    for (size_t i = 0; i < mf_node_count(values); i++) {
        int64_t value = 0;
        MF_TRY(mf_node_int(ctx, mf_node_item(values, i), &value));
        MF_APPEND(ctx, table, mf_cell_int(value));
    }
    const mf_source_summary summary = mf_source_summary_create();
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static mf_status add_squares(mf_context *ctx)
{
    const int64_t *values = mf_ints(ctx, mf_table_get(ctx, "numbers"), "value");
    mf_table *added = mf_table_create(ctx, &squares);
    for (size_t row = 0; row < added->row_count; row++)
        added->columns[0].ints[row] = values[row] * values[row];
    return MF_OK;
}

static int64_t sum_of(mf_context *ctx, const char *table_name, const char *column)
{
    const mf_table *table = mf_table_get(ctx, table_name);
    int64_t sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum += mf_ints(ctx, table, column)[row];
    return sum;
}

static mf_status add_up(mf_context *ctx)
{
    MF_APPEND(ctx, mf_table_create(ctx, &totals), mf_cell_int(sum_of(ctx, "numbers", "value")),
              mf_cell_int(sum_of(ctx, "numbers", "square")));
    return MF_OK;
}

static mf_status name_largest(mf_context *ctx)
{
    const mf_table *all = mf_table_get(ctx, "totals");
    const uint32_t largest = mf_table_order(ctx, all, "-total")[0];
    const int64_t source = mf_ints(ctx, all, "source")[largest];
    mf_finding finding = mf_finding_create(ctx, "toy.largest", MF_MEDIUM);
    mf_finding_subject_int(&finding, "source", source);
    finding.title = mf_format(ctx, "%s is the largest", ctx->sources[source]->path);
    finding.impact_ns = 1000 * mf_ints(ctx, all, "total")[largest];
    mf_finding_add(ctx, &finding);
    MF_APPEND(ctx, mf_table_create(ctx, &grand), mf_cell_int(sum_of(ctx, "totals", "total")));
    ctx->host->revisit(ctx, (size_t)source);
    return act(ctx, mf_option_text(ctx, "act"));
}

static mf_status list_shares(mf_context *ctx)
{
    const mf_table *own = mf_table_get(ctx, "numbers");
    for (size_t row = 0; row < own->row_count; row++)
        MF_APPEND(ctx, mf_table_create(ctx, &shares), mf_cell_int(mf_ints(ctx, own, "value")[row]),
                  mf_cell_int(sum_of(ctx, "grand", "total")));
    return MF_OK;
}

static mf_status write_listing(mf_context *ctx)
{
    const mf_table *own = mf_table_get(ctx, "numbers");
    const char *beside = mf_format(ctx, "%s.txt", ctx->source->path);
    const mf_file_spec joined = {"listing.txt", MF_FILE_PART, {"[", 1}, {"|", 1}, {"]", 1}};
    mf_buffer out = mf_option_bool(ctx, "beside") ? mf_buffer_open(ctx, beside, MF_FILE_AT_PATH)
                                                  : mf_buffer_open_spec(ctx, &joined);
    for (size_t row = 0; row < own->row_count; row++)
        mf_putf(&out, row > 0 ? " %lld" : "%lld", (long long)mf_ints(ctx, own, "value")[row]);
    return mf_buffer_close(&out);
}

static mf_status log_commit(mf_context *ctx)
{
    append_to_log(ctx, "committed");
    return MF_OK;
}

static mf_status echo_options(mf_context *ctx)
{
    const char *file = mf_option_text(ctx, "file");
    mf_buffer out = mf_equal(file, "-") ? mf_buffer_open(ctx, NULL, MF_FILE_STDOUT)
                                        : mf_buffer_open(ctx, file, MF_FILE_REPORT);
    const mf_node *words = mf_option_node(ctx, "words");
    mf_put(&out, "{\"text\": ");
    mf_put_json_string(&out, mf_option_text(ctx, "text"));
    mf_put(&out, ", \"path\": ");
    mf_put_json_string(&out, mf_option_text(ctx, "path"));
    mf_putf(&out, ", \"count\": %lld, \"pause_ns\": %lld, \"share\": %g, \"words\": [",
            (long long)mf_option_int(ctx, "count"), (long long)mf_option_duration_ns(ctx, "pause"),
            mf_option_real(ctx, "share"));
    for (size_t i = 0; i < mf_node_count(words); i++) {
        mf_put(&out, i > 0 ? ", " : "");
        mf_put_json_string(&out, mf_node_item(words, i)->text);
    }
    mf_putf(&out, "]}%*s\n", (int)mf_option_int(ctx, "count"), "");
    MF_TRY(mf_buffer_close(&out));
    return act(ctx, mf_option_text(ctx, "act"));
}

static const mf_component input = {COMPONENT(MF_INPUT, MF_STAGE_SOURCE, "toy"),
                                   .produces = MF_PRODUCES(&numbers, &mf_sources_table),
                                   .probe = probe, .run = read_numbers};
static const mf_component square = {COMPONENT(MF_MAPPER, MF_STAGE_SOURCE, "square"),
                                    .needs = MF_NEEDS({"numbers", "value"}),
                                    .produces = MF_PRODUCES(&squares), .run = add_squares};
static const mf_component total = {COMPONENT(MF_ANALYZER, MF_STAGE_SOURCE, "total"),
                                   .needs = MF_NEEDS({"numbers", "value,square"}),
                                   .produces = MF_PRODUCES(&totals), .run = add_up};
static const mf_component largest = {COMPONENT(MF_ANALYZER, MF_STAGE_CROSS, "largest"),
                                     .options = MF_OPTIONS({"act", MF_OPTION_TEXT, NULL, "Do it."}),
                                     .needs = MF_NEEDS({"totals", "source,total"}),
                                     .produces = MF_PRODUCES(&grand, &mf_findings_table),
                                     .run = name_largest};
static const mf_component revisit = {COMPONENT(MF_ANALYZER, MF_STAGE_REVISIT, "largest"),
                                     .needs = MF_NEEDS({"numbers", "value"}, {"grand", "total"}),
                                     .produces = MF_PRODUCES(&shares), .run = list_shares};
static const mf_component bringer = {COMPONENT(MF_ANALYZER, MF_STAGE_CROSS, "bringer"),
                                     .run = log_commit, .brings = "square,total"};
static const mf_component hen = {COMPONENT(MF_ANALYZER, MF_STAGE_SOURCE, "hen"),
                                 .needs = MF_NEEDS({"shares"}), .produces = MF_PRODUCES(&grand),
                                 .run = log_commit};
static const mf_component egg = {COMPONENT(MF_ANALYZER, MF_STAGE_SOURCE, "egg"),
                                 .needs = MF_NEEDS({"grand"}), .produces = MF_PRODUCES(&shares),
                                 .run = log_commit};
static const mf_component listing = {
    COMPONENT(MF_EMITTER, MF_STAGE_SOURCE, "listing"),
    .options = MF_OPTIONS({"beside", MF_OPTION_BOOL, "false", "Write a file beside each source."}),
    .needs = MF_NEEDS({"numbers", "value"}), .run = write_listing, .committed = log_commit};
static const mf_component echo = {
    COMPONENT(MF_EMITTER, MF_STAGE_CROSS, "echo"),
    .options = MF_OPTIONS(
        {"file", MF_OPTION_TEXT, "echo.json", "Its name."}, {"text", MF_OPTION_TEXT, NULL, "Any."},
        {"path", MF_OPTION_PATH, NULL, "Any."}, {"count", MF_OPTION_COUNT, "0", "Of blanks."},
        {"pause", MF_OPTION_DURATION, "1us", "Any."}, {"share", MF_OPTION_REAL, "0.5", "Any."},
        {"words", MF_OPTION_LIST, NULL, "Some.", "red, green"},
        {"act", MF_OPTION_TEXT, NULL, "Do it."}),
    .run = echo_options};

MF_PLUGIN("1.0", &input, &square, &total, &largest, &revisit, &bringer, &hen, &egg, &listing, &echo)
