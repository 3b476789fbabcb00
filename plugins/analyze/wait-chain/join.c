/* Cross stage: joins the ranks' paths into each launch's critical path and wait chains. */
#include "joiner.h"

#define LATE_START "(late start)"
#define BETWEEN_SPANS "(between spans)"

static void read_tables(joiner *self, const mf_table *steps, const mf_table *heads)
{
    mf_context *ctx = self->ctx;
    self->steps =
        (step_columns){mf_ints(ctx, steps, "next"),       mf_ints(ctx, steps, "start_ns"),
                       mf_ints(ctx, steps, "end_ns"),     mf_ints(ctx, steps, "core_id"),
                       mf_ints(ctx, steps, "role"),       mf_ints(ctx, steps, "seq"),
                       mf_ints(ctx, steps, "remote"),     mf_ints(ctx, steps, "worked_ns"),
                       mf_strs(ctx, steps, "core_group"), mf_strs(ctx, steps, "phase"),
                       mf_strs(ctx, steps, "category")};
    self->heads = (head_columns){mf_ints(ctx, heads, "source"),   mf_ints(ctx, heads, "rank"),
                                 mf_ints(ctx, heads, "kind"),     mf_ints(ctx, heads, "step"),
                                 mf_ints(ctx, heads, "start_ns"), mf_ints(ctx, heads, "end_ns"),
                                 mf_ints(ctx, heads, "seq"),      mf_ints(ctx, heads, "mean_ns"),
                                 mf_ints(ctx, heads, "cores"),    mf_strs(ctx, heads, "phase")};
    const int64_t *sources = mf_ints(ctx, steps, "source");
    self->first_step = MF_NEW(ctx, size_t, ctx->source_count);
    for (size_t row = steps->row_count; row-- > 0;)
        self->first_step[sources[row]] = row;
}

/* Returns the heads of each launch. */
static mf_buckets place_heads(joiner *self, const mf_table *heads, size_t launch_count)
{
    mf_context *ctx = self->ctx;
    const mf_table *clocks = mf_table_get(ctx, "rank_clocks");
    const int64_t *launches = mf_ints(ctx, clocks, "launch");
    const int64_t *offsets_ns = mf_ints(ctx, clocks, "offset_us");
    const int64_t *origins_ns = mf_ints(ctx, clocks, "origin_ns");
    const uint32_t *clock_of_head = mf_join_rows(ctx, heads, clocks, "source,launch_id,rank");
    uint32_t *launch_of_head = MF_NEW(ctx, uint32_t, heads->row_count);
    uint32_t *release_of_head = MF_NEW(ctx, uint32_t, heads->row_count);
    self->shift_ns = MF_NEW(ctx, int64_t, heads->row_count);
    self->start_ns = MF_NEW(ctx, int64_t, heads->row_count);
    self->launch_of_head = MF_NEW(ctx, int64_t, heads->row_count);
    self->release_keys = mf_groups_create(ctx, 3);
    for (size_t head = 0; head < heads->row_count; head++) {
        const uint32_t clock = clock_of_head[head];
        launch_of_head[head] = release_of_head[head] = MF_NO_GROUP;
        if (clock == MF_NO_GROUP)
            continue;
        self->shift_ns[head] = mf_length_ns(origins_ns[clock], offsets_ns[clock]);
        self->start_ns[head] = offsets_ns[clock];
        self->launch_of_head[head] = launches[clock];
        launch_of_head[head] = (uint32_t)launches[clock];
        if (self->heads.kinds[head] == HEAD_RELEASE)
            release_of_head[head] =
                mf_groups_add(&self->release_keys, MF_KEY(launches[clock], self->heads.phases[head],
                                                          self->heads.seqs[head]));
    }
    self->releases =
        mf_bucket_rows(ctx, release_of_head, heads->row_count, self->release_keys.count);
    return mf_bucket_rows(ctx, launch_of_head, heads->row_count, launch_count);
}

