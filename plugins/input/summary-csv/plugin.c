/* The input for tables of totals: Ascend's op_statistic.csv, and the CSV files of `nsys stats` and
 * of `rocprofv3 --stats`. */
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/device_results.h>
#include <moeflow/sdk/draft/files.h>
#include <moeflow/sdk/draft/merged.h>
#include <moeflow/sdk/general/csv_read.h>
#include <moeflow/sdk/timeline/timeline.h>
#include <string.h>

#define NAME "OP Type|Name|Operation"
#define COUNT "Count|Instances|Num Calls|Calls|Operations"
#define SURE_SCORE 70

/* Old versions of `nsys stats` name no unit, and mean nanoseconds. */
static const struct {
    const char *suffix;
    int decimals;
} UNITS[] = {{"(ns)", 0}, {"(us)", 3}, {"(μs)", 3}, {"(ms)", 6}, {"(s)", 9}, {"Ns", 0}, {"", 0}};

#define TOTAL "Total Time|TotalDuration"

/* The files of one run differ only in these endings. A timeline makes the summaries needless, and
 * the kernels' summary is read with those of copies and calls. */
static const struct {
    const char *ending;
    const char *level; /* NULL for one that is not read */
    bool is_main;
} FILES[] = {{".sqlite", NULL, true},
             {"_results.db", NULL, true},
             {"_results.json", NULL, true},
             {"_kernel_trace.csv", NULL, true},
             {"_cuda_gpu_kern_sum.csv", "kernel", true},
             {"_gpukernsum.csv", "kernel", true},
             {"_kernel_stats.csv", "kernel", true},
             {"_cuda_gpu_mem_time_sum.csv", "copy", false},
             {"_gpumemtimesum.csv", "copy", false},
             {"_memory_copy_stats.csv", "copy", false},
             {"_cuda_api_sum.csv", "call", false},
             {"_cudaapisum.csv", "call", false},
             {"_hip_api_stats.csv", "call", false},
             {"_cuda_gpu_kern_gb_sum.csv", NULL, false},
             {"_cuda_gpu_sum.csv", NULL, false},
             {"_cuda_api_gpu_sum.csv", NULL, false},
             {"_osrt_sum.csv", NULL, false},
             {"_osrtsum.csv", NULL, false},
             {"_domain_stats.csv", NULL, false},
             {"_hsa_api_stats.csv", NULL, false},
             {"_marker_api_stats.csv", NULL, false},
             {"_rccl_api_stats.csv", NULL, false},
             {"_memory_allocation_stats.csv", NULL, false}};
#define FILE_COUNT MF_COUNT_OF(FILES)

static size_t kind_of_file(const char *path)
{
    size_t kind = 0;
    while (kind < FILE_COUNT && !mf_ends_with(path, FILES[kind].ending))
        kind++;
    return kind;
}

/* The file of another kind beside it, or NULL. */
static const char *sibling_of(mf_context *ctx, const char *path, size_t wanted)
{
    const size_t kind = kind_of_file(path);
    if (kind == FILE_COUNT || kind == wanted)
        return NULL;
    const char *sibling = mf_format(ctx, "%.*s%s", (int)(strlen(path) - strlen(FILES[kind].ending)),
                                    path, FILES[wanted].ending);
    return mf_is_file(sibling) ? sibling : NULL;
}

static const char *with_units(mf_context *ctx, const char *names, size_t first, size_t end)
{
    const mf_texts stems = mf_split(ctx, names, '|');
    mf_buffer all = mf_buffer_create(ctx);
    for (size_t unit = first; unit < end; unit++) {
        for (size_t i = 0; i < stems.count; i++)
            mf_putf(&all, "%s%s%s", all.size_bytes ? "|" : "", stems.items[i], UNITS[unit].suffix);
    }
    return mf_buffer_text(&all);
}

static const char *required_columns(mf_context *ctx)
{
    return mf_format(ctx, NAME "," COUNT ",%s", with_units(ctx, TOTAL, 0, MF_COUNT_OF(UNITS)));
}

static int probe(mf_context *ctx, const char *path)
{
    if (!mf_is_file(path) || !mf_csv_has_columns(ctx, path, required_columns(ctx)))
        return MF_PROBE_NO;
    const size_t kind = kind_of_file(path);
    for (size_t other = 0; other < kind && kind < FILE_COUNT; other++) {
        if (FILES[other].is_main && sibling_of(ctx, path, other))
            return MF_PROBE_COMPANION;
    }
    return SURE_SCORE;
}

typedef struct time_column {
    int index, decimals;
} time_column;

static time_column find_time(mf_context *ctx, const mf_csv *csv, const char *names)
{
    time_column found = {MF_CSV_ABSENT, 0};
    for (size_t unit = 0; unit < MF_COUNT_OF(UNITS) && found.index == MF_CSV_ABSENT; unit++)
        found = (time_column){mf_csv_column(csv, with_units(ctx, names, unit, unit + 1)),
                              UNITS[unit].decimals};
    return found;
}

static int64_t time_ns(mf_csv *csv, time_column column)
{
    return mf_csv_decimal(csv, column.index, column.decimals);
}

