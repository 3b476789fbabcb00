#include "what_if.h"
#include "core_loads.h"

#include <moeflow/sdk/draft/brief.h>
#include <moeflow/sdk/draft/ledger.h>
#include <moeflow/sdk/draft/search.h>
#include <moeflow/sdk/draft/selectors.h>

enum { SHOWN_LIMITS = 3, MAX_LISTED_VALUES = 20 };

const mf_table_decl what_if_ledger_table = {
    .name = "what_if_ledger",
    .help = "The time ledger with the changes: what would limit the job next.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_LEDGER_COLUMNS),
};

bool asks_what_if(mf_context *ctx)
{
    return mf_node_count(mf_option_node(ctx, "scale")) +
               mf_node_count(mf_option_node(ctx, "like_peers")) >
           0;
}

mf_status check_what_if(mf_context *ctx)
{
    const mf_node *ranks = mf_option_node(ctx, "like_peers");
    for (size_t i = 0; i < mf_node_count(ranks); i++)
        MF_TRY(mf_node_int(ctx, mf_node_item(ranks, i), &(int64_t){0}));
    MF_TRY(mf_node_expect(ctx, mf_option_node(ctx, "run_flags"), MF_NODE_MAP));
    return mf_selectors_read(ctx, &(mf_selector_list){0});
}

static bool fits(const graph *job, const mf_selector *wanted, size_t index, const entry *of)
{
    const mf_str detail = of->detail ? of->detail : mf_intern(job->ctx, NO_DETAIL);
    return of->worker != NONE &&
           (wanted->rank == MF_NULL_INT || wanted->rank == rank_of(job, of->worker)) &&
           (!wanted->stage || wanted->stage == of->stage) &&
           (!wanted->cause || wanted->cause == of->cause) &&
           (!wanted->detail || wanted->detail == detail) &&
           (!wanted->name || of->selectors >> index & 1);
}

static const char *list_values(const graph *job, bool of_stages)
{
    mf_buffer list = mf_buffer_create(job->ctx);
    mf_groups seen = mf_groups_create(job->ctx, 1);
    for (const entry *at = job->entries.items;
         at < job->entries.items + job->entries.count && seen.count < MAX_LISTED_VALUES; at++) {
        const mf_str value = of_stages ? at->stage : at->cause;
        const size_t count = seen.count;
        if (value && at->total_ns > 0 && mf_groups_add(&seen, MF_KEY(value)) == count)
            mf_put_list_item(&list, mf_text(job->ctx, value));
    }
    return mf_buffer_text(&list);
}

static const char *all_ranks(const judge *self)
{
    const size_t count = self->graph->job.workers.count;
    return ranks_text(self, &(index_list){mf_row_numbers(self->ctx, count), count});
}

static mf_status scale(const judge *self, const mf_selector *wanted, size_t index, change *made)
{
    const graph *job = self->graph;
    bool is_found = false;
    for (size_t label = 0; label < job->entries.count; label++) {
        if (fits(job, wanted, index, &job->entries.items[label])) {
            made->factors[label] *= wanted->factor;
            is_found |= job->entries.items[label].total_ns > 0;
        }
    }
    if (is_found)
        return MF_OK;
    mf_hint(self->ctx, "the profile has the ranks %s; the stages %s; and the causes %s",
            all_ranks(self), list_values(job, true), list_values(job, false));
    return mf_bad_config(self->ctx, NULL, "nothing in the steps fits \"%s\"", wanted->text);
}

static int64_t peers_median_ns(const judge *self, const int64_t *times_ns, uint32_t worker)
{
    const mf_worker *all = self->graph->job.workers.items;
    mf_ranks set_ns = {0};
    for (size_t other = 0; other < self->graph->job.workers.count; other++) {
        if (all[other].peer_set == all[worker].peer_set)
            *MF_PUSH(self->ctx, &set_ns) = times_ns[other];
    }
    mf_sort_ints(self->ctx, set_ns.items, set_ns.count);
    const int64_t median_ns =
        set_ns.count > 1 ? mf_median_of_others(set_ns.items, set_ns.count, times_ns[worker])
                         : times_ns[worker];
    mf_free(self->ctx, set_ns.items);
    return median_ns;
}

/* The causes that the comparison leaves out, such as a stall, come down to the others' median. */
static void level_other_causes(const judge *self, uint32_t worker, change *made)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const size_t count = job->job.workers.count;
    mf_groups causes = mf_groups_create(ctx, 1);
    MF_VECTOR(int64_t *) totals_ns = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t label = 0; label < job->entries.count; label++) {
            const entry *of = &job->entries.items[label];
            if (of->worker == NONE || of->work < WORK_HOST ||
                !cause_find(ctx, &job->causes, of->cause).is_judged)
                continue;
            const uint32_t place = mf_groups_add(&causes, MF_KEY(of->cause));
            if (place >= totals_ns.count)
                *MF_PUSH(ctx, &totals_ns) = MF_NEW(ctx, int64_t, count);
            int64_t *times_ns = totals_ns.items[place];
            if (pass == 0)
                times_ns[of->worker] = mf_add_ns(times_ns[of->worker], of->total_ns);
            else if (of->worker == worker && times_ns[worker] > 0)
                made->factors[label] *=
                    MF_MIN(mf_ratio(peers_median_ns(self, times_ns, worker), times_ns[worker]), 1);
        }
    }
}