/* The head of the rank whose release fell last within the leg, or MF_NO_GROUP. */
static uint32_t remote_release(const joiner *self, int64_t launch, const leg *wait, int64_t remote)
{
    const uint32_t bucket = releases_for(self, launch, wait->phase, wait->seq, remote);
    uint32_t latest = MF_NO_GROUP;
    int64_t latest_ns = wait->start_ns;
    for (size_t i = 0; bucket != MF_NO_GROUP && i < mf_bucket_size(&self->releases, bucket); i++) {
        const uint32_t head = mf_bucket(&self->releases, bucket)[i];
        const int64_t time_ns = head_time_ns(self, head);
        if (time_ns > latest_ns && time_ns <= mf_add_ns(wait->end_ns, self->slack_ns)) {
            latest = head;
            latest_ns = time_ns;
        }
    }
    return latest;
}

static void add_leg(joiner *self, const leg *added)
{
    leg *later = self->legs.count > 0 ? &self->legs.items[self->legs.count - 1] : NULL;
    if (later && later->phase == added->phase && later->seq == added->seq &&
        later->rank == added->rank && later->group == added->group &&
        later->core_id == added->core_id)
        later->start_ns = added->start_ns;
    else
        *MF_PUSH(self->ctx, &self->legs) = *added;
}

/* Fills `legs` with the path that leads to a head, back to `from_ns`. */
static void walk(joiner *self, uint32_t head, int64_t from_ns)
{
    const step_columns *steps = &self->steps;
    int64_t now_ns = head_time_ns(self, head);
    int64_t last_jump_ns = INT64_MAX;
    self->legs.count = 0;
    for (int64_t next = self->heads.steps[head]; next != MF_NULL_INT && now_ns > from_ns;) {
        const size_t row = self->first_step[self->heads.sources[head]] + (size_t)next;
        leg current = {MF_MAX(mf_add_ns(steps->start_ns[row], self->shift_ns[head]), from_ns),
                       now_ns,
                       self->heads.ranks[head],
                       steps->core_ids[row],
                       steps->seqs[row],
                       steps->groups[row],
                       steps->phases[row] ? steps->phases[row]
                                          : mf_intern(self->ctx, BETWEEN_SPANS),
                       steps->categories[row],
                       (mf_role)steps->roles[row],
                       steps->remote[row] != REMOTE_NONE};
        next = steps->next[row];
        if (current.start_ns >= now_ns)
            continue;
        const uint32_t releaser =
            current.awaits_ranks
                ? remote_release(self, self->launch_of_head[head], &current, steps->remote[row])
                : MF_NO_GROUP;
        if (releaser != MF_NO_GROUP && head_time_ns(self, releaser) < last_jump_ns) {
            head = releaser;
            next = self->heads.steps[head];
            last_jump_ns = head_time_ns(self, head);
            current.start_ns = MF_MIN(last_jump_ns, now_ns - 1);
        }
        add_leg(self, &current);
        now_ns = current.start_ns;
    }
    if (now_ns > from_ns)
        add_leg(self, &(leg){from_ns, now_ns, self->heads.ranks[head], MF_NULL_INT, MF_NULL_INT,
                             .phase = mf_intern(self->ctx, LATE_START), .role = MF_ROLE_CONTAINER});
}

static void write_critical_path(joiner *self, uint32_t end)
{
    mf_context *ctx = self->ctx;
    mf_table *table = mf_table_create(ctx, &critical_path_table);
    walk(self, end, 0);
    for (size_t i = self->legs.count; i-- > 0;) {
        const leg *each = &self->legs.items[i];
        MF_APPEND(ctx, table, mf_cell_int(self->launch_of_head[end]), mf_cell_int(each->start_ns),
                  mf_cell_int(each->end_ns - each->start_ns), mf_cell_int(each->rank),
                  mf_cell_str(each->group), mf_cell_int(each->core_id), mf_cell_str(each->phase),
                  mf_cell_int(each->seq), mf_cell_str(each->category),
                  mf_cell_text(mf_role_name(each->role)));
    }
}

