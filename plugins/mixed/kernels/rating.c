#include "rating.h"

#include "savings.h"

#include <math.h>

#define CUBE_OPERATIONS_PER_CYCLE 8192 /* of 16-bit types */
/* A source hands on the counters of this many times as many kernels as L3 shows, since the order
 * over all sources differs from its own. */
#define SAMPLE_FACTOR 4

const mf_table_decl kernels_table = {
    "kernels", "Every kernel launch in input order, with its cost and its bound.", 0,
    MF_COLUMNS(MF_INT_COLUMN("row", "", "The launch's place in the input, from 1."),
               MF_STR_COLUMN("type", "The operator, or the kernel where none is known."),
               MF_US_COLUMN("duration_us", "Its time on the device."),
               MF_INT_COLUMN("flops", "FLOP", "Its operations."),
               MF_INT_COLUMN("bytes", "byte", "Its least traffic, or the counted traffic."),
               QUALITY_COLUMN, VERDICT_COLUMNS,
               MF_INT_COLUMN("group", "", "Its group in kernel_groups."))};

enum {
    ROW,
    TYPE,
    DURATION,
    FLOPS,
    BYTES,
    QUALITY,
    SIDE,
    EVIDENCE,
    COMPUTE,
    MEMORY,
    BOUND,
    CAUSE,
    FLAGS,
    GROUP
};

const mf_table_decl captures_table = {
    "kernels:captures", "The tool and the device of each source.", MF_TABLE_CROSSES,
    MF_COLUMNS(
        MF_INT_COLUMN("tool", "", "Its mf_tool."), MF_STR_COLUMN("device", "Its name."),
        MF_INT_COLUMN("recognition", "", "How the device was told."),
        MF_STR_COLUMN("lookalikes", "Other devices that fit."),
        MF_REAL_COLUMN("cores", "", "The cores that the peaks are for."),
        MF_REAL_COLUMN("clock_mhz", "MHz", "The clock that the peaks are for."),
        MF_REAL_COLUMN("captured_clock_mhz", "MHz", "The clock that the capture shows."),
        MF_REAL_COLUMN("bandwidth_gb_s", "GB/s", "The peak of the memory."),
        MF_REAL_COLUMN("other_bandwidth_gb_s", "GB/s", "That of a second device that fits."))};

const mf_table_decl oddities_table = {
    "kernels:oddities", "The launches of each source that something is amiss with.",
    MF_TABLE_CROSSES,
    MF_COLUMNS(MF_INT_COLUMN("oddity", "", "What it is."),
               MF_INT_COLUMN("count", "", "The launches."),
               MF_INT_COLUMN("first_row", "", "The first of them."))};

const mf_table_decl bound_times_table = {
    "kernels:bound_times", "The time of each source by partition, bound and cause.",
    MF_TABLE_CROSSES,
    MF_COLUMNS(PARTITION_COLUMN, MF_INT_COLUMN("bound", "", "The bound."),
               MF_INT_COLUMN("cause", "", "The cause."),
               MF_INT_COLUMN("count", "", "The launches."), MF_NS_COLUMN("time_ns", "Their time."),
               MF_NS_COLUMN("saving_ns", "The time to save."))};

const mf_table_decl samples_table = {
    "kernels:samples", "The typical launch of each of a source's top kernels.", MF_TABLE_CROSSES,
    MF_COLUMNS(MF_NS_COLUMN("duration_ns", "Its time. Its texts and counters follow."))};

typedef struct bound_time {
    int64_t count, time_ns, saving_ns;
} bound_time;

typedef struct partition_times {
    bound_time by[BOUND_COUNT][CAUSE_COUNT];
} partition_times;

