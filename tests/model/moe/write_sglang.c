/* The same launches in the format of SGLang's profiler: rank<N>/trace_view.json. It has a few
 * coarse stages and no trace points for waits, so a stage includes the waiting inside it. */
#include "writers.h"

#include "program.h"
#include <inttypes.h>

enum { FIRST_VECTOR_TID = 36, LAUNCH_TID = 1000000, LAUNCH_GAP_NS = 60000 };
enum stage {
    NO_STAGE,
    DISPATCH_SEND,
    DISPATCH_RECV,
    GMM1,
    SWIGLU,
    QUANT,
    STAGE_BARRIER,
    GMM2,
    COMBINE,
    WEIGHT_SUM,
    STAGE_COUNT
};

static const struct {
    const char *name;
    bool is_per_expert;
} STAGES[STAGE_COUNT] = {
    [DISPATCH_SEND] = {"dispatch_send", false},
    [DISPATCH_RECV] = {"dispatch_recv", true},
    [GMM1] = {"gmm1", true},
    [SWIGLU] = {"swiglu", true},
    [QUANT] = {"quant", false},
    [STAGE_BARRIER] = {"stage_barrier", false},
    [GMM2] = {"gmm2", true},
    [COMBINE] = {"combine", true},
    [WEIGHT_SUM] = {"weight_sum", false},
};

static const enum stage STAGE_OF[LABEL_COUNT] = {
    [D_SEND_CORE] = DISPATCH_SEND, [D_RECV_TOKEN] = DISPATCH_RECV,
    [D_MOE_PROCESS] = GMM1,        [D_MOE_SWIGLU] = SWIGLU,
    [D_MOE_QUANT] = QUANT,         [D_SYNC] = STAGE_BARRIER,
    [D_SYNC_AIV] = STAGE_BARRIER,  [G_MOE_GMM2] = GMM2,
    [G_GROUP] = COMBINE,           [G_COMBINE_SEND] = WEIGHT_SUM,
    [G_COMBINE_RECV] = WEIGHT_SUM,
};

/* One core of one launch. The counter runs at 1000 MHz, so a cycle is a nanosecond. */
typedef struct track {
    FILE *file;
    const launch *run;
    int rank, type, core_id;
    int64_t launch_offset_ns;
} track;

static int tid_of(int type, int core_id)
{
    return type == CUBE ? core_id : FIRST_VECTOR_TID + core_id;
}

static const char *type_name(int type)
{
    return type == CUBE ? "AIC" : "AIV";
}

/* Leaves `args` open. Each rank's times count from an origin of its own. */
static void open_span(const track *at, const char *name, int tid, int64_t start_ns, int64_t end_ns)
{
    const launch *run = at->run;
    const int64_t cycle = launch_cycle(run, at->rank, at->launch_offset_ns + start_ns);
    const int64_t origin_cycle = launch_cycle(run, at->rank, 0) / 1000000 * 1000000;
    fprintf(at->file,
            ",\n{\"name\":\"%s\",\"cat\":\"fused_deep_moe\",\"ph\":\"X\",\"ts\":%s,\"dur\":%s,"
            "\"pid\":%d,\"tid\":%d,\"args\":{\"rank\":%d,\"op_name\":\"fused_deep_moe\","
            "\"launch_id\":%d,\"iteration_id\":%d,\"is_warmup\":%s,"
            "\"start_cycle\":%" PRId64 ",\"end_cycle\":%" PRId64,
            name, microseconds_text(cycle - origin_cycle).text,
            microseconds_text(end_ns - start_ns).text, at->rank, tid, at->rank, run->id, run->id,
            run->id < run->plan->warmup_count ? "true" : "false", cycle, cycle + end_ns - start_ns);
}

static void write_token_counts(const track *at, enum stage stage, int expert)
{
    const scenario *plan = at->run->plan;
    const int unit = at->core_id / 2;
    if (stage == DISPATCH_RECV)
        fprintf(at->file, ",\"dispatch_recv_aiv_token_count\":%d",
                launch_tokens_received(at->run, &at->run->devices[at->rank], unit, expert));
    if (stage != DISPATCH_SEND)
        return;
    int tokens = 0;
    for (int slot = 0; slot < plan->expert_count; slot++)
        tokens += launch_tokens_sent(at->run, at->rank, slot);
    fprintf(at->file,
            ",\"dispatch_send_valid_token_count\":%d,\"dispatch_send_per_token_bytes\":%d",
            (tokens + plan->unit_count - 1 - unit) / plan->unit_count, plan->hidden);
}