/* The longest leg of the rank and phase that take most of the walked path, waits aside. */
static const leg *main_cause(const joiner *self, int64_t *time_ns)
{
    mf_groups keys = mf_groups_create(self->ctx, 2);
    struct cause {
        int64_t time_ns;
        const leg *longest;
    } *causes = MF_NEW(self->ctx, struct cause, self->legs.count), best = {0, NULL};
    for (const leg *each = self->legs.items; each < self->legs.items + self->legs.count; each++) {
        if (each->role == MF_ROLE_WAIT)
            continue;
        struct cause *sum = &causes[mf_groups_add(&keys, MF_KEY(each->rank, each->phase))];
        sum->time_ns += each->end_ns - each->start_ns;
        if (!sum->longest ||
            each->end_ns - each->start_ns > sum->longest->end_ns - sum->longest->start_ns)
            sum->longest = each;
        best = sum->time_ns > best.time_ns ? *sum : best;
    }
    mf_free(self->ctx, causes);
    mf_groups_release(&keys);
    *time_ns = best.longest ? best.time_ns : MF_NULL_INT;
    return best.longest;
}

static void write_chain(joiner *self, uint32_t head, const mf_node *waits)
{
    static const leg unknown = {.rank = MF_NULL_INT, .core_id = MF_NULL_INT, .seq = MF_NULL_INT};
    mf_context *ctx = self->ctx;
    const head_columns *heads = &self->heads;
    walk(self, head, mf_add_ns(heads->start_ns[head], self->shift_ns[head]));
    int64_t cause_ns = 0;
    const leg *cause = main_cause(self, &cause_ns);
    cause = cause ? cause : &unknown;
    const mf_node *echoed =
        mf_node_get(mf_node_get(waits, mf_text(ctx, heads->phases[head])), "for");
    mf_str echo_of = MF_NULL_STR;
    for (size_t i = 1; i < self->legs.count && !echo_of; i++) {
        const leg *each = &self->legs.items[i];
        if ((each->role == MF_ROLE_WAIT || each->awaits_ranks) &&
            each->phase != heads->phases[head] &&
            mf_phases_include(echoed, mf_text(ctx, each->phase)))
            echo_of = each->phase;
    }
    MF_APPEND(ctx, mf_table_create(ctx, &chains_table), mf_cell_int(self->launch_of_head[head]),
              mf_cell_int(heads->ranks[head]), mf_cell_str(heads->phases[head]),
              mf_cell_int(heads->cores[head]), mf_cell_int(heads->mean_ns[head]),
              mf_cell_str(echo_of), mf_cell_int(cause->rank), mf_cell_str(cause->group),
              mf_cell_int(cause->core_id), mf_cell_str(cause->phase), mf_cell_int(cause->seq),
              mf_cell_int(cause_ns));
}

mf_status join_ranks(mf_context *ctx)
{
    const mf_table *heads = mf_table_get(ctx, HEADS_TABLE);
    const mf_table *launches = mf_table_get(ctx, "launches");
    const mf_str *profiles = mf_strs(ctx, launches, "profile");
    joiner self = {.ctx = ctx};
    read_tables(&self, mf_table_get(ctx, STEPS_TABLE), heads);
    const mf_buckets by_launch = place_heads(&self, heads, launches->row_count);
    const mf_node *profile = NULL;
    for (size_t launch = 0; launch < by_launch.count; launch++) {
        if (launch == 0 || profiles[launch] != profiles[launch - 1])
            profile = mf_profile_candidate(ctx, mf_text(ctx, profiles[launch]));
        self.slack_ns = clock_slack_ns(ctx, profile);
        uint32_t end = MF_NO_GROUP;
        for (size_t i = 0; i < mf_bucket_size(&by_launch, launch); i++) {
            const uint32_t head = mf_bucket(&by_launch, launch)[i];
            if (self.heads.kinds[head] == HEAD_WAIT)
                write_chain(&self, head, mf_node_get(profile, "waits"));
            if (self.heads.kinds[head] == HEAD_END &&
                (end == MF_NO_GROUP || head_time_ns(&self, head) > head_time_ns(&self, end)))
                end = head;
        }
        if (end != MF_NO_GROUP)
            write_critical_path(&self, end);
        write_graph(&self, mf_bucket(&by_launch, launch), mf_bucket_size(&by_launch, launch));
    }
    summarize_chains(ctx);
    return MF_OK;
}