typedef struct rater {
    kind_index index;
    const gathered *all;
    mf_table *rows;
    uint32_t *kernel_of_row;
    MF_VECTOR(usage_sum) usages;      /* by kernel */
    MF_VECTOR(partition_times) times; /* by partition */
    int64_t odd_counts[ODDITY_COUNT], first_odd_rows[ODDITY_COUNT];
    int64_t unrated_ns;
    mf_str qualities[QUALITY_COUNT], evidences[EVIDENCE_COUNT], bounds[BOUND_COUNT],
        causes[CAUSE_COUNT], flags[FLAG_SET_COUNT];
} rater;

static void intern_names(mf_context *ctx, const char *const *names, size_t count, mf_str *ids)
{
    for (size_t i = 0; i < count; i++)
        ids[i] = mf_intern(ctx, names[i]);
}

static int64_t row_number(const mf_launches *launches, size_t row)
{
    const double stated = mf_metric_at(launches, MF_METRIC_ROW, row);
    return isnan(stated) ? (int64_t)row + 1 : scaled_int(stated, 1);
}

static void note(rater *self, oddity which, bool applies, size_t row)
{
    if (applies && self->odd_counts[which]++ == 0)
        self->first_odd_rows[which] = row_number(self->index.launches, row);
}

/* A collective on the vector cores has a second row, of the same start and time. */
static bool repeats_neighbour(const mf_launches *launches, size_t row)
{
    const int64_t *durations_ns = launches->duration_ns;
    return (row > 0 && durations_ns[row - 1] == durations_ns[row]) ||
           (row + 1 < launches->count && durations_ns[row + 1] == durations_ns[row]);
}

static void add_to_totals(rater *self, const launch_kind *kind, const usage *used,
                          const verdict *judged, int64_t duration_ns)
{
    mf_context *ctx = self->index.ctx;
    while (self->times.count <= kind->partition)
        (void)MF_PUSH(ctx, &self->times);
    bound_time *time = &self->times.items[kind->partition].by[judged->bound][judged->cause];
    time->count++;
    time->time_ns = mf_add_ns(time->time_ns, MF_MAX(duration_ns, 0));
    const int64_t saved_ns = saving_ns(used, duration_ns);
    time->saving_ns = mf_add_ns(time->saving_ns, MF_MAX(saved_ns, 0));
    while (self->usages.count <= kind->kernel)
        (void)MF_PUSH(ctx, &self->usages);
    usage_add(&self->usages.items[kind->kernel], used, duration_ns);
}

static void rate_launch(rater *self, size_t row)
{
    const mf_launches *launches = self->index.launches;
    const thresholds *limits = &self->index.asked->limits;
    const int64_t duration_ns = launches->duration_ns[row];
    const launch_kind *kind = kind_of_launch(&self->index, row);
    const rated_work rated = work_of_launch(&self->index, kind, row);
    const usage used = launch_usage(launches, row, &rated, kind->usable_cores, limits);
    const verdict judged = judge(&used, &rated, (double)duration_ns, limits);
    const bool is_counted = !kind->is_twin || !repeats_neighbour(launches, row);

    const mf_column *cells = self->rows->columns;
    cells[ROW].ints[row] = row_number(launches, row);
    cells[TYPE].strs[row] = kind->op;
    cells[DURATION].ints[row] = duration_ns;
    cells[FLOPS].ints[row] = scaled_int(rated.cost.flops, 1);
    cells[BYTES].ints[row] = scaled_int(rated.cost.bytes, 1);
    cells[QUALITY].strs[row] = self->qualities[rated.cost.quality];
    cells[SIDE].strs[row] = judged.side == BOUND_UNKNOWN ? MF_NULL_STR : self->bounds[judged.side];
    cells[EVIDENCE].strs[row] = self->evidences[used.evidence];
    cells[COMPUTE].ints[row] = scaled_int(used.compute_pct, 100);
    cells[MEMORY].ints[row] = scaled_int(used.memory_pct, 100);
    cells[BOUND].strs[row] = self->bounds[judged.bound];
    cells[CAUSE].strs[row] = self->causes[judged.cause];
    cells[FLAGS].strs[row] = self->flags[judged.flags];
    cells[GROUP].ints[row] = is_counted ? (int64_t)kind->kernel + 1 : MF_NULL_INT;

    self->kernel_of_row[row] = is_counted ? kind->kernel : MF_NO_GROUP;
    if (judged.bound == BOUND_UNKNOWN)
        self->unrated_ns = mf_add_ns(self->unrated_ns, MF_MAX(duration_ns, 0));
    if (is_counted)
        add_to_totals(self, kind, &used, &judged, duration_ns);
    note(self, ODDITY_SHAPE_MISMATCH, rated.cost.quality == QUALITY_SHAPE_MISMATCH, row);
    note(self, ODDITY_WRONG_TOKENS, rated.cost.are_counts_wrong, row);
    note(self, ODDITY_NO_DURATION, duration_ns == MF_NULL_INT, row);
    note(self, ODDITY_NO_PEAK, !isnan(rated.cost.bytes) && isnan(ideal_ns(&rated)), row);
}