static void write_stage(const track *at, enum stage stage, int occurrence, int64_t start_ns,
                        int64_t end_ns)
{
    char name[64];
    if (STAGES[stage].is_per_expert)
        snprintf(name, sizeof name, "%s[group=%d]", STAGES[stage].name, occurrence);
    else if (occurrence > 0)
        snprintf(name, sizeof name, "%s[occ=%d]", STAGES[stage].name, occurrence);
    else
        snprintf(name, sizeof name, "%s", STAGES[stage].name);
    open_span(at, name, tid_of(at->type, at->core_id), start_ns, end_ns);
    fprintf(at->file,
            ",\"core_type\":\"%s\",\"core_type_raw\":%d,\"core_idx\":%d,\"stage_id\":%d,"
            "\"stage_name\":\"%s\",\"occurrence_id\":%d,\"stage_label\":\"%s\"",
            type_name(at->type), at->type + 1, at->core_id, (int)stage - 1, STAGES[stage].name,
            occurrence, name);
    write_token_counts(at, stage, occurrence);
    fputs("}}", at->file);
}

static void write_core(const track *at, const core *source)
{
    int occurrences[STAGE_COUNT] = {0};
    int64_t receive_start_ns = 0;
    for (int index = 0; index < source->record_count; index++) {
        const record *point = &source->records[index];
        const enum stage stage = STAGE_OF[point->name];
        if (point->end_index == 0)
            continue;
        if (point->name == D_RECV_CORE)
            receive_start_ns = point->time_ns;
        if (stage == NO_STAGE)
            continue;
        /* The wait for the token counts falls to the first expert. */
        const int occurrence = occurrences[stage]++;
        write_stage(at, stage, occurrence,
                    stage == DISPATCH_RECV && occurrence == 0 ? receive_start_ns : point->time_ns,
                    source->records[point->end_index].time_ns);
    }
}

sglang_writer sglang_open(const scenario *plan)
{
    sglang_writer writer = {0};
    for (int rank = 0; rank < plan->rank_count; rank++) {
        FILE *file = writer.files[rank] =
            output_open("%s/rank%d/trace_view.json", plan->output, rank);
        fprintf(file,
                "{\"traceEvents\":[\n{\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%d,"
                "\"args\":{\"name\":\"rank%d\"}}",
                rank, rank);
        for (int type = 0; type < plan->group_count; type++)
            for (int id = 0; id < type_core_count(plan, type); id++)
                fprintf(file,
                        ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%d,\"tid\":%d,"
                        "\"args\":{\"name\":\"%s-%d\"}}",
                        rank, tid_of(type, id), type_name(type), id);
    }
    return writer;
}

void sglang_add_launch(sglang_writer *writer, const launch *run)
{
    for (int rank = 0; rank < run->plan->rank_count; rank++) {
        track at = {writer->files[rank], run, rank, .launch_offset_ns = writer->elapsed_ns};
        int64_t start_ns = INT64_MAX;
        for (at.type = 0; at.type < run->plan->group_count; at.type++) {
            for (at.core_id = 0; at.core_id < type_core_count(run->plan, at.type); at.core_id++) {
                const core *source = type_core(run, rank, at.type, at.core_id);
                write_core(&at, source);
                start_ns = MF_MIN(start_ns, source->entry_ns);
            }
        }
        open_span(&at, "fused_deep_moe_launch", LAUNCH_TID + run->id, start_ns,
                  launch_latest_ns(run, &run->devices[rank], CUBE, VECTOR_SEND));
        fputs("}}", at.file);
    }
    writer->elapsed_ns += run->end_ns + LAUNCH_GAP_NS;
}

void sglang_close(sglang_writer *writer, const scenario *plan)
{
    for (int rank = 0; rank < plan->rank_count; rank++) {
        fputs("\n]}\n", writer->files[rank]);
        output_close(writer->files[rank]);
    }
}
