/* Writes a trace in the layout of PyTorch's profiler (Kineto): one rank of a modelled MoE
 * transformer. As there, the host operators come first, then each kernel with its launch. */
#include "layer.h"
#include "program.h"
#include "seeded.h"
#include <inttypes.h>
#include <limits.h>

enum { HOST_PID = 41873, LAYERS_PER_STEP = 24, VIEWS_PER_OPERATION = 2 };
/* Two nested operators, the views between them, the launch and the kernel. */
enum { INTERVALS_PER_OPERATION = VIEWS_PER_OPERATION + 4 };
enum section { HOST_OPERATORS, DEVICE_ACTIVITY };

/* The same run is played once per section of the file. */
typedef struct player {
    FILE *file;
    enum section section;
    seeded random;
    int64_t host_ns, stream_free_ns[STREAM_NCCL + 1];
    int64_t input_ready_ns; /* for the next kernel */
    int external_id, correlation;
    int64_t interval_count, sum_ns; /* of what was written */
} player;

/* Leaves `args` open. */
static void open_span(player *self, const char *category, const char *name, int stream,
                      int64_t start_ns, int64_t end_ns)
{
    fprintf(self->file,
            "  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,\n"
            "    \"ts\": %s, \"dur\": %s,\n    \"args\": {\n      \"External id\": %d",
            category, name, stream ? 0 : HOST_PID, stream ? stream : HOST_PID,
            microseconds_text(start_ns).text, microseconds_text(end_ns - start_ns).text,
            self->external_id);
    self->interval_count++;
    self->sum_ns += end_ns - start_ns;
}

static void close_span(const player *self)
{
    fputs("\n    }\n  },\n", self->file);
}

static void write_operator(player *self, const char *category, const char *name, const char *dims,
                           int64_t start_ns)
{
    self->external_id++;
    if (self->section != HOST_OPERATORS)
        return;
    open_span(self, category, name, 0, start_ns, self->host_ns);
    fprintf(self->file, ", \"Record function id\": 0, \"Ev Idx\": %d", self->external_id - 1);
    if (dims)
        fprintf(self->file,
                ", \"Input type\": [\"c10::BFloat16\", \"c10::BFloat16\"], \"Input Dims\": %s",
                dims);
    close_span(self);
}

static void write_flow(const player *self, int stream, int64_t time_ns)
{
    fprintf(self->file,
            "  {\n    \"ph\": \"%c\", \"id\": %d, \"pid\": %d, \"tid\": %d, \"ts\": %s,\n"
            "    \"cat\": \"ac2g\", \"name\": \"ac2g\"%s\n  },\n",
            stream ? 'f' : 's', self->correlation, stream ? 0 : HOST_PID,
            stream ? stream : HOST_PID, microseconds_text(time_ns).text,
            stream ? ", \"bp\": \"e\"" : "");
}

static void write_kernel(player *self, const operation *step, int64_t start_ns, int64_t end_ns)
{
    const int stream = (int)step->stream;
    open_span(self, "kernel", step->kernel, stream, start_ns, end_ns);
    fprintf(
        self->file,
        ", \"device\": 0, \"stream\": %d, \"correlation\": %d, \"registers per thread\": 168, "
        "\"queued\": 0, \"context\": 1, \"shared memory\": 199296, \"blocks per SM\": 1.000000, "
        "\"warps per SM\": 12.000000, \"grid\": [132, 1, 1], \"block\": [384, 1, 1]",
        stream, self->correlation);
    if (stream == STREAM_NCCL)
        fputs(", \"Collective name\": \"allreduce\", \"In msg nelems\": 29360128, "
              "\"Out msg nelems\": 29360128, \"Group size\": 8, \"dtype\": \"BFloat16\", "
              "\"Process Group Name\": \"0\"",
              self->file);
    close_span(self);
    write_flow(self, stream, start_ns);
}

static int64_t jittered_ns(player *self, double nominal_us)
{
    return (int64_t)(nominal_us * 1000 * (1 + 0.05 * seeded_bell(&self->random)));
}

/* Returns the time before the host spent it. */
static int64_t spend_host_time(player *self, double nominal_us)
{
    const int64_t start_ns = self->host_ns;
    self->host_ns += jittered_ns(self, nominal_us);
    return start_ns;
}

/* The next kernel may start halfway through a communication kernel, so the two overlap. */
static void launch_kernel(player *self, const operation *step)
{
    const int64_t call_ns = spend_host_time(self, 6);
    const int64_t ready_ns = MF_MAX(self->input_ready_ns, self->stream_free_ns[step->stream]);
    const int64_t start_ns = MF_MAX(ready_ns, self->host_ns) + jittered_ns(self, 1.5);
    const int64_t end_ns = start_ns + jittered_ns(self, step->kernel_us);
    self->stream_free_ns[step->stream] = end_ns;
    self->input_ready_ns = step->stream == STREAM_COMPUTE ? end_ns : (start_ns + end_ns) / 2;
    self->correlation++;
    if (self->section != DEVICE_ACTIVITY)
        return;

    /* Both carry the id that the enclosing operator is about to get. */
    self->external_id++;
    write_kernel(self, step, start_ns, end_ns);
    open_span(self, "cuda_runtime", "cudaLaunchKernel", 0, call_ns, self->host_ns);
    fprintf(self->file, ", \"cbid\": 211, \"correlation\": %d", self->correlation);
    close_span(self);
    write_flow(self, 0, call_ns);
    self->external_id--;
}