/* The cube pipe is busy for as long as it multiplies, padding included. */
static double executed_flops(const kind_index *index, const launch_kind *kind, size_t row)
{
    const mf_launches *launches = index->launches;
    const double counted = mf_metric_at(launches, MF_METRIC_CUBE_FLOPS, row);
    const double blocks = mf_metric_at(launches, MF_METRIC_BLOCKS, row);
    const peak_type peak = kind->rated.cost.peak;
    if (kind->rated.cost.quality >= QUALITY_NOMINAL)
        return NAN;
    if (!isnan(counted) || (peak != PEAK_FP16 && peak != PEAK_BF16) ||
        !(blocks <= kind->usable_cores))
        return counted;
    const double cycles =
        mf_metric_at(launches, MF_METRIC_CUBE_US, row) * blocks * launches->capture.clock_mhz;
    return cycles > 0 ? cycles * CUBE_OPERATIONS_PER_CYCLE : NAN;
}

/* `rows` ascend by time, those without one first. Returns the row that has the median. */
static size_t measure_times(const int64_t *durations_ns, const uint32_t *rows, size_t count,
                            kernel *result)
{
    size_t first = 0;
    while (first < count && durations_ns[rows[first]] == MF_NULL_INT)
        first++;
    result->count = (int64_t)count;
    result->timed_count = (int64_t)(count - first);
    result->total_ns = result->median_ns = MF_NULL_INT;
    result->deviation_ns = NAN;
    if (first == count)
        return rows[0];
    result->total_ns = 0;
    result->fastest_ns = durations_ns[rows[first]];
    double mean_ns = 0, squares = 0;
    for (size_t i = first; i < count; i++) {
        const int64_t duration_ns = durations_ns[rows[i]];
        const double step = (double)duration_ns - mean_ns;
        result->total_ns = mf_add_ns(result->total_ns, duration_ns);
        mean_ns += step / (double)(i - first + 1);
        squares += step * ((double)duration_ns - mean_ns);
    }
    if (count - first > 1)
        result->deviation_ns = sqrt(squares / (double)(count - first - 1));
    const size_t lower = rows[(first + count - 1) / 2];
    result->median_ns = mf_quantile_sorted(
        MF_KEY(durations_ns[lower], durations_ns[rows[(first + count) / 2]]), 2, 0.5);
    return lower;
}

