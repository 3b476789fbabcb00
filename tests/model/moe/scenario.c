#include "scenario.h"

#include "program.h"
#include <limits.h>
#include <string.h>

static const char SUMMARY[] =
    "model-moe: writes a modelled FusedDeepMoe trace, and prints the truth about it as JSON.\n"
    "\n"
    "A cause is KIND[,KEY=VALUE...], such as hot-expert,rank=2,expert=1,cost=20%.\n"
    "  kinds   late-rank, hot-expert, slow-core, slow-device, slow-sender\n"
    "  where   rank; expert; group (cube|vector_recv|vector_send) and unit of a slow core;\n"
    "          part (cubes|all) of a slow device\n"
    "  size    delay (us) of a late rank; factor on the tokens or the time of the others;\n"
    "          cost, the least share of wall time saved by removing it (default 30%);\n"
    "          alone, the same if it were the only cause, for causes that mask each other\n"
    "  when    first, last, every: the launches that have it (default: all after the warm-up)";

static void add_cause(void *user, char *text)
{
    scenario *plan = user;
    if (plan->cause_count == MAX_CAUSES)
        die(EXIT_USAGE, "there can be at most %d causes", MAX_CAUSES);
    cause *added = &plan->causes[plan->cause_count++];
    *added = (cause){.last_launch = MAX_LAUNCHES, .every = 1};
    added->kind = flags_choose("a cause", "late-rank|hot-expert|slow-core|slow-device|slow-sender",
                               strsep(&text, ","));
    double delay_us = 0, factor = 1;
    const flag keys[] = {
        {"rank", .integer = &added->rank, .max = MAX_RANKS - 1},
        {"expert", .integer = &added->expert, .max = MAX_EXPERTS - 1},
        {"group", .integer = &added->group, .choices = "cube|vector_recv|vector_send"},
        {"unit", .integer = &added->unit, .max = MAX_UNITS - 1},
        {"part", .integer = &added->part, .choices = "cubes|all"},
        {"delay", .real = &delay_us, .min = 0.001, .max = 1e6},
        {"factor", .real = &factor, .min = 1.001, .max = 1000},
        {"cost", .real = &added->min_cost, .min = 0.001, .max = 0.9},
        {"alone", .real = &added->min_cost_alone, .min = 0.001, .max = 0.9},
        {"first", .integer = &added->first_launch, .max = MAX_LAUNCHES},
        {"last", .integer = &added->last_launch, .max = MAX_LAUNCHES},
        {"every", .integer = &added->every, .min = 1, .max = MAX_LAUNCHES},
        {0}};
    while (text)
        flags_assign(keys, strsep(&text, ","));
    if (added->kind == LATE_RANK ? factor > 1 : delay_us > 0)
        die(EXIT_USAGE, "a late rank has a delay, and the other causes have a factor");
    added->excess = added->kind == LATE_RANK ? delay_us : factor - 1;
    if (added->excess == 0 && added->min_cost == 0 && added->min_cost_alone == 0)
        added->min_cost = 0.3;
}

static void complete_and_check(scenario *plan)
{
    if (!plan->output)
        die(EXIT_USAGE, "--output is missing; see --help");
    const bool is_sglang = plan->format == FORMAT_SGLANG;
    if (is_sglang) {
        plan->no_shared = true;
        plan->group_count = 2;
        plan->counter_mhz = 1000;
    } else if (plan->launch_count > 1 || plan->warmup_count > 0) {
        die(EXIT_USAGE, "only --format sglang holds several launches; see --launch");
    }
    if (plan->warmup_count >= plan->first_launch + plan->launch_count)
        die(EXIT_USAGE, "--launches counts the warm-up too, so it must be above --warmup");
    if (plan->clock_divisor == 0)
        plan->clock_divisor = plan->counter_mhz;
    for (int index = 0; index < plan->cause_count; index++) {
        cause *planted = &plan->causes[index];
        if (planted->rank >= plan->rank_count || planted->expert >= plan->expert_count ||
            planted->unit >= plan->unit_count)
            die(EXIT_USAGE, "cause %d is on a rank, expert or unit that does not exist", index + 1);
        planted->first_launch = MF_MAX(planted->first_launch, plan->warmup_count);
    }
}

