/* The devices' buffers before the collector: rankNNN.pt and point_map.json. */
#include "writers.h"

#include "program.h"
#include "torch_file.h"
#include <stdlib.h>

enum { ROW_WORDS = 2 * MAX_RECORDS + 2 };

/* Points grow from the front of the row and their cycle counts from its back. */
static void fill_row(int64_t *row, const launch *run, int rank, const core *source)
{
    row[0] = source->record_count + 1;
    row[ROW_WORDS - 1] = launch_cycle(run, rank, source->entry_ns);
    for (int index = 0; index < source->record_count; index++) {
        const record *point = &source->records[index];
        row[1 + index] =
            (int64_t)point->value << 32 | label_point_id(point->name, point->end_index == 0);
        row[ROW_WORDS - 2 - index] = launch_cycle(run, rank, point->time_ns);
    }
}

static void write_rank(const launch *run, int rank)
{
    const int type_count = run->plan->group_count;
    tensor tensors[MAX_TENSORS] = {{0}};
    for (int type = 0; type < type_count; type++) {
        const int core_count = type_core_count(run->plan, type);
        int64_t *words = allocate_zeroed((size_t)core_count, ROW_WORDS * sizeof(int64_t));
        for (int id = 0; id < core_count; id++)
            fill_row(&words[(size_t)id * ROW_WORDS], run, rank, type_core(run, rank, type, id));
        tensors[type] = (tensor){core_count, ROW_WORDS, words};
    }
    char stem[32];
    snprintf(stem, sizeof stem, "rank%03d", rank);
    FILE *file = output_open("%s/%s.pt", run->plan->output, stem);
    torch_save(file, stem, tensors, type_count);
    output_close(file);
    for (int type = 0; type < type_count; type++)
        free(tensors[type].words);
}

static void write_point_map(const char *folder)
{
    FILE *file = output_open("%s/point_map.json", folder);
    fputs("{\"points\": {", file);
    for (int point = 0; point < 2 * LABEL_COUNT; point++) {
        const label name = (label)(point / 2);
        const bool is_end = point % 2;
        fprintf(file,
                "%s\n  \"%d\": {\"label\": \"%s\", \"file\": \"%s\", \"line\": %d, "
                "\"event_type\": \"%c\", \"event_id\": %d}",
                point > 0 ? "," : "", label_point_id(name, is_end), label_text(name),
                label_file(name), label_line(name, is_end), is_end ? 'E' : 'B',
                label_event_id(name));
    }
    fputs("\n}}\n", file);
    output_close(file);
}

void write_raw_buffers(const launch *run)
{
    write_point_map(run->plan->output);
    for (int rank = 0; rank < run->plan->rank_count; rank++)
        write_rank(run, rank);
}