/* Returns the typical row of each kernel. */
static uint32_t *finish_kernels(rater *self)
{
    static const char *const shape_sources[SHAPE_SOURCE_COUNT] = {"run", "graph_capture", "model"};
    kind_index *index = &self->index;
    mf_context *ctx = index->ctx;
    const mf_launches *launches = index->launches;
    mf_buckets rows =
        mf_bucket_rows(ctx, self->kernel_of_row, launches->count, index->kernels.count);
    uint32_t *typical_rows = MF_NEW(ctx, uint32_t, index->kernels.count);
    for (size_t i = 0; i < index->kernels.count; i++) {
        kernel *finished = &index->kernels.items[i];
        const size_t count = mf_bucket_size(&rows, i);
        finished->used.evidence = EVIDENCE_NONE;
        if (count == 0)
            continue;
        mf_sort_rows_by_key(ctx, rows.rows + rows.starts[i], count, launches->duration_ns);
        const size_t row =
            measure_times(launches->duration_ns, mf_bucket(&rows, i), count, finished);
        const launch_kind *kind = kind_of_launch(index, row);
        typical_rows[i] = (uint32_t)row;
        finished->typical_row = row_number(launches, row);
        finished->name = mf_launch_text_at(launches, MF_LAUNCH_NAME, row);
        if (finished->input_dims != MF_NULL_STR)
            finished->shapes_from =
                shape_sources[self->all->shapes_of_launch ? self->all->shapes_of_launch[row]
                                                          : SHAPES_RECORDED];
        finished->rated = work_of_launch(index, kind, row);
        finished->used = launch_usage(launches, row, &finished->rated, kind->usable_cores,
                                      &index->asked->limits);
        usage_take_mean(&self->usages.items[i], &finished->used);
        finished->executed_over_modelled =
            executed_flops(index, kind, row) / finished->rated.cost.flops;
        finished->clock_mhz = mf_metric_at(launches, MF_METRIC_CLOCK_MHZ, row);
        if (isnan(finished->clock_mhz))
            finished->clock_mhz = launches->capture.clock_mhz;
        kernel_write(ctx, finished, i, &index->asked->limits);
    }
    mf_table_sort(ctx, mf_table_create(ctx, &groups_table), "-kernel_us_sum");
    mf_buckets_release(ctx, &rows);
    return typical_rows;
}

static void hand_on_samples(const rater *self, const uint32_t *typical_rows)
{
    const kind_index *index = &self->index;
    mf_context *ctx = index->ctx;
    const uint32_t *order = kernels_by_saving(ctx, index->kernels.items, index->kernels.count);
    const size_t count = MF_MIN(index->kernels.count,
                                SAMPLE_FACTOR * MF_MAX(index->asked->detail_count, FINDING_COUNT));
    mf_launch_writer writer = {.ctx = ctx, .table = mf_table_create(ctx, &samples_table)};
    for (size_t i = 0; i < count; i++) {
        mf_launch sample = mf_launch_at(index->launches, typical_rows[order[i]]);
        sample.metrics[MF_METRIC_ROW] = (double)index->kernels.items[order[i]].typical_row;
        mf_launch_add(&writer, &sample);
    }
}

static void hand_on_totals(rater *self)
{
    mf_context *ctx = self->index.ctx;
    const mf_capture *capture = &self->index.launches->capture;
    const device *used = &self->index.device;
    MF_APPEND(ctx, mf_table_create(ctx, &captures_table), mf_cell_int(capture->tool),
              mf_cell_text(used->name), mf_cell_int(used->recognition),
              mf_cell_text(used->lookalikes), mf_cell_real(used->cores.value),
              mf_cell_real(used->clock_mhz.value), mf_cell_real(capture->clock_mhz),
              mf_cell_real(used->bandwidth_gb_s.value), mf_cell_real(used->other_bandwidth_gb_s));
    self->odd_counts[ODDITY_CORRUPT_CYCLES] = capture->corrupt_count;
    self->first_odd_rows[ODDITY_CORRUPT_CYCLES] = capture->first_corrupt_row;
    mf_table *oddities = mf_table_create(ctx, &oddities_table);
    for (oddity which = 0; which < ODDITY_COUNT; which++) {
        if (self->odd_counts[which] > 0)
            MF_APPEND(ctx, oddities, mf_cell_int(which), mf_cell_int(self->odd_counts[which]),
                      mf_cell_int(self->first_odd_rows[which]));
    }
    mf_table *times = mf_table_create(ctx, &bound_times_table);
    for (size_t partition = 0; partition < self->times.count; partition++) {
        for (int i = 0; i < BOUND_COUNT * CAUSE_COUNT; i++) {
            const bound_time *time =
                &self->times.items[partition].by[i / CAUSE_COUNT][i % CAUSE_COUNT];
            if (time->count > 0)
                MF_APPEND(ctx, times,
                          mf_cell_str((mf_str)*mf_groups_key(&self->index.partitions, partition)),
                          mf_cell_int(i / CAUSE_COUNT), mf_cell_int(i % CAUSE_COUNT),
                          mf_cell_int(time->count), mf_cell_int(time->time_ns),
                          mf_cell_int(time->saving_ns));
        }
    }
}