static void play_operation(player *self, const operation *step)
{
    static const char *const VIEWS[] = {"aten::view", "aten::as_strided", "aten::empty",
                                        "aten::slice", "aten::t"};
    spend_host_time(self, 40);
    const int64_t module_ns = spend_host_time(self, 4);
    for (int view = 0; view < VIEWS_PER_OPERATION; view++) {
        const char *name = VIEWS[seeded_bits(&self->random) % MF_COUNT_OF(VIEWS)];
        write_operator(self, "cpu_op", name, NULL, spend_host_time(self, 2));
        spend_host_time(self, 1);
    }
    const int64_t op_ns = spend_host_time(self, 12);
    launch_kernel(self, step);
    spend_host_time(self, 2);
    write_operator(self, "cpu_op", step->op, step->dims, op_ns);
    spend_host_time(self, 1);
    write_operator(self, "cpu_op", step->module, NULL, module_ns);
}

static void play_step(player *self, int step, size_t operation_count)
{
    const int64_t step_ns = spend_host_time(self, 900);
    for (size_t index = 0; index < operation_count; index++)
        play_operation(self, &LAYER[index % LAYER_OPERATION_COUNT]);

    const int64_t sync_ns = spend_host_time(self, 5);
    for (size_t stream = 0; stream < MF_COUNT_OF(self->stream_free_ns); stream++)
        self->host_ns = MF_MAX(self->host_ns, self->stream_free_ns[stream] + 4000);
    if (self->section == DEVICE_ACTIVITY) {
        open_span(self, "cuda_runtime", "cudaDeviceSynchronize", 0, sync_ns, self->host_ns);
        close_span(self);
    }
    spend_host_time(self, 20);
    char name[32];
    snprintf(name, sizeof name, "ProfilerStep#%d", step);
    write_operator(self, "user_annotation", name, NULL, step_ns);
}

static void play(player *self, int interval_count)
{
    int64_t intervals_left = interval_count;
    for (int step = 1; intervals_left >= 2 + INTERVALS_PER_OPERATION; step++) {
        const size_t operation_count =
            MF_MIN((size_t)(intervals_left - 2) / INTERVALS_PER_OPERATION,
                   LAYERS_PER_STEP * LAYER_OPERATION_COUNT);
        play_step(self, step, operation_count);
        intervals_left -= 2 + (int64_t)operation_count * INTERVALS_PER_OPERATION;
    }
}

static void write_header(FILE *file, int rank)
{
    fprintf(file,
            "{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [\n    {\n"
            "      \"id\": 0, \"name\": \"NVIDIA H100 80GB HBM3\", \"computeMajor\": 9, "
            "\"computeMinor\": 0, \"numSms\": 132\n    }\n  ],\n"
            "  \"distributedInfo\": {\"backend\": \"nccl\", \"rank\": %d, \"world_size\": 8},\n"
            "  \"traceEvents\": [\n",
            rank);
}

static void write_name(FILE *file, const char *what, int pid, int tid, const char *name)
{
    fprintf(file,
            "  {\n    \"name\": \"%s\", \"ph\": \"M\", \"pid\": %d, \"tid\": %d,\n"
            "    \"args\": {\n      \"name\": \"%s\"\n    }\n  }",
            what, pid, tid, name);
}

static void write_footer(FILE *file)
{
    static const int STREAMS[] = {STREAM_COMPUTE, STREAM_EXPERT_PARALLEL, STREAM_NCCL};
    for (size_t index = 0; index < MF_COUNT_OF(STREAMS); index++) {
        char name[32];
        snprintf(name, sizeof name, "stream %d ", STREAMS[index]);
        write_name(file, "thread_name", 0, STREAMS[index], name);
        fputs(",\n", file);
    }
    write_name(file, "process_name", HOST_PID, 0, "python3");
    fputs("\n  ],\n  \"traceName\": \"modelled\",\n  \"displayTimeUnit\": \"ms\",\n"
          "  \"baseTimeNanoseconds\": 1735689600000000000\n}",
          file);
}

int main(int argc, char **argv)
{
    const char *output = NULL;
    int seed = 1, interval_count = 900000, rank = 0;
    const flag flags[] = {{"--output", "the trace file", .text = &output},
                          {"--intervals", "at most this many, and at most 7 fewer", &interval_count,
                           .min = 8, .max = 100000000},
                          {"--seed", "fixes the noise", &seed, .max = INT_MAX},
                          {"--rank", "written in distributedInfo", &rank, .max = 7},
                          {0}};
    flags_parse(flags, "model-kineto: writes a modelled PyTorch trace, and prints its totals.",
                argc, argv);
    if (!output)
        die(EXIT_USAGE, "--output is missing; see --help");

    FILE *file = output_open("%s", output);
    write_header(file, rank);
    const player fresh = {file, HOST_OPERATORS, {(uint64_t)seed}, .host_ns = 4458677000000000};
    player host = fresh, device = fresh;
    device.section = DEVICE_ACTIVITY;
    play(&host, interval_count);
    play(&device, interval_count);
    write_footer(file);
    output_close(file);
    printf("{\"modelled\": true, \"intervals\": %" PRId64 ", \"kernels\": %d, \"sum_ns\": %" PRId64
           "}\n",
           host.interval_count + device.interval_count, device.correlation,
           host.sum_ns + device.sum_ns);
    return 0;
}