static mf_status like_peers(const judge *self, const mf_node *asked, change *made)
{
    const comparison *by = coarse_of(self);
    int64_t rank = 0;
    MF_TRY(mf_node_int(self->ctx, asked, &rank));
    const uint32_t worker = mf_job_find_worker(&self->graph->job, rank);
    bool is_found = false;
    for (size_t i = 0; i < by->cells.count; i++) {
        if (by->cells.items[i].worker == worker && is_compared(by, &by->cells.items[i])) {
            make_like_peers(self->graph, by, made, i);
            factors_of_cell(self->graph, by, made, i)[WORK_HOST] = 1;
            is_found = true;
        }
    }
    if (is_found) {
        level_other_causes(self, worker, made);
        speed_up_transfers(self, worker, made);
        return MF_OK;
    }
    mf_hint(self->ctx,
            "give the profiles of that rank and of others that do the same work; these are of the "
            "ranks %s",
            all_ranks(self));
    return mf_bad_config(self->ctx, NULL,
                         "rank %lld has no peer that it shares steps or exchanges with",
                         (long long)rank);
}

static void tell_result(const judge *self, int64_t after_ns, const mf_table *ledger)
{
    mf_context *ctx = self->ctx;
    const graph *job = self->graph;
    const int64_t steps = MF_MAX(job->step_count, 1);
    const char *before = mf_duration_text(ctx, job->wall_ns / steps),
               *after = mf_duration_text(ctx, after_ns / steps);
    const double percent = 100 * mf_ratio(mf_length_ns(job->wall_ns, after_ns), job->wall_ns);
    if (job->step_count > 0)
        mf_note(ctx, "A step takes %s, and would take %s (%+.1f %%), as the mean of %lld.", before,
                after, percent, (long long)steps);
    else
        mf_note(ctx, "The capture takes %s, and would take %s (%+.1f %%).", before, after, percent);
    mf_note(ctx, "What would limit it next:");
    for (size_t row = 0; row < MF_MIN(ledger->row_count, SHOWN_LIMITS); row++) {
        const mf_str detail = mf_strs(ctx, ledger, "detail")[row];
        const char *meaning = mf_text(ctx, mf_strs(ctx, ledger, "meaning")[row]);
        mf_note(ctx, "  %4.1f %%  %s, on rank %lld", 100 * mf_reals(ctx, ledger, "share")[row],
                detail ? mf_tr(ctx, "%s: %s", meaning,
                               mf_detail_word(ctx, mf_text(ctx, mf_strs(ctx, ledger, "cause")[row]),
                                              readable_name(ctx, detail, NULL)))
                       : meaning,
                (long long)mf_ints(ctx, ledger, "rank")[row]);
    }
}

mf_status answer_what_if(judge *self)
{
    mf_context *ctx = self->ctx;
    graph *job = self->graph;
    const mf_node *ranks = mf_option_node(ctx, "like_peers");
    mf_buffer asked = mf_buffer_create(ctx);
    change made = change_create(job);
    mf_selector_list selectors;
    MF_TRY(mf_selectors_read(ctx, &selectors));
    for (size_t i = 0; i < selectors.count; i++) {
        MF_TRY(scale(self, &selectors.items[i], i, &made));
        mf_putf(&asked, "%s%s", asked.size_bytes ? "; " : "", selectors.items[i].text);
    }
    for (size_t i = 0; i < mf_node_count(ranks); i++) {
        MF_TRY(like_peers(self, mf_node_item(ranks, i), &made));
        mf_putf(&asked, "%slike-peers %s", asked.size_bytes ? "; " : "",
                mf_node_item(ranks, i)->text);
    }
    const int64_t after_ns = replay_ns(job, &made, 1);
    int64_t *times_ns = MF_NEW(ctx, int64_t, job->entries.count);
    follow_path(job, &made, &(path_visitor){times_ns});
    mf_table *ledger = mf_table_create(ctx, &what_if_ledger_table);
    fill_ledger(job, times_ns, ledger);
    MF_APPEND(ctx, mf_table_create(ctx, &mf_what_if_table), mf_cell_text(mf_buffer_text(&asked)),
              mf_cell_int(job->wall_ns), mf_cell_int(after_ns),
              mf_cell_int(mf_length_ns(after_ns, job->wall_ns)));
    tell_result(self, after_ns, ledger);
    return MF_OK;
}