static void add_roofs(const kind_index *index)
{
    for (size_t i = 0, count = 0; i < index->kinds.count; i++) {
        const launch_kind *kind = &index->kinds.items[i];
        if (kind->partition == count)
            device_add_roofs(index->ctx, &index->asked->devices, &index->device,
                             (mf_str)*mf_groups_key(&index->partitions, count++), kind->core_share);
    }
}

static bool has_evidence(const kind_index *index)
{
    for (size_t row = 0; row < index->launches->count; row++) {
        const launch_kind *kind = kind_of_launch(index, row);
        const rated_work rated = work_of_launch(index, kind, row);
        if (!isnan(rated.cost.flops) ||
            launch_usage(index->launches, row, &rated, kind->usable_cores, &index->asked->limits)
                    .evidence != EVIDENCE_NONE)
            return true;
    }
    return false;
}

/* Ascend records all shapes but the tokens of the experts. */
static void note_model(mf_context *ctx, const settings *asked)
{
    const token_counts *counts = &asked->rules.counts;
    if (isnan(counts->tokens))
        add_shape_note(
            ctx, mf_tr(ctx, "--model rates grouped matmuls only together with --step-tokens."));
    else if (counts->are_expected)
        add_shape_note(ctx, mf_tr(ctx,
                                  "By %s, even routing gives each grouped matmul %.0f tokens and "
                                  "%.1f active experts. That is an estimate.",
                                  mf_path_name(asked->model.path), counts->tokens,
                                  counts->active_experts));
}

static void rate_all(rater *self)
{
    mf_context *ctx = self->index.ctx;
    const size_t count = self->index.launches->count;
    self->rows = mf_table_create(ctx, &kernels_table);
    self->kernel_of_row = MF_NEW(ctx, uint32_t, count);
    intern_names(ctx, quality_names, QUALITY_COUNT, self->qualities);
    intern_names(ctx, evidence_names, EVIDENCE_COUNT, self->evidences);
    intern_names(ctx, bound_names, BOUND_COUNT, self->bounds);
    intern_names(ctx, cause_names, CAUSE_COUNT, self->causes);
    intern_names(ctx, flag_names, FLAG_SET_COUNT, self->flags);
    add_roofs(&self->index);
    mf_table_resize(ctx, self->rows, count);
    for (size_t row = 0; row < count; row++)
        rate_launch(self, row);
    hand_on_samples(self, finish_kernels(self));
    hand_on_totals(self);
    mf_free(ctx, self->kernel_of_row);
}

mf_status rate_launches(mf_context *ctx, const settings *asked, const gathered *all)
{
    rater self = {.all = all};
    MF_TRY(kind_index_create(ctx, asked, all, &self.index));
    /* A list without a timeline has nothing else to tell, so it is reported all the same. */
    const bool is_rated = asked->is_standalone || !all->tasks || has_evidence(&self.index);
    if (asked->model.path && all->launches.capture.tool == MF_TOOL_MSPROF)
        note_model(ctx, asked);
    if (is_rated)
        rate_all(&self);
    if (!review_launches(&self.index, all, is_rated ? self.unrated_ns : INT64_MAX) && !is_rated)
        return mf_skip(ctx, "no kernel has a known stage, counters, or shapes that a cost rule "
                            "knows; profile with record_shapes=True");
    return MF_OK;
}
