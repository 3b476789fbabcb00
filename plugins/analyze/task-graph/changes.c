/* Replays with tasks or dispatch made shorter: those that `what-if` asks for, and likely ones. */
#include "task_limits.h"

#include <moeflow/sdk/draft/job_records.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/selectors.h>
#include <moeflow/sdk/general/next_command.h>

static bool fits(const task_graph *graph, const mf_selector *wanted, const char *cause,
                 mf_str detail)
{
    return wanted->rank == MF_NULL_INT && !wanted->stage &&
           (!wanted->cause || wanted->cause == mf_intern(graph->ctx, cause)) &&
           (!wanted->detail || wanted->detail == detail);
}

/* `used` gets the bit of each selector that fits something. */
static mf_status replay(const task_graph *graph, const mf_selector_list *changes, uint32_t *used,
                        int64_t *wall_ns)
{
    mf_context *ctx = graph->ctx;
    int64_t *shifts_ns = create_shifts(graph);
    for (uint32_t task = 0; task < graph->task_count; task++) {
        uint32_t named = 0;
        MF_TRY(mf_selectors_match(changes, mf_text(ctx, graph->names[task]), &named));
        double run_factor = 1, dispatch_factor = 1;
        for (size_t i = 0; i < changes->count; i++) {
            const mf_selector *wanted = &changes->items[i];
            const bool runs = fits(graph, wanted, CAUSE_COMPUTE, graph->names[task]) &&
                              (!wanted->name || named >> i & 1);
            const bool waits = !wanted->name && fits(graph, wanted, CAUSE_DISPATCH, MF_NULL_STR);
            run_factor *= runs ? wanted->factor : 1;
            dispatch_factor *= waits ? wanted->factor : 1;
            *used |= (uint32_t)(runs || waits) << i;
        }
        const int64_t run_ns = mf_length_ns(graph->starts[task], graph->ends[task]);
        shifts_ns[task] = mf_add_ns(mf_length_ns(run_ns, mf_scaled_ns(run_ns, run_factor)),
                                    mf_scaled_ns(graph->dispatch_ns[task], dispatch_factor));
    }
    *wall_ns = replay_shifts(graph, NO_GROUP, shifts_ns);
    return MF_OK;
}

mf_status measure_gain(const task_graph *graph, const char *cause, mf_str detail)
{
    mf_context *ctx = graph->ctx;
    mf_selector change = {.rank = MF_NULL_INT, .cause = mf_intern(ctx, cause), .detail = detail};
    const mf_selector_list changes = {.items = &change, .count = 1};
    int64_t gone_ns = 0, halved_ns = 0;
    MF_TRY(replay(graph, &changes, &(uint32_t){0}, &gone_ns));
    change.factor = 0.5;
    MF_TRY(replay(graph, &changes, &(uint32_t){0}, &halved_ns));
    MF_APPEND(ctx, mf_table_create(ctx, &replays_table), mf_cell_text(cause), mf_cell_str(detail),
              mf_cell_int(halved_ns), mf_cell_int(gone_ns));
    return MF_OK;
}

bool asks_for_changes(mf_context *ctx)
{
    return mf_node_count(mf_option_node(ctx, "scale")) > 0;
}

mf_status measure_asked_changes(const task_graph *graph)
{
    mf_context *ctx = graph->ctx;
    mf_selector_list changes;
    uint32_t used = 0;
    int64_t after_ns = 0;
    MF_TRY(mf_selectors_read(ctx, &changes));
    if (!has_dependencies(graph)) {
        mf_hint(ctx, "put the deps.json of the same program beside the records");
        return mf_fail(ctx, "the tasks cannot be replayed without their dependencies");
    }
    MF_TRY(replay(graph, &changes, &used, &after_ns));
    mf_buffer asked = mf_buffer_create(ctx);
    for (size_t i = 0; i < changes.count; i++) {
        if (!(used >> i & 1)) {
            mf_hint(ctx, "choose tasks with name=PATTERN, or dispatch with cause=" CAUSE_DISPATCH);
            return mf_bad_config(ctx, NULL, "no task fits \"%s\"", changes.items[i].text);
        }
        mf_putf(&asked, "%s%s", i ? "; " : "", changes.items[i].text);
    }
    MF_APPEND(ctx, mf_table_create(ctx, &replays_table), mf_cell_str(MF_NULL_STR),
              mf_cell_text(mf_buffer_text(&asked)), mf_cell_int(MF_NULL_INT),
              mf_cell_int(after_ns));
    return MF_OK;
}

static void list_gain(mf_context *ctx, const mf_table *replays, size_t row, int64_t wall_ns)
{
    const mf_str cause = mf_strs(ctx, replays, "cause")[row];
    const mf_str detail = mf_strs(ctx, replays, "detail")[row];
    const char *name = mf_text(ctx, detail);
    const char *change =
        detail ? mf_format(ctx, "detail=%s:0", name) : "cause=" CAUSE_DISPATCH ":0";
    const char *flags = mf_format(ctx, "--scale %s", mf_shell_word(ctx, change));
    MF_APPEND(ctx, mf_table_create(ctx, &mf_cause_gains_table), mf_cell_str(cause),
              mf_cell_str(detail), mf_cell_int(MF_NULL_INT),
              mf_cell_text(detail ? mf_tr(ctx, "no time in the tasks %s", name)
                                  : mf_tr(ctx, "no waiting for dispatch")),
              mf_cell_int(MF_NULL_INT), mf_cell_int(wall_ns),
              mf_cell_int(mf_ints(ctx, replays, "halved_ns")[row]),
              mf_cell_int(mf_ints(ctx, replays, "gone_ns")[row]),
              mf_cell_text(mf_command_on_sources(ctx, "what-if", flags)));
}

static void answer(mf_context *ctx, mf_str asked, int64_t wall_ns, int64_t after_ns)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_what_if_table), mf_cell_str(asked),
              mf_cell_int(wall_ns), mf_cell_int(after_ns),
              mf_cell_int(mf_length_ns(after_ns, wall_ns)));
    mf_note(ctx, "The run takes %s, and would take %s (%+.1f %%) if each task kept its core.",
            mf_duration_text(ctx, wall_ns), mf_duration_text(ctx, after_ns),
            100 * mf_ratio(mf_length_ns(wall_ns, after_ns), wall_ns));
}

void report_replays(mf_context *ctx, int64_t source, int64_t wall_ns)
{
    const mf_table *replays = mf_table_get(ctx, replays_table.name);
    const uint32_t *order = mf_table_order(ctx, replays, "gone_ns");
    for (size_t i = 0; i < replays->row_count; i++) {
        const uint32_t row = order[i];
        const int64_t after_ns = mf_ints(ctx, replays, "gone_ns")[row];
        if (mf_ints(ctx, replays, "source")[row] != source)
            continue;
        if (asks_for_changes(ctx))
            answer(ctx, mf_strs(ctx, replays, "detail")[row], wall_ns, after_ns);
        else if (after_ns < wall_ns)
            list_gain(ctx, replays, row, wall_ns);
    }
}