/* By the table's own columns, else by the name of its file. NULL for a table of other things. */
static const char *level_of_table(const mf_csv *csv, const char *path)
{
    const size_t kind = kind_of_file(path);
    if (mf_csv_column(csv, "OP Type") != MF_CSV_ABSENT)
        return "operator";
    if (mf_csv_column(csv, "Category") != MF_CSV_ABSENT || strstr(path, "kern_gb_sum"))
        return "kernel";
    if (kind < FILE_COUNT)
        return FILES[kind].level;
    if (mf_csv_column(csv, "Num Calls") != MF_CSV_ABSENT)
        return "call";
    return mf_csv_column(csv, "Operation") != MF_CSV_ABSENT ? "copy" : "kernel";
}

static const char *level_of_row(const char *category, const char *level)
{
    if (mf_equal(category, "MEMORY_OPER"))
        return "copy";
    return mf_equal(category, "CUDA_API") ? "call" : level;
}

static void read_rows(mf_context *ctx, mf_csv *csv, const char *path, const char *level,
                      mf_source_summary *summary)
{
    const int name = mf_csv_column(csv, NAME), count = mf_csv_column(csv, COUNT);
    const int device = mf_csv_column(csv, "Device_id"), core = mf_csv_column(csv, "Core Type");
    const int category = mf_csv_column(csv, "Category");
    const time_column total = find_time(ctx, csv, TOTAL);
    const time_column least = find_time(ctx, csv, "Min|Min Time|Minimum");
    const time_column most = find_time(ctx, csv, "Max|Max Time|Maximum");
    mf_table *table = mf_table_create(ctx, &mf_stated_totals_table);
    while (mf_csv_next(csv)) {
        /* `nsys stats` prints its reports one after the other. */
        if (mf_starts_with(mf_csv_text(csv, 0), "Processing [")) {
            mf_warn(ctx,
                    "%s:%zu: only the first report is read; `nsys stats -o .` writes a file "
                    "for each",
                    path, mf_csv_line(csv));
            return;
        }
        const int64_t calls = mf_csv_int(csv, count), total_ns = time_ns(csv, total);
        if (calls <= 0 || total_ns < 0 || mf_csv_size(csv, name) == 0) {
            summary->dropped++;
            continue;
        }
        MF_APPEND(ctx, table, mf_cell_int(mf_csv_int(csv, device)),
                  mf_cell_text(level_of_row(mf_csv_text(csv, category), level)),
                  mf_cell_str(mf_csv_str(csv, name)), mf_cell_str(mf_csv_str(csv, core)),
                  mf_cell_int(calls), mf_cell_int(total_ns), mf_cell_int(time_ns(csv, least)),
                  mf_cell_int(time_ns(csv, most)));
        summary->sum_ns = mf_add_ns(summary->sum_ns, total_ns);
    }
}

static mf_status read_file(mf_context *ctx, const char *path, mf_source_summary *summary)
{
    mf_csv *csv = NULL;
    MF_TRY(mf_csv_open(ctx, path, required_columns(ctx), &csv));
    const char *level = level_of_table(csv, path);
    if (level)
        read_rows(ctx, csv, path, level, summary);
    return mf_csv_close(csv);
}

static mf_status run(mf_context *ctx)
{
    const char *path = ctx->source->path;
    const size_t kind = kind_of_file(path);
    mf_source_summary summary = mf_source_summary_create();
    summary.sum_ns = 0;
    summary.rank = mf_rank_in_path(ctx, path);
    MF_TRY(read_file(ctx, path, &summary));
    if (mf_table_create(ctx, &mf_stated_totals_table)->row_count == 0) {
        mf_hint(ctx, "name an op_statistic.csv, a *_cuda_gpu_kern_sum.csv or a *_kernel_stats.csv");
        return mf_fail(ctx, "%s: nothing to analyze: it has no totals of kernels, copies or calls",
                       path);
    }
    for (size_t other = 0; kind < FILE_COUNT && FILES[kind].is_main && other < FILE_COUNT;
         other++) {
        const char *sibling = sibling_of(ctx, path, other);
        /* A report with no data is an empty file. */
        if (sibling && FILES[other].level && !FILES[other].is_main &&
            mf_csv_has_columns(ctx, sibling, required_columns(ctx)))
            MF_TRY(read_file(ctx, sibling, &summary));
    }
    if (summary.dropped > 0)
        mf_warn(ctx, "%s: %lld row(s) without a name, a count or a total are left out", path,
                (long long)summary.dropped);
    mf_describe_source(ctx, &summary);
    return MF_OK;
}

static const mf_component summary_csv = {
    .struct_size = sizeof(mf_component),
    .kind = MF_INPUT,
    .stage = MF_STAGE_SOURCE,
    .name = "summary-csv",
    .help = "Reads op_statistic.csv, and the CSV files of `nsys stats` and `rocprofv3 --stats`.",
    .produces = MF_PRODUCES(&mf_stated_totals_table, &mf_sources_table),
    .probe = probe,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &summary_csv)
