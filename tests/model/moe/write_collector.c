/* The collector's Chrome JSON, byte for byte in its layout. */
#include "writers.h"

#include "program.h"
#include <inttypes.h>

/* The line breaks before a key of an event and before a key of its `args`. */
#define KEY "\n      "
#define ARG "\n        "

typedef struct track {
    FILE *file;
    const launch *run;
    int rank, type, core_id;
    const core *source;
} track;

static void write_process_metadata(FILE *file, int rank)
{
    fprintf(file,
            "%s\n    {" KEY "\"name\": \"process_name\"," KEY "\"ph\": \"M\"," KEY
            "\"pid\": %d," KEY "\"args\": {" ARG "\"name\": \"Rank\"" KEY "}\n    },"
            "\n    {" KEY "\"name\": \"process_sort_index\"," KEY "\"ph\": \"M\"," KEY
            "\"pid\": %d," KEY "\"args\": {" ARG "\"sort_index\": %d" KEY "}\n    }",
            rank > 0 ? "," : "", rank, rank, rank);
}

static void write_track_keys(const track *at)
{
    fprintf(at->file, KEY "\"pid\": %d," KEY "\"tid\": \"type%d_core%03d\",", at->rank, at->type,
            at->core_id);
}

static void write_thread_metadata(const track *at)
{
    fputs(",\n    {" KEY "\"name\": \"thread_name\"," KEY "\"ph\": \"M\",", at->file);
    write_track_keys(at);
    fprintf(at->file, KEY "\"args\": {" ARG "\"name\": \"Core %d\"" KEY "}\n    }", at->core_id);
    fputs(",\n    {" KEY "\"name\": \"thread_sort_index\"," KEY "\"ph\": \"M\",", at->file);
    write_track_keys(at);
    fprintf(at->file, KEY "\"args\": {" ARG "\"sort_index\": %d" KEY "}\n    }", at->core_id);
}

static void write_event(const track *at, const record *point)
{
    const scenario *plan = at->run->plan;
    FILE *file = at->file;
    const label name = point->name;
    const bool is_end = point->end_index == 0, is_rich = plan->dialect == DIALECT_RICH;
    const int point_id = label_point_id(name, is_end);
    const int64_t cycle = launch_cycle(at->run, at->rank, point->time_ns);
    const int64_t entry_cycle = launch_cycle(at->run, at->rank, at->source->entry_ns);

    fprintf(file, ",\n    {" KEY "\"cat\": \"trace\"," KEY "\"ts\": %s,",
            real_text((double)(cycle - entry_cycle) / plan->clock_divisor).text);
    write_track_keys(at);
    fprintf(file,
            KEY "\"ph\": \"%c\"," KEY "\"args\": {" ARG "\"base_point_id\": %d," ARG
                "\"extra_id\": %" PRIu32 ",",
            is_end ? 'E' : 'B', point_id, is_rich ? point->value & 255 : point->value);
    if (is_rich)
        fprintf(file,
                ARG "\"extra_raw\": %" PRIu32 "," ARG "\"combined_id\": \"0x%08" PRIx32 "%08x\",",
                point->value, point->value, (unsigned)point_id);
    fprintf(file, ARG "\"rank_id\": %d," ARG "\"core_type\": %d," ARG "\"core_id\": %d,", at->rank,
            at->type, at->core_id);
    if (is_rich)
        fprintf(file,
                ARG "\"raw_timestamp\": %" PRId64 "," ARG "\"initial_timestamp\": %" PRId64 "," ARG
                    "\"clock_divisor\": %s,",
                cycle, entry_cycle, real_text(plan->clock_divisor).text);
    fprintf(file, ARG "\"file\": \"%s\"," ARG "\"line\": %d", label_file(name),
            label_line(name, is_end));
    if (is_rich)
        fprintf(file,
                "," ARG "\"event_id\": %d," ARG "\"begin_file\": \"%s\"," ARG
                "\"begin_line\": %d," ARG "\"end_file\": \"%s\"," ARG "\"end_line\": %d",
                label_event_id(name), label_file(name), label_line(name, false), label_file(name),
                label_line(name, true));
    fprintf(file, KEY "}," KEY "\"name\": \"%s [extra:%" PRIu32 "] #%" PRIu32 "\"\n    }",
            label_text(name), point->value & 255, point->value >> 8);
}

/* Intervals go by label and extra, in order of first use, each end straight after its begin. */
static void write_intervals(const track *at)
{
    const record *records = at->source->records;
    bool is_written[MAX_RECORDS] = {0};
    for (int first = 0; first < at->source->record_count; first++) {
        if (is_written[first] || records[first].end_index == 0)
            continue;
        for (int index = first; index < at->source->record_count; index++) {
            const record *point = &records[index];
            if (point->end_index == 0 || point->name != records[first].name ||
                (point->value & 255) != (records[first].value & 255))
                continue;
            is_written[index] = true;
            write_event(at, point);
            write_event(at, &records[point->end_index]);
        }
    }
}

/* Returns the number of records on all tracks. */
static int visit_tracks(FILE *file, const launch *run, void (*visit)(const track *))
{
    int record_count = 0;
    for (int rank = 0; rank < run->plan->rank_count; rank++) {
        for (int type = 0; type < run->plan->group_count; type++) {
            for (int id = 0; id < type_core_count(run->plan, type); id++) {
                const track at = {file, run, rank, type, id, type_core(run, rank, type, id)};
                visit(&at);
                record_count += at.source->record_count;
            }
        }
    }
    return record_count;
}

static void write_other_data(FILE *file, const scenario *plan, int event_count)
{
    const bool is_rich = plan->dialect == DIALECT_RICH;
    fputs("  \"otherData\": {\n    \"version\": \"1.0\",\n", file);
    if (is_rich)
        fputs("    \"generator\": \"trace_collector_fifo_seq_sorted_us\",\n", file);
    fprintf(file, "    \"total_events\": %d,\n", event_count);
    if (is_rich)
        fprintf(file,
                "    \"skipped_events\": 0,\n    \"unpaired_events\": 0,\n"
                "    \"b_events\": %d,\n    \"e_events\": %d,\n",
                event_count / 2, event_count / 2);
    fprintf(file,
            "    \"total_ranks\": %d,\n    \"clock_divisor\": %s,\n"
            "    \"extra_mode\": \"seq\",\n    \"depth\": 0%s\n  }\n",
            plan->rank_count, real_text(plan->clock_divisor).text,
            is_rich ? "" : ",\n    \"skipped_no_mapping\": 0");
}

void write_collector_trace(const launch *run)
{
    FILE *file = output_open("%s", run->plan->output);
    fputs("{\n  \"traceEvents\": [", file);
    for (int rank = 0; rank < run->plan->rank_count; rank++)
        write_process_metadata(file, rank);
    visit_tracks(file, run, write_thread_metadata);
    const int event_count = visit_tracks(file, run, write_intervals);
    fputs("\n  ],\n  \"displayTimeUnit\": \"us\",\n", file);
    write_other_data(file, run->plan, event_count);
    fputc('}', file);
    output_close(file);
}