scenario scenario_from_flags(int argc, char **argv)
{
    scenario plan = {.seed = 1,
                     .rank_count = 4,
                     .expert_count = 3,
                     .unit_count = 24,
                     .group_count = 3,
                     .tokens = 48,
                     .hidden = 5120,
                     .width = 3072,
                     .noise = 1,
                     .launch_count = 1,
                     .counter_mhz = 50};
    const flag flags[] = {
        {"--output", "the trace file; a folder for raw and sglang", .text = &plan.output},
        {"--format", "what to write", &plan.format, .choices = "collector|raw|sglang"},
        {"--dialect", "of the collector", &plan.dialect, .choices = "lean|rich"},
        {"--seed", "fixes the machine, the load and the noise", &plan.seed, .max = INT_MAX},
        {"--ranks", "devices", &plan.rank_count, .min = 1, .max = MAX_RANKS},
        {"--experts", "per rank; 1 selects shallow fusion", &plan.expert_count, .min = 1,
         .max = MAX_EXPERTS},
        {"--cubes", "per rank, each with two vector cores", &plan.unit_count, .min = 1,
         .max = MAX_UNITS},
        {"--groups", "core types in the trace", &plan.group_count, .min = 2, .max = 3},
        {"--no-shared", "leave out the shared expert", .present = &plan.no_shared},
        {"--status-points", "with --no-shared, trace the steps inside combine-recv",
         .present = &plan.status_points},
        {"--early-gmm2", "cubes wait per expert, not in a barrier", .present = &plan.early_gmm2},
        {"--tokens", "mean per expert", &plan.tokens, .min = 1, .max = 1024},
        {"--loads", "all healthy; sparse leaves experts without tokens", &plan.loads,
         .choices = "even|uneven|sparse"},
        {"--hidden", "hidden size", &plan.hidden, .min = 512, .max = 7168},
        {"--width", "of GMM1", &plan.width, .min = 1024, .max = 6144},
        {"--noise", "scales jitter and skew (0 to 3; default 1)", .real = &plan.noise, .max = 3},
        {"--cause", "plants a cause; may be repeated", .add = add_cause, .user = &plan},
        {"--launch", "the first launch's number: same machine, new load and noise",
         &plan.first_launch, .max = MAX_LAUNCHES},
        {"--launches", "for sglang, warm-up included", &plan.launch_count, .min = 1,
         .max = MAX_LAUNCHES},
        {"--warmup", "launches that are slow and ragged", &plan.warmup_count, .max = MAX_LAUNCHES},
        {"--counter-mhz", "the rate of the cycle counter", &plan.counter_mhz, .min = 50,
         .max = 1000},
        {"--clock-divisor", "what the collector divides cycles by (default: the counter's rate)",
         .real = &plan.clock_divisor, .min = 1, .max = 1e4},
        {0}};
    flags_parse(flags, SUMMARY, argc, argv);
    complete_and_check(&plan);
    return plan;
}

cause_set scenario_causes_in(const scenario *plan, int launch_id)
{
    cause_set present = 0;
    for (int index = 0; index < plan->cause_count; index++) {
        const cause *planted = &plan->causes[index];
        if (launch_id >= planted->first_launch && launch_id <= planted->last_launch &&
            (launch_id - planted->first_launch) % planted->every == 0)
            present |= 1U << index;
    }
    return present;
}

int scenario_core_id(const scenario *plan, int group, int unit)
{
    return plan->group_count == 3 || group == CUBE ? unit : 2 * unit + (group == VECTOR_SEND);
}
