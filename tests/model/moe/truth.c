#include "truth.h"

#include "program.h"

enum { MAX_SIZING_ROUNDS = 150 };
static const double MAX_FACTOR = 100;

static const char *const RULES[] = {[LATE_RANK] = "moe.late_rank",
                                    [HOT_EXPERT] = "moe.hot_expert",
                                    [SLOW_CORE] = "moe.slow_core",
                                    [SLOW_DEVICE] = "moe.slow_device",
                                    [SLOW_SENDER] = "moe.slow_sender"};
static const char *const GROUP_NAMES[] = {"cube", "vector_recv", "vector_send"};

static bool shows_in(const scenario *plan, int cause_index, int launch_id)
{
    return scenario_causes_in(plan, launch_id) >> cause_index & 1;
}

static int first_launch_with(const scenario *plan, int cause_index)
{
    for (int id = plan->first_launch; id < plan->first_launch + plan->launch_count; id++)
        if (shows_in(plan, cause_index, id))
            return id;
    die(EXIT_USAGE, "cause %d shows in no launch", cause_index + 1);
}

static launch_truth measure_costs(launch *run)
{
    const cause_set present = scenario_causes_in(run->plan, run->id);
    launch_truth truth = {.healthy_wall_ns = launch_run(run, 0)};
    int64_t wall_without_ns[MAX_CAUSES] = {0};
    for (int index = 0; index < MAX_CAUSES; index++) {
        const cause_set one = 1U << index;
        if (!(present & one))
            continue;
        truth.cost_alone_ns[index] = launch_run(run, one) - truth.healthy_wall_ns;
        wall_without_ns[index] =
            present == one ? truth.healthy_wall_ns : launch_run(run, present & ~one);
    }
    truth.wall_ns = launch_run(run, present);
    for (int index = 0; index < MAX_CAUSES; index++)
        if (present >> index & 1)
            truth.cost_ns[index] = truth.wall_ns - wall_without_ns[index];
    return truth;
}

launch_truth truth_measure(launch *run, int id)
{
    const double healthy_lag = launch_select(run, id);
    launch_truth truth = measure_costs(run);
    truth.healthy_lag = healthy_lag;
    return truth;
}

/* How much of the cost that it asks for a cause has: 1 or more when it has all. */
static double share_of_goal(const cause *planted, const launch_truth *truth, int index)
{
    const double wall_ns = (double)truth->wall_ns;
    double share = 1;
    if (planted->min_cost > 0)
        share = (double)truth->cost_ns[index] / (planted->min_cost * wall_ns);
    if (planted->min_cost_alone > 0)
        share = MF_MIN(share,
                       (double)truth->cost_alone_ns[index] / (planted->min_cost_alone * wall_ns));
    return share;
}

/* False when the cause is large enough. Costs jump at tile borders and depend on the other causes,
 * so the size creeps up on its goal instead of being solved for. */
static bool grow(scenario *plan, launch *run, int index)
{
    cause *planted = &plan->causes[index];
    const int id = first_launch_with(plan, index);
    if (id != run->id)
        launch_select(run, id);
    const launch_truth truth = measure_costs(run);
    const double share = share_of_goal(planted, &truth, index);
    if (share >= 1)
        return false;
    if (planted->excess == 0)
        planted->excess = planted->kind == LATE_RANK ? 2 : 0.05;
    else
        planted->excess *= share < 0.1 ? 1.4 : share < 0.7 ? 1.2 : 1.05;
    if (planted->excess > (planted->kind == LATE_RANK ? 1e6 : MAX_FACTOR))
        die(EXIT_IMPOSSIBLE, "cause %d cannot reach its cost at any plausible size", index + 1);
    return true;
}

void truth_size_causes(scenario *plan, launch *run)
{
    launch_select(run, plan->first_launch);
    for (int round = 0; round < MAX_SIZING_ROUNDS; round++) {
        bool grew = false;
        for (int index = 0; index < plan->cause_count; index++)
            grew |= grow(plan, run, index);
        if (!grew)
            return;
    }
    die(EXIT_IMPOSSIBLE, "the causes mask each other; size them with alone=, not cost=");
}

static void print_subject(const scenario *plan, const cause *planted)
{
    printf("\"rule\": \"%s\", \"subject\": {\"rank\": %d", RULES[planted->kind], planted->rank);
    if (planted->kind == HOT_EXPERT)
        printf(", \"expert\": %d", planted->expert);
    if (planted->kind == SLOW_CORE)
        printf(", \"core_group\": \"%s\", \"core_id\": %d", GROUP_NAMES[planted->group],
               scenario_core_id(plan, planted->group, planted->unit));
    if (planted->kind == LATE_RANK)
        printf("}, \"delay_us\": %.3f", planted->excess);
    else
        printf("}, \"factor\": %.3f", 1 + planted->excess);
}

/* Its costs are means over the launches that it shows in. */
static void print_cause(const scenario *plan, const launch_truth *launches, int index)
{
    print_subject(plan, &plan->causes[index]);
    double cost_ns = 0, cost_alone_ns = 0, wall_ns = 0, count = 0;
    printf(", \"launches\": [");
    for (int offset = 0; offset < plan->launch_count; offset++) {
        if (!shows_in(plan, index, plan->first_launch + offset))
            continue;
        printf("%s%d", count > 0 ? ", " : "", plan->first_launch + offset);
        cost_ns += (double)launches[offset].cost_ns[index];
        cost_alone_ns += (double)launches[offset].cost_alone_ns[index];
        wall_ns += (double)launches[offset].wall_ns;
        count++;
    }
    printf("],\n     \"cost_us\": %.3f, \"cost_share\": %.4f, \"cost_alone_us\": %.3f",
           cost_ns / count / 1000, cost_ns / wall_ns, cost_alone_ns / count / 1000);
}

void truth_print(const scenario *plan, const launch_truth *launches)
{
    printf("{\n  \"modelled\": true,\n  \"causes\": [");
    for (int index = 0; index < plan->cause_count; index++) {
        printf("%s\n    {", index > 0 ? "," : "");
        print_cause(plan, launches, index);
        putchar('}');
    }
    printf("],\n  \"launches\": [");
    double wall_ns = 0, count = 0;
    for (int offset = 0; offset < plan->launch_count; offset++) {
        const launch_truth *truth = &launches[offset];
        const int id = plan->first_launch + offset;
        const bool is_warmup = id < plan->warmup_count;
        printf("%s\n    {\"launch\": %d, \"is_warmup\": %s, \"wall_us\": %s, "
               "\"healthy_wall_us\": %s, \"healthy_lag\": %.4f}",
               offset > 0 ? "," : "", id, is_warmup ? "true" : "false",
               microseconds_text(truth->wall_ns).text,
               microseconds_text(truth->healthy_wall_ns).text, truth->healthy_lag);
        wall_ns += is_warmup ? 0 : (double)truth->wall_ns;
        count += !is_warmup;
    }
    printf("],\n  \"wall_us\": %.3f\n}\n", wall_ns / count / 1000);
}
