/* A timing model of the FusedDeepMoe kernel: who waits for whom, with noise and planted causes. */
#include "program.h"
#include "truth.h"
#include "writers.h"
#include <stdlib.h>

int main(int argc, char **argv)
{
    scenario plan = scenario_from_flags(argc, argv);
    launch run = launch_create(&plan);
    truth_size_causes(&plan, &run);

    launch_truth *truths = allocate_zeroed((size_t)plan.launch_count, sizeof(launch_truth));
    if (plan.format == FORMAT_SGLANG) {
        sglang_writer writer = sglang_open(&plan);
        for (int offset = 0; offset < plan.launch_count; offset++) {
            truths[offset] = truth_measure(&run, plan.first_launch + offset);
            sglang_add_launch(&writer, &run);
        }
        sglang_close(&writer, &plan);
    } else {
        truths[0] = truth_measure(&run, plan.first_launch);
        if (plan.format == FORMAT_RAW)
            write_raw_buffers(&run);
        else
            write_collector_trace(&run);
    }
    truth_print(&plan, truths);
    free(truths);
    launch_release(&run);
    return 0;
}
